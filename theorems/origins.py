"""All that theorems need of projects, which stand above them and `register` themselves here."""

from dataclasses import dataclass
from typing import Any, Protocol
from uuid import UUID

from django.db.models import QuerySet

from prove2me.accounts.models import User
from theorems.models import Theorem


@dataclass(frozen=True)
class Origin:
    """Where in a project a theorem or a definition was cut from."""

    project_id: UUID
    project_name: str
    file: str
    line: int


class Projects(Protocol):
    def origin(self, reader: User | None, theorem: Theorem) -> Origin | None: ...

    def starter(self, reader: User | None, theorem: Theorem) -> str | None: ...

    def theorem_ids(self, reader: User | None, project_id: str) -> QuerySet[Any]:
        """A subquery. Raises `NotFound` unless the reader sees the project."""


projects: Projects


def register(implementation: Projects) -> None:
    global projects
    projects = implementation
