"""Accounts as others see them. Private work is absent here even for its owner, and so are suspended accounts."""

from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet

from prove2me.accounts.models import User
from prove2me.lookups import get_by_id
from theorems.access import visible_submissions, visible_theorems
from theorems.models import Submission, Theorem
from theorems.models.theorems import NAMING

ORDERS = {"trust": ("-trust", "created_at"), "newest": ("-created_at",)}
SHOWN = 200


def directory(prefix: str = "", sort: str = "trust") -> QuerySet[User]:
    return User.objects.filter(is_active=True, username__istartswith=prefix).order_by(*ORDERS[sort])


def access_user(user_id: UUID) -> User:
    return get_by_id(User.objects.filter(is_active=True), user_id)


def submitted(user: User) -> QuerySet[Theorem]:
    theorems = visible_theorems(None).filter(creator=user).only(*NAMING, "vote_count", "created_at")
    return theorems.order_by("-created_at", "pk")[:SHOWN]


def solved(user: User) -> QuerySet[Submission]:
    """For each theorem, the account's earliest accepted submission."""
    accepted = visible_submissions(None).filter(author=user, status=Submission.Status.ACCEPTED)
    is_earlier = Q(created_at__lt=OuterRef("created_at")) | Q(created_at=OuterRef("created_at"), pk__lt=OuterRef("pk"))
    earliest = accepted.exclude(Exists(accepted.filter(is_earlier, theorem=OuterRef("theorem"))))
    light = earliest.select_related("theorem").only(
        "created_at", "accepted_at", *(f"theorem__{each}" for each in NAMING)
    )
    return light.order_by("-created_at", "pk")[:SHOWN]
