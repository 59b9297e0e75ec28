"""Asks Graphviz where boxes and lines go. It is told only numbers, and never anyone's text."""

import signal
import subprocess
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from prove2me.runtime.supervisor import python_module
from prove2me.text import cache

Size = tuple[float, float]
Point = tuple[float, float]
Line = tuple[int, int]

POINTS_PER_INCH = 72
FRAME = (1050, 700)
MAX_LINES = 10_000
# The limits cut dot's search for the best order short, which large graphs need.
STYLE = 'nodesep=0.16; nslimit=4; nslimit1=4; mclimit=0.5; node[shape=box,fixedsize=true,label=""]; edge[dir=none]'


@dataclass(frozen=True)
class Layout:
    width: float
    height: float
    corners: list[Point]
    """The top left of each box."""
    paths: dict[Line, str]
    """As SVG writes them. In a large graph, a line has none if a longer way joins its ends."""


def arrange(boxes: Sequence[Size], lines: Collection[Line]) -> Layout | None:
    """Lines lead down or to the right, whichever fits a screen better. None if it takes dot too long."""
    if len(lines) > MAX_LINES:
        return None
    parts = [
        f"{box}[width={w / POINTS_PER_INCH:.3f},height={h / POINTS_PER_INCH:.3f}]" for box, (w, h) in enumerate(boxes)
    ]
    parts += [f"{start}->{end}" for start, end in lines]
    graphs = (f"digraph {{ rankdir={way}; ranksep=0.6; {STYLE}; {';'.join(parts)} }}\n" for way in ("TB", "LR"))
    *finished, _ = _dot("".join(graphs)).split("stop\n")
    layouts = [_read(plain, boxes) for plain in finished]
    return max(layouts, key=lambda it: min(FRAME[0] / it.width, FRAME[1] / it.height, 1), default=None)


@cache.once
def _dot(graphs: str) -> str:
    ran = subprocess.run(python_module(f"{__package__}.dot"), input=graphs, stdout=subprocess.PIPE, text=True)
    if ran.returncode != -signal.SIGKILL:  # which is how its time runs out
        ran.check_returncode()
    return ran.stdout


def _read(plain: str, boxes: Sequence[Size]) -> Layout:
    """See https://graphviz.org/docs/outputs/plain/. Its lengths are in inches, and its y grows upwards."""
    (_, _, *extent), *rows = map(str.split, plain.replace("\\\n", "").splitlines())
    width, height = (float(each) * POINTS_PER_INCH for each in extent)

    def points(numbers: Sequence[str]) -> list[Point]:
        lengths = [float(each) * POINTS_PER_INCH for each in numbers]
        return [(x, height - y) for x, y in zip(lengths[::2], lengths[1::2], strict=True)]

    centres = {int(row[1]): points(row[2:4])[0] for row in rows if row[0] == "node"}
    paths = {}
    for _, start, end, count, *rest in (row for row in rows if row[0] == "edge"):
        first, *others = (f"{x:.0f},{y:.0f}" for x, y in points(rest[: 2 * int(count)]))
        paths[int(start), int(end)] = f"M{first} C{' '.join(others)}"
    corners = [(centres[box][0] - w / 2, centres[box][1] - h / 2) for box, (w, h) in enumerate(boxes)]
    return Layout(width, height, corners, paths)
