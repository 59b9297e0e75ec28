"""Up and down votes on theorems and submissions. `standing` turns them into trust."""

from collections.abc import Collection
from enum import StrEnum
from uuid import UUID

from django.db import transaction
from django.db.models import F, QuerySet

from prove2me.accounts.models import User
from theorems import standing
from theorems.access import access_submission, access_theorem, visible_submissions, visible_theorems
from theorems.locks import lock_environment_of
from theorems.models import Submission, Theorem, Vote

TARGET_TYPES = ("theorem", "submission")


class Action(StrEnum):
    CREATED = "created"
    CHANGED = "changed"
    TOGGLED_OFF = "toggled_off"


@transaction.atomic
def cast(voter: User, target_type: str, target_id: UUID | str, value: int) -> tuple[Vote | None, Action]:
    """The vote that now stands. The same vote again withdraws it."""
    target, theorem = _locked_target(voter, target_type, target_id)
    with standing.tallying([theorem.pk]):
        vote, created = Vote.objects.get_or_create(voter=voter, **{target_type: target}, defaults={"value": value})
        if created:
            action, change = Action.CREATED, value
        elif vote.value == value:
            action, change = Action.TOGGLED_OFF, -value
            vote.delete()
        else:
            action, change = Action.CHANGED, value - vote.value
            vote.value = value
            vote.save(update_fields=["value"])
        type(target).objects.filter(pk=target.pk).update(vote_count=F("vote_count") + change)
    return (None if action == Action.TOGGLED_OFF else vote), action


@transaction.atomic
def put(voter: User, target_type: str, target_id: UUID, value: int) -> None:
    """Make this the vote that stands, whichever stood before. 0 is no vote."""
    _locked_target(voter, target_type, target_id)
    standing_value = own(voter, target_type, [target_id]).values_list("value", flat=True).first() or 0
    if value != standing_value:
        cast(voter, target_type, target_id, value or standing_value)


def _locked_target(voter: User, target_type: str, target_id: UUID | str) -> tuple[Theorem | Submission, Theorem]:
    target = access_theorem(voter, target_id) if target_type == "theorem" else access_submission(voter, target_id)
    lock_environment_of(target)
    return target, target if isinstance(target, Theorem) else target.theorem


def own(voter: User, target_type: str, target_ids: Collection[UUID]) -> QuerySet[Vote]:
    seen = (visible_theorems if target_type == "theorem" else visible_submissions)(voter).filter(pk__in=target_ids)
    return Vote.objects.filter(voter=voter, **{f"{target_type}__in": seen}).order_by("created_at", "pk")
