"""How many theorems of a mission, a project or a file have each status."""

from dataclasses import dataclass
from typing import Any

from django.db.models import Count, Q, QuerySet

from theorems.models import Theorem

STATUSES = (Theorem.Status.OPEN, Theorem.Status.PROVED, Theorem.Status.DISPROVED, Theorem.Status.DEFINITION)


@dataclass(frozen=True)
class Counts:
    open: int = 0
    proved: int = 0
    disproved: int = 0
    definitions: int = 0

    @property
    def theorems(self) -> int:
        return self.open + self.proved + self.disproved


def counts_by(key: str, rows: QuerySet[Any]) -> dict[Any, Counts]:
    """Of rows that each have a `theorem`, for each value of their column `key`."""
    columns = {status.value: Count("pk", filter=Q(theorem__status=status)) for status in STATUSES}
    return {group: Counts(*numbers) for group, *numbers in rows.order_by().values_list(key).annotate(**columns)}
