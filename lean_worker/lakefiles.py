"""Has Lean parse a `lakefile.lean`, without running any of it. No verdict rests on it."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lean_worker import diagnostics, messages
from lean_worker.errors import Rejection, ServiceFault
from lean_worker.installation import JOB, LEAN, Installation
from lean_worker.limits import Limits
from lean_worker.sandbox.base import LimitExceeded

# It is run by Lean's interpreter, so it is no part of the judge's programs or of their version.
SCRIPT = Path(__file__).with_name("scripts") / "Lakefile.lean"
INVALID_LAKEFILE = "invalid_lakefile"
NOT_RUN = (
    "The server never runs a lakefile, so write this in plain Lean, "
    "or use a lakefile.toml, which `lake translate-config toml` makes."
)


@dataclass(frozen=True)
class Node:
    kind: str
    """The last part of the name of Lean's syntax kind, or `ident`, `name`, `str` or `num`."""
    parts: list[Any]
    """Nodes and keywords. Of those four kinds, the name's parts or the value."""
    line: int

    @property
    def nodes(self) -> list["Node"]:
        return [part for part in self.parts if isinstance(part, Node)]

    def find(self, kind: str) -> list["Node"]:
        """The outermost nodes of that kind."""
        return [self] if self.kind == kind else [found for node in self.nodes for found in node.find(kind)]


def parse(installation: Installation, limits: Limits, text: str) -> list[Node]:
    """Gives its commands. Raises `RecursionError` if they are nested too deeply."""
    files = {SCRIPT.name: SCRIPT.read_text("utf-8"), "lakefile.lean": text}
    try:
        output = installation.run([LEAN, f"{JOB}/{SCRIPT.name}"], files, limits, limits.seconds)
    except LimitExceeded as exceeded:
        reason = messages.over_limit(exceeded.resource, limits).detail
        raise Rejection(INVALID_LAKEFILE, f"Lean gave up on lakefile.lean: {reason}") from None
    if output.status and ("deep recursion" in output.last_words or "Stack overflow" in output.last_words):
        raise RecursionError
    if output.status:
        raise ServiceFault(f"Lean stopped with status {output.status} while it parsed a lakefile: {output.last_words}")
    parsed = json.loads(output.result)
    if parsed["errors"]:
        raise Rejection(INVALID_LAKEFILE, f"lakefile.lean, {diagnostics.from_message(parsed['errors'][0])}. {NOT_RUN}")
    return [_node(*command) for command in parsed["commands"]]


def _node(kind: str, line: int, *parts: Any) -> Node:
    return Node(kind, [_node(*part) if isinstance(part, list) else part for part in parts], line)
