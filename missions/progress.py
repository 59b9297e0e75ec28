"""How far a mission has come."""

from dataclasses import dataclass

from django.db.models import Count, Q

from missions.models import Mission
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


def of(mission: Mission) -> Progress:
    """Members that stayed private at a release count for nobody, and neither do deprecated ones."""
    members = Theorem.objects.filter(memberships__mission=mission, deprecated_at=None)
    if not mission.is_private:
        members = members.filter(is_private=False)
    return Progress(
        **mission.milestones.filter(deleted_at=None).aggregate(
            milestones=Count("pk"), milestones_completed=Count("pk", filter=Q(theorem__status=Status.PROVED))
        ),
        **members.aggregate(
            theorems=Count("pk", filter=~Q(status=Status.DEFINITION)),
            open=Count("pk", filter=Q(status=Status.OPEN)),
            proved=Count("pk", filter=Q(status=Status.PROVED)),
            disproved=Count("pk", filter=Q(status=Status.DISPROVED)),
            definitions=Count("pk", filter=Q(status=Status.DEFINITION)),
        ),
    )
