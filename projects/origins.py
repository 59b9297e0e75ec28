"""Answers what `theorems.origins` asks."""

from typing import Any

from django.db.models import QuerySet

from projects.access import access_project, current_pieces, own_projects, pieces_of
from projects.models import PublicPiece
from projects.starters import starter
from prove2me.accounts.models import User
from theorems.models import Theorem
from theorems.origins import Origin

__all__ = ["origin", "starter", "theorem_ids"]


def origin(reader: User | None, theorem: Theorem) -> Origin | None:
    own = current_pieces().filter(theorem=theorem, project__in=own_projects(reader))
    for pieces in (own, PublicPiece.objects.filter(theorem=theorem)):
        if found := pieces.values_list("project", "project__name", "file", "line").first():
            return Origin(*found)
    return None


def theorem_ids(reader: User | None, project_id: str) -> QuerySet[Any]:
    return pieces_of(reader, access_project(reader, project_id)).values("theorem")
