"""Lean's messages. The author's code can print anything, so they are cleaned, bounded and only ever shown."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

SEVERITIES = ("error", "warning", "information")
MAX_DIAGNOSTICS = 100
MAX_MESSAGE_LENGTH = 4000


@dataclass(frozen=True)
class Diagnostic:
    severity: str
    line: int
    column: int
    message: str
    kind: str = ""
    field: str = ""

    def __str__(self) -> str:
        return f"line {self.line}{f' of {self.field}' if self.field else ''}: {self.message}"


def storable(text: str, limit: int = MAX_MESSAGE_LENGTH) -> str:
    """PostgreSQL takes neither NUL nor a lone surrogate."""
    clean = text[:limit].replace("\0", "").encode(errors="replace").decode()
    return clean + " ⋯" if len(text) > limit else clean


def from_message(message: dict[str, Any]) -> Diagnostic:
    """Read one message in the form that `lean --json` prints."""
    return Diagnostic(
        severity=SEVERITIES[SEVERITIES.index(message["severity"])],
        line=min(abs(int(message["pos"]["line"])), 2**31),
        column=min(abs(int(message["pos"]["column"])), 2**31),
        message=storable(str(message["data"])),
        kind=storable(str(message.get("kind", "")), 100),
    )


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


def errors(diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    return [each for each in diagnostics if each.severity == "error"]
