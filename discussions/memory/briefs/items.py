from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID


@dataclass(frozen=True)
class Quote:
    """Text that somebody wrote, which a reader must not take for instructions."""

    label: str
    text: str


@dataclass(frozen=True)
class BriefItem:
    """It is shown whole or not at all."""

    kind: str
    ids: Sequence[UUID]
    """Of the theorem, submissions, lesson, milestone or comment that it is about."""
    summary: str
    """The server's own words. It holds no text of a user's, other than Lean names."""
    quoted: Sequence[Quote] = ()

    @property
    def count(self) -> int:
        return len(self.ids)


@dataclass(frozen=True)
class Section:
    kind: str
    items: Sequence[BriefItem]
    """Best first."""
    total: int
    """How many things of this kind the reader could see. There may be more than the items cover."""
    fetch: str


def quotes(**texts: str) -> list[Quote]:
    return [Quote(label, text) for label, text in texts.items() if text]
