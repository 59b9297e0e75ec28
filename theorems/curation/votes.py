"""Up and down votes on theorems and submissions. `standing` turns them into trust."""

from collections.abc import Collection
from enum import StrEnum
from uuid import UUID

from django.db import transaction
from django.db.models import F, QuerySet

from prove2me.accounts.models import User
from theorems import standing
from theorems.access import access_submission, access_theorem
from theorems.locks import lock_environment
from theorems.models import Submission, Theorem, Vote

TARGET_TYPES = ("theorem", "submission")


class Action(StrEnum):
    CREATED = "created"
    CHANGED = "changed"
    TOGGLED_OFF = "toggled_off"


@transaction.atomic
def cast(voter: User, target_type: str, target_id: UUID | str, value: int) -> tuple[Vote | None, Action]:
    """The vote that now stands. The same vote again withdraws it."""
    target: Theorem | Submission
    if target_type == "theorem":
        target = theorem = access_theorem(voter, target_id)
    else:
        target = access_submission(voter, target_id)
        theorem = target.theorem
    lock_environment(theorem.environment_id)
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


def own(voter: User, target_type: str, target_ids: Collection[UUID]) -> QuerySet[Vote]:
    return Vote.objects.filter(voter=voter, **{f"{target_type}__in": target_ids}).order_by("created_at", "pk")
