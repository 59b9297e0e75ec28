"""A project goes to a team together with its theorems, or its next push could not replace them."""

from functools import partial
from typing import Any
from uuid import UUID

from projects.models import Project, Push
from prove2me.errors import Conflict
from prove2me.teams.models import Team
from theorems.curation.sharing import Holder


def find_holders(theorem_ids: list[UUID], holders: dict[UUID, Holder], **signal: Any) -> None:
    """Receives `theorems.curation.sharing.finding_holders`."""
    holding = Project.objects.filter(pieces__theorem__in=theorem_ids, team=None).exclude(pk__in=list(holders))
    for project in holding.distinct():
        held = list(project.pieces.filter(theorem__is_private=True).values_list("theorem", flat=True))
        holders[project.pk] = Holder(f"the project “{project}”", held, partial(_hand_over, project))


def _hand_over(project: Project, team: Team) -> None:
    if Project.objects.filter(team=team, name=project.name, environment=project.environment_id).exists():
        raise Conflict("name_taken", f"The team has a project called {project} already, so yours cannot join it.")
    # The row's lock keeps a new push from arriving meanwhile.
    Project.objects.filter(pk=project.pk).update(team=team)
    if pending := project.pushes.filter(status=Push.Status.PENDING).only("pk").first():
        raise Conflict("push_pending", f"Push {pending.pk} is pending, so the project is half changed: wait for it.")
