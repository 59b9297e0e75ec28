"""Where Graphviz puts boxes and lines. It is given numbers only, and never a user's text."""

import threading
from dataclasses import dataclass
from functools import lru_cache

import pygraphviz

Size = tuple[float, float]
Point = tuple[float, float]

POINTS_PER_INCH = 72
# A drawing that is wider is tried from left to right.
COMFORTABLE_WIDTH = 1000

# Graphviz keeps its state in global variables.
_graphviz = threading.Lock()


@dataclass(frozen=True)
class Layout:
    width: float
    height: float
    centres: list[Point]
    paths: list[str]
    """As SVG writes them."""


@lru_cache(maxsize=256)
def arrange(boxes: tuple[Size, ...], lines: tuple[tuple[int, int], ...]) -> Layout:
    """Each line leads from a box to one that belongs below it."""
    # For Graphviz y grows upwards and for SVG downwards, which turns bottom-to-top over.
    upright = _arrange(boxes, lines, "BT")
    if upright.width <= COMFORTABLE_WIDTH:
        return upright
    return min(upright, _arrange(boxes, lines, "LR"), key=lambda layout: layout.width)


def _arrange(boxes: tuple[Size, ...], lines: tuple[tuple[int, int], ...], direction: str) -> Layout:
    # The two limits bound the search for a tidier drawing.
    options = {"rankdir": direction, "ranksep": 0.3, "nodesep": 0.2, "nslimit": 2, "mclimit": 0.3}
    with _graphviz, pygraphviz.AGraph(directed=True, **options) as graph:
        for number, (width, height) in enumerate(boxes):
            inches = {"width": width / POINTS_PER_INCH, "height": height / POINTS_PER_INCH}
            graph.add_node(number, label="", shape="circle" if width == height else "box", fixedsize=True, **inches)
        graph.add_edges_from(lines, dir="none")
        graph.layout("dot")
        left, top, right, bottom = map(float, graph.graph_attr["bb"].split(","))
        centres = [graph.get_node(number).attr["pos"].split(",") for number in range(len(boxes))]
        curves = [graph.get_edge(*line).attr["pos"].split(maxsplit=1) for line in lines]
    paths = [f"M{start} C{rest}" for start, rest in curves]
    return Layout(right - left, abs(top - bottom), [(float(x), float(y)) for x, y in centres], paths)
