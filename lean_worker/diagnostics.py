"""Lean's messages. The author's code can print anything, so they are cleaned, bounded and only ever shown."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

SEVERITIES = ("error", "warning", "information")
MAX_DIAGNOSTICS = 100
MAX_MESSAGE_LENGTH = 4000
MAX_GOAL_LENGTH = 16_000

GOAL = "goal"
UNSOLVED_GOALS = "Tactic.unsolvedGoals"


@dataclass(frozen=True)
class Diagnostic:
    severity: str
    line: int
    column: int
    message: str
    kind: str = ""
    field: str = ""
    end_line: int | None = None
    end_column: int | None = None

    def __str__(self) -> str:
        return f"line {self.line}{f' of {self.field}' if self.field else ''}: {self.message}"


def storable(text: str, limit: int = MAX_MESSAGE_LENGTH) -> str:
    """PostgreSQL takes neither NUL nor a lone surrogate."""
    clean = text[:limit].replace("\0", "").encode(errors="replace").decode()
    return clean + " ⋯" if len(text) > limit else clean


def from_message(message: dict[str, Any]) -> Diagnostic:
    """Read one message in the form that `lean --json` prints."""
    kind, end = storable(str(message.get("kind", "")), 100), message.get("endPos")
    return Diagnostic(
        severity=SEVERITIES[SEVERITIES.index(message["severity"])],
        line=bounded(message["pos"]["line"]),
        column=bounded(message["pos"]["column"]),
        message=storable(
            str(message["data"]), MAX_GOAL_LENGTH if kind in (GOAL, UNSOLVED_GOALS) else MAX_MESSAGE_LENGTH
        ),
        kind=kind,
        end_line=bounded(end["line"]) if end else None,
        end_column=bounded(end["column"]) if end else None,
    )


def bounded(position: Any) -> int:
    return min(abs(int(position)), 2**31)


def from_output(output: bytes, file_name: str) -> list[Diagnostic]:
    """The messages about `file_name`, errors first. Other lines are the author's prints and are dropped."""
    found = []
    for line in output.split(b"\n"):
        if not line.startswith(b"{"):
            continue
        try:
            message = json.loads(line)
            if message["fileName"] == file_name:
                found.append(from_message(message))
        except (ValueError, LookupError, TypeError, OverflowError, RecursionError):
            continue
    return sorted(found, key=lambda each: (SEVERITIES.index(each.severity), each.line))[:MAX_DIAGNOSTICS]


def goals(diagnostics: Iterable[Diagnostic]) -> list[tuple[Diagnostic, str]]:
    """The goal at each `sorry`, and each unsolved goal, in the order of the file."""
    found = []
    for each in sorted(diagnostics, key=lambda each: (each.line, each.column)):
        if each.kind == GOAL:
            found.append((each, each.message))
        elif each.kind == UNSOLVED_GOALS:
            found += [(each, goal) for goal in each.message.partition("\n")[2].split("\n\n") if "⊢" in goal]
    return found


def errors(diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    return [each for each in diagnostics if each.severity == "error"]
