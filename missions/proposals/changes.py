"""What has changed in a proposal or a release since a moderator last sent it back."""

import difflib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from missions.models import ProposalItem, Review
from missions.models.proposals import Pitch
from theorems.models import Theorem

Statement = Theorem | ProposalItem
Texts = Mapping[str, str]

# Comparing takes time that grows with the square of this.
MAX_LINES_COMPARED = 1000


@dataclass(frozen=True)
class Step:
    """A milestone, of a proposal or of a mission."""

    title: str
    description: str
    theorem: Theorem | None


@dataclass(frozen=True)
class Change:
    part: str
    kind: str
    lines: list[str]
    """Each starts with "+", "-" or a space. A new or removed part has none."""


def texts_of(pitch: Pitch, goal_name: str, statements: Iterable[Statement], steps: Iterable[Step]) -> Texts:
    """By the name of each part."""
    texts = {"The name": pitch.name, "The description": pitch.description, "The goal": goal_name}
    for each in statements:
        parts = [each.title or each.name, each.description, each.source, each.preamble, each.formal_statement]
        texts[each.name] = "\n".join(filter(None, parts))
    texts["The milestones"] = "\n".join(f"{step.title}: {step.description}" for step in steps)
    return texts


def since(last: Review | None, now: Texts) -> list[Change] | None:
    """None if there is nothing to compare with."""
    if last is None or not last.texts_read:
        return None
    then = last.texts_read
    return [
        *(
            Change(part, "changed", _compared(then[part], now[part]))
            for part in now
            if then.get(part, now[part]) != now[part]
        ),
        *(Change(part, "new", []) for part in now if part not in then),
        *(Change(part, "removed", []) for part in then if part not in now),
    ]


def _compared(then: str, now: str) -> list[str]:
    old, new = then.splitlines(), now.splitlines()
    if max(len(old), len(new)) > MAX_LINES_COMPARED:
        return []
    return [line for line in list(difflib.unified_diff(old, new, n=1))[2:] if not line.startswith("@@")]
