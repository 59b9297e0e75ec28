"""A sketch is dead if it rests on a lemma that nobody will prove: one that is Disproved, or Open and deprecated."""

from collections import defaultdict
from collections.abc import Collection
from uuid import UUID

from django.db.models import Q

from theorems.models import Premise, Submission, Theorem


def _dead(path: str = "") -> Q:
    return Q((f"{path}status", "Disproved")) | Q((f"{path}status", "Open"), (f"{path}deprecated_at__isnull", False))


# The rule for a row of `theorems_theorem` that is called `lemma`, and for a `Premise`. A test holds them equal.
DEAD_LEMMA = "(lemma.status = 'Disproved' OR (lemma.status = 'Open' AND lemma.deprecated_at IS NOT NULL))"
DEAD_PREMISE = _dead("theorem__")


def dead_lemmas(submission_ids: Collection[UUID]) -> dict[UUID, list[Theorem]]:
    """By submission, and empty for one that is not dead. Whoever sees a sketch sees its premises."""
    premises = Premise.objects.filter(DEAD_PREMISE, submission__in=submission_ids).order_by("theorem__name")
    found = defaultdict(list)
    for premise in premises.select_related("theorem").only("submission", "theorem__name", "theorem__status"):
        found[premise.submission_id].append(premise.theorem)
    return found


def dead_among(theorem_ids: Collection[UUID | str]) -> list[Theorem]:
    """For a sketch that is not stored."""
    return list(Theorem.objects.filter(_dead(), pk__in=theorem_ids).only("name", "status").order_by("name"))


def mark_dead(submissions: Collection[Submission]) -> None:
    """Gives each its `dead_lemmas`."""
    found = dead_lemmas([each.pk for each in submissions if each.status == Submission.Status.SKETCH_ACCEPTED])
    for each in submissions:
        each.dead_lemmas = found[each.pk]
