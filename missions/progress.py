"""How far a mission has come."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db.models import Count, F, Q, QuerySet

from missions.models import Membership, Milestone, Mission
from theorems.models import Theorem

Status = Theorem.Status


@dataclass(frozen=True)
class Progress:
    milestones: int
    milestones_completed: int
    theorems: int
    open: int
    proved: int
    disproved: int
    definitions: int


def progress_of_each(missions: Collection[Mission]) -> dict[UUID, Progress]:
    """Members that stayed private at a release count for nobody, and neither do deprecated ones but the goal."""
    is_wanted = Q(theorem__deprecated_at=None) | Q(theorem=F("mission__goal"))
    counts_in_mission = is_wanted & (Q(mission__is_private=True) | Q(theorem__is_private=False))
    members = _by_status(Membership.objects.filter(counts_in_mission, mission__in=missions))
    steps = _by_status(Milestone.objects.filter(mission__in=missions, deleted_at=None))
    return {
        pk: Progress(
            milestones=steps[pk].total(),
            milestones_completed=steps[pk][Status.PROVED],
            theorems=members[pk].total() - members[pk][Status.DEFINITION],
            open=members[pk][Status.OPEN],
            proved=members[pk][Status.PROVED],
            disproved=members[pk][Status.DISPROVED],
            definitions=members[pk][Status.DEFINITION],
        )
        for pk in (mission.pk for mission in missions)
    }


def _by_status(rows: QuerySet[Any]) -> defaultdict[UUID, Counter[str]]:
    counts: defaultdict[UUID, Counter[str]] = defaultdict(Counter)
    for mission_id, status, count in rows.order_by().values_list("mission", "theorem__status").annotate(Count("pk")):
        counts[mission_id][status] = count
    return counts
