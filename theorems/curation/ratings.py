"""How interesting a theorem is, from 0 to 10. Each account's latest rating counts."""

from collections.abc import Sequence
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Avg, Count, F

from prove2me.accounts.models import User
from prove2me.errors import NotFound
from prove2me.lookups import as_id
from theorems.access import visible_theorems
from theorems.locks import lock_environment
from theorems.models import Rating, Theorem


@transaction.atomic
def rate(rater: User, opinions: Sequence[tuple[UUID | str, int, str]]) -> list[Rating]:
    """Store all of these (theorem id, score, reasoning), or none."""
    latest = {
        as_id(pk): Rating(rater=rater, theorem_id=as_id(pk), score=score, reasoning=reasoning)
        for pk, score, reasoning in opinions
    }
    environments = list(visible_theorems(rater).filter(pk__in=latest).values_list("environment_id", flat=True))
    if len(environments) != len(latest):
        raise NotFound
    # A verdict locks a theorem and then its solver, and this does the reverse.
    lock_environment(*environments)
    new = len(latest) - Rating.objects.filter(rater=rater, theorem__in=latest).count()
    User.objects.filter(pk=rater.pk).update(rating_count=F("rating_count") + new)
    return Rating.objects.bulk_create(
        latest.values(),
        update_conflicts=True,
        unique_fields=["theorem", "rater"],
        update_fields=["score", "reasoning", "rated_at"],
    )


def summary(theorem: Theorem) -> dict[str, Any]:
    return theorem.ratings.aggregate(mean=Avg("score"), count=Count("*"))
