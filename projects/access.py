"""Who sees what of a project. Its audience sees all. Once it is public, others see its name and its public pieces."""

from collections.abc import Sequence
from typing import Any
from uuid import UUID

from django.db.models import Case, Q, QuerySet, When

from projects.models import Piece, Project, PublicPiece, Push
from prove2me.accounts.models import User
from prove2me.lookups import get_by_id
from theorems.access import in_audience, seen_by, visible


def own_projects(reader: User | None) -> QuerySet[Project]:
    """Those that the reader may push to."""
    return Project.objects.filter(_is_own(reader))


def visible_projects(reader: User | None) -> QuerySet[Project]:
    """Each has `is_own`."""
    projects = visible(reader, Project).select_related("environment", "creator", "team").defer("environment__roots")
    return projects.annotate(is_own=Case(When(_is_own(reader), then=True), default=False))  # type: ignore[no-redef]


def _is_own(reader: User | None) -> Q:
    return in_audience(reader, Project.OWNER) if reader else Q(creator=None)


def access_project(reader: User | None, project_id: UUID | str) -> Project:
    return get_by_id(visible_projects(reader), project_id)


def access_own_project(reader: User | None, project_id: UUID | str) -> Project:
    return get_by_id(own_projects(reader), project_id)


def access_push(reader: User | None, push_id: UUID | str) -> Push:
    pushes = Push.objects.filter(project__in=own_projects(reader))
    return get_by_id(pushes.select_related("project", "account"), push_id)


def current_pieces() -> QuerySet[Piece]:
    """Those that are published, and that their project still has."""
    return Piece.objects.filter(theorem__isnull=False, is_removed=False)


def standing_pieces() -> QuerySet[Piece]:
    """A refused piece's theorem is an earlier version, whose status says nothing of what the project has now."""
    return current_pieces().filter(is_refused=False)


def visible_pieces(reader: User | None, projects: Sequence[Project]) -> list[QuerySet[Any]]:
    """Rows with `project`, `file`, `line` and `theorem`, from at most two tables. Take `visible_projects`."""
    return [
        pieces.filter(seen_by(reader, "creator", "theorem__"), project__in=ids)
        for pieces, is_own in ((standing_pieces(), True), (PublicPiece.objects.all(), False))
        if (ids := [each.pk for each in projects if each.is_own == is_own])
    ]


def pieces_of(reader: User | None, project: Project) -> QuerySet[Any]:
    (pieces,) = visible_pieces(reader, [project])
    return pieces
