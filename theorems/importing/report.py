"""What an import says at its end."""

import textwrap
from collections import Counter
from collections.abc import Iterator

from theorems.importing.run import Import
from theorems.importing.schedule import Failure

REASON_LINES = 12


def failures(run: Import) -> Iterator[str]:
    for failure in sorted(run.schedule.failures, key=lambda each: str(each.task)):
        yield f"\nFAILED {failure.task}"
        yield textwrap.indent("\n".join(_details(failure)), "    ")


def _details(failure: Failure) -> Iterator[str]:
    lines = failure.reason.split("\n")
    yield from lines[:REASON_LINES]
    if len(lines) > REASON_LINES:
        yield f"(and {len(lines) - REASON_LINES} more lines)"
    yield from sorted(f"blocks {task}" for task in failure.blocks)
    yield from sorted(f"leaves Open {module}" for module in failure.leaves_open)


def totals(run: Import) -> str:
    failed = run.schedule.failures
    statuses = Counter(run.schedule.statuses.values())
    return (
        f"\nFiles: {run.counts['new']} imported, {run.counts['old']} already here, {len(failed)} failed, "
        f"{sum(len(each.blocks) for each in failed)} blocked.\n"
        f"Theorems: {statuses['Proved']} Proved, {statuses['Disproved']} Disproved, {statuses['Open']} Open. "
        f"Definitions: {statuses['Definition']}."
    )
