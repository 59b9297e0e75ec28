"""How far a mission has come."""

from collections.abc import Collection
from dataclasses import astuple, dataclass
from uuid import UUID

from django.db.models import Count, F, Q

from missions.models import Membership, Milestone, Mission
from theorems.models import Theorem
from theorems.search.counts import Counts, counts_by


@dataclass(frozen=True)
class Progress(Counts):
    milestones: int = 0
    milestones_completed: int = 0


def progress_of_each(missions: Collection[Mission]) -> dict[UUID, Progress]:
    """Members that stayed private at a release count for nobody, and neither do deprecated ones but the goal."""
    is_wanted = Q(theorem__deprecated_at=None) | Q(theorem=F("mission__goal"))
    counts_in_mission = is_wanted & (Q(mission__is_private=True) | Q(theorem__is_private=False))
    members = counts_by("mission", Membership.objects.filter(counts_in_mission, mission__in=missions))
    steps = Milestone.objects.filter(mission__in=missions, deleted_at=None).order_by().values_list("mission")
    completed = Count("pk", filter=Q(theorem__status=Theorem.Status.PROVED))
    milestones = {pk: numbers for pk, *numbers in steps.annotate(total=Count("pk"), completed=completed)}
    return {
        mission.pk: Progress(*astuple(members.get(mission.pk, Counts())), *milestones.get(mission.pk, ()))
        for mission in missions
    }
