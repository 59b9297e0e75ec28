"""What a drawing is made of. Lengths are in pixels at full size."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import ceil

from prove2me.site.pages.graph.layout import Point, Size

LETTER_WIDTH, LINE_HEIGHT = 7.9, 16
PADDING = 7
SIGN_WIDTH = 18
DOT = 18
GAP = 6


@dataclass(frozen=True)
class Shape:
    url: str
    look: str
    """Classes of the style sheet."""
    description: str
    sign: str = ""
    label: Sequence[str] = ()
    """Its lines. A proof has none, and is a dot."""
    note: str = ""

    @cached_property
    def size(self) -> Size:
        if not self.label:
            return DOT, DOT
        lines = [*self.label, *filter(None, [self.note])]
        width = ceil(max(map(len, lines)) * LETTER_WIDTH) + SIGN_WIDTH
        return width + 2 * PADDING, len(lines) * LINE_HEIGHT + 2 * PADDING


@dataclass(frozen=True)
class Block:
    """What the layout takes for one box: a single shape, or a grid of lemmas that share their lines."""

    shapes: Sequence[Shape]
    columns: int = 1

    @property
    def is_grid(self) -> bool:
        return len(self.shapes) > 1

    @cached_property
    def cell(self) -> Size:
        return max(shape.size[0] for shape in self.shapes), max(shape.size[1] for shape in self.shapes)

    @cached_property
    def size(self) -> Size:
        if not self.is_grid:
            return self.cell
        rows = ceil(len(self.shapes) / self.columns)
        return self.columns * (self.cell[0] + GAP) + GAP, rows * (self.cell[1] + GAP) + GAP

    def placed(self) -> Iterator[tuple[Shape, Point]]:
        margin = GAP if self.is_grid else 0
        for number, shape in enumerate(self.shapes):
            row, column = divmod(number, self.columns)
            yield shape, (margin + column * (self.cell[0] + GAP), margin + row * (self.cell[1] + GAP))
