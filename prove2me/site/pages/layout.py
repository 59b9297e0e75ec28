"""Lays a graph out in layers, after Sugiyama. Graphviz would need system libraries that a bare server lacks."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, pairwise
from statistics import fmean

Size = tuple[float, float]
Point = tuple[float, float]
Line = tuple[int, int]

BETWEEN_LAYERS, BETWEEN_BOXES = 26, 14
SWEEPS = 5
# A drawing that is wider is tried from left to right.
COMFORTABLE_WIDTH = 1000


@dataclass(frozen=True)
class Layout:
    width: float
    height: float
    centres: list[Point]
    paths: list[str]
    """As SVG writes them."""


@lru_cache(maxsize=256)
def arrange(boxes: tuple[Size, ...], lines: tuple[Line, ...]) -> Layout:
    """Each line leads from a box to one that belongs below it. Where lines form a cycle, earlier boxes stay above."""
    upright = _arrange(boxes, lines, sideways=False)
    if upright.width <= COMFORTABLE_WIDTH:
        return upright
    return min(upright, _arrange(boxes, lines, sideways=True), key=lambda layout: layout.width)


def _arrange(boxes: Sequence[Size], lines: Sequence[Line], *, sideways: bool) -> Layout:
    sizes = [(height, width) if sideways else (width, height) for width, height in boxes]
    ranks = _ranks(len(boxes), lines)
    # A line passes each layer on its way through a box of no size, which keeps it clear of the others.
    chains = []
    for line in lines:
        top, bottom = sorted(line, key=ranks.__getitem__)
        passed = range(ranks[top] + 1, ranks[bottom])
        chains.append([top, *range(len(ranks), len(ranks) + len(passed)), bottom])
        ranks += passed
        sizes += [(0, 0)] * len(passed)
    layers: list[list[int]] = [[] for _ in range(max(ranks) + 1)]
    for box, rank in enumerate(ranks):
        layers[rank].append(box)
    xs = _across(layers, chains, [width for width, _ in sizes])
    depths = [max(sizes[box][1] for box in layer) for layer in layers]
    tops = list(accumulate((depth + BETWEEN_LAYERS for depth in depths), initial=0.0))

    def point(x: float, y: float) -> Point:
        return (round(y, 1), round(x, 1)) if sideways else (round(x, 1), round(y, 1))

    def middle(box: int) -> float:
        return tops[ranks[box]] + depths[ranks[box]] / 2

    def path(chain: Sequence[int]) -> str:
        """From centre to centre, under the boxes. It bends only between layers."""
        text = "M{},{}".format(*point(xs[chain[0]], middle(chain[0])))
        for above, below in pairwise(chain):
            start, bend, end = (tops[ranks[below]] - BETWEEN_LAYERS * share for share in (1, 0.5, 0))
            corners = [
                (xs[above], start),
                (xs[above], bend),
                (xs[below], bend),
                (xs[below], end),
                (xs[below], middle(below)),
            ]
            text += " L{} C{} {} {} L{}".format(*("{},{}".format(*point(*corner)) for corner in corners))
        return text

    extent = point(max(xs[box] + width / 2 for box, (width, _) in enumerate(sizes)), tops[-1] - BETWEEN_LAYERS)
    return Layout(*extent, [point(xs[box], middle(box)) for box in range(len(boxes))], list(map(path, chains)))


def _ranks(count: int, lines: Sequence[Line]) -> list[int]:
    """The longest way down to each box, without the lines that close a cycle."""
    below = defaultdict(list)
    for top, bottom in lines:
        below[top].append(bottom)
    seen, finished = set(), []
    pending = [(box, False) for box in reversed(range(count))]
    while pending:
        box, is_done = pending.pop()
        if is_done:
            finished.append(box)
        elif box not in seen:
            seen.add(box)
            pending += [(box, True), *((each, False) for each in below[box])]
    ranks, placed = [0] * count, set()
    for box in reversed(finished):
        placed.add(box)
        for each in set(below[box]) - placed:
            ranks[each] = max(ranks[each], ranks[box] + 1)
    return ranks


def _across(layers: Sequence[list[int]], chains: Sequence[Sequence[int]], widths: Sequence[float]) -> list[float]:
    """Sweeps down and up, and moves each box towards the mean of its neighbours in the layer before."""
    above, below = defaultdict(list), defaultdict(list)
    for top, bottom in (pair for chain in chains for pair in pairwise(chain)):
        below[top].append(bottom)
        above[bottom].append(top)
    xs = [0.0] * len(widths)
    for sweep in range(SWEEPS):
        neighbours = below if sweep % 2 else above
        for layer in reversed(layers) if sweep % 2 else layers:
            wanted = {box: fmean(xs[each] for each in neighbours[box] or [box]) for box in layer}
            layer.sort(key=wanted.__getitem__)
            for box, x in zip(
                layer, _packed([wanted[box] for box in layer], [widths[box] for box in layer]), strict=True
            ):
                xs[box] = x
    left = min(x - width / 2 for x, width in zip(xs, widths, strict=True))
    return [x - left for x in xs]


def _packed(wanted: Sequence[float], widths: Sequence[float]) -> list[float]:
    """The nearest places that keep the order and do not overlap: boxes that would collide move as one block."""
    offsets = list(accumulate(((a + b) / 2 + BETWEEN_BOXES for a, b in pairwise(widths)), initial=0.0))
    blocks: list[tuple[float, int]] = []
    for x, offset in zip(wanted, offsets, strict=True):
        total, count = x - offset, 1
        while blocks and blocks[-1][0] / blocks[-1][1] > total / count:
            earlier = blocks.pop()
            total, count = total + earlier[0], count + earlier[1]
        blocks.append((total, count))
    shifts = [total / count for total, count in blocks for _ in range(count)]
    return [shift + offset for shift, offset in zip(shifts, offsets, strict=True)]
