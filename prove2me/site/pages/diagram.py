"""A theorem's decomposition, ready for the template that draws it."""

from dataclasses import dataclass

from django.urls import reverse
from django.utils.text import Truncator

from prove2me.accounts.models import User
from prove2me.site.pages.layout import Point, Size, arrange
from prove2me.site.pages.templatetags.pages import verdict
from theorems.graphs import drawing, nodes
from theorems.graphs.nodes import SketchNode, TheoremNode
from theorems.models import Theorem

DEPTH = 5
# A larger drawing is hard to read and slow to lay out, so it loses levels.
COMFORTABLE_NODES = 60
MAX_LABEL = 30
LETTER_WIDTH = 7.9
MARGIN = 4
PROOF_SIZE = (16.0, 16.0)
SIGNS = {"Open": "○", "Proved": "✓", "Disproved": "✕", "Definition": "≔"}


@dataclass(frozen=True)
class Shape:
    key: str
    url: str
    status: str
    description: str
    label: str = ""
    """Empty for a proof, which is a dot."""

    @property
    def size(self) -> Size:
        return (round(len(self.label) * LETTER_WIDTH) + 24, 32) if self.label else PROOF_SIZE

    @property
    def corner(self) -> Point:
        return -self.size[0] / 2, -self.size[1] / 2


@dataclass(frozen=True)
class Diagram:
    width: int
    height: int
    shapes: list[tuple[Shape, Point]]
    """The root first."""
    lines: list[tuple[str, str]]
    """The path and the kind of each."""
    is_partial: bool
    margin = MARGIN


def draw_diagram(reader: User | None, root: Theorem) -> Diagram:
    chosen = drawing.overview(reader, root.pk, DEPTH)
    while chosen.depth > 1 and len(chosen.theorems) > COMFORTABLE_NODES:
        chosen = drawing.overview(reader, root.pk, chosen.depth - 1)
    if not chosen.depth:
        chosen = drawing.children(reader, root.pk, 0, 0)
    graph = nodes.fill(reader, root.pk, chosen)
    # A proof that stands on nothing says no more than its theorem's colour.
    shapes = [_shape(node) for node in graph.nodes if isinstance(node, TheoremNode) or node.child_count]
    number = {shape.key: position for position, shape in enumerate(shapes)}
    edges = [edge for edge in chosen.edges if edge.source in number and edge.target in number]
    layout = arrange(
        tuple(shape.size for shape in shapes), tuple((number[edge.target], number[edge.source]) for edge in edges)
    )
    return Diagram(
        round(layout.width) + 2 * MARGIN,
        round(layout.height) + 2 * MARGIN,
        list(zip(shapes, layout.centres, strict=True)),
        [(path, edge.kind) for path, edge in zip(layout.paths, edges, strict=True)],
        any(isinstance(node, TheoremNode) and node.has_more_children for node in graph.nodes),
    )


def _shape(node: TheoremNode | SketchNode) -> Shape:
    if isinstance(node, SketchNode):
        proof = node.submission
        description = f"{verdict(proof.shown_status)}, by {proof.author.username}"
        return Shape(node.node_id, reverse("submission", args=[proof.pk]), proof.shown_status, description)
    theorem = node.theorem
    label = f"{SIGNS[theorem.status]} {Truncator(theorem.name).chars(MAX_LABEL)}{' +' * node.has_more_children}"
    description = f"{theorem.name}: {theorem.title} ({theorem.status})"
    return Shape(str(theorem.pk), reverse("theorem", args=[theorem.pk]), theorem.status, description, label)
