"""Lean code with numbered lines and Lean's messages, for parts/listing.html."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from prove2me.text import highlighting

# Numbering each line of a file that is all line breaks would make a page a thousand times its size.
MAX_NUMBERED_LINES = 5000


@dataclass(frozen=True)
class Line:
    html: str
    diagnostics: Sequence[dict[str, Any]]


def annotated(source: str, diagnostics: Sequence[dict[str, Any]]) -> list[Line]:
    """Each line with the messages about it. One about a line that does not exist goes to the nearest."""
    if source.count("\n") >= MAX_NUMBERED_LINES:
        return []
    lines = highlighting.lines(source)
    by_line = defaultdict(list)
    for diagnostic in diagnostics:
        by_line[min(max(diagnostic["line"], 1), len(lines))].append(diagnostic)
    return [Line(html, by_line[number]) for number, html in enumerate(lines, 1)]
