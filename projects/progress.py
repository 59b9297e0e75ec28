"""How far a project has come, and what a push did, as far as the reader may see."""

from collections.abc import Sequence
from typing import Any
from uuid import UUID

from projects.access import pieces_of, visible_pieces
from projects.models import Project, Push
from prove2me.accounts.models import User
from theorems.access import visible_theorems
from theorems.search.counts import Counts, counts_by


def by_project(reader: User | None, projects: Sequence[Project]) -> dict[UUID, Counts]:
    found = {project.pk: Counts() for project in projects}
    for pieces in visible_pieces(reader, projects):
        found |= counts_by("project", pieces)
    return found


def by_file(reader: User | None, project: Project) -> dict[str, Counts]:
    return dict(sorted(counts_by("file", pieces_of(reader, project)).items()))


def shown_pushes(project: Project) -> tuple[Push | None, Push | None]:
    """The last good push, and the one that is running, or else the newest if that has failed. Outsiders get neither."""
    if not project.is_own:
        return None, None
    pushes = project.pushes.filter(dry_run=False).select_related("account").defer("declarations")
    pushes = pushes.order_by("created_at")
    later = pushes.filter(status=Push.Status.PENDING).first() or pushes.last()
    last = pushes.filter(pk=project.last_push_id).first() if project.last_push_id else None
    return last, None if later == last else later


def declarations(reader: User | None, reported: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    """Adds the present `status` of each. One whose theorem is gone has neither that nor an id."""
    theorems = visible_theorems(reader).filter(pk__in={each["theorem_id"] for each in reported} - {None})
    statuses = {str(pk): status for pk, status in theorems.values_list("pk", "status")}
    return [
        each
        | ({"status": status} if (status := statuses.get(each["theorem_id"])) else {"status": None, "theorem_id": None})
        for each in reported
    ]
