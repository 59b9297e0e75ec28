from typing import Any

from prove2me.commands import DataCommand
from theorems import standing


class Command(DataCommand):
    help = "Work out again every account's counts and trust, and the vote counts of theorems and submissions."

    def handle(self, *args: Any, **options: Any) -> None:
        standing.recount()
