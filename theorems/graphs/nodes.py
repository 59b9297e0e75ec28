"""Fills a drawing with its theorems and proofs, and works out what each has that the drawing leaves out."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from uuid import UUID

from prove2me.accounts.models import User
from theorems.access import visible_submissions, visible_theorems
from theorems.graphs import links
from theorems.graphs.dead_sketches import mark_dead
from theorems.graphs.drawing import Drawing, Edge, sketch_node_id
from theorems.graphs.links import Below
from theorems.models import Submission, Theorem

MISSING_SHOWN = 100


@dataclass(frozen=True)
class MissingEdge:
    source: str
    target: str
    hidden_by_definitions: bool


@dataclass(frozen=True)
class TheoremNode:
    theorem: Theorem
    missing_children: list[MissingEdge]
    has_more_parents: bool

    @property
    def has_more_children(self) -> bool:
        return bool(self.missing_children)


@dataclass(frozen=True)
class SketchNode:
    submission: Submission
    child_count: int

    @property
    def node_id(self) -> str:
        return sketch_node_id(self.submission.pk)

    @property
    def dead_lemmas(self) -> list[Theorem]:
        return self.submission.dead_lemmas


@dataclass(frozen=True)
class Graph:
    root_id: UUID
    drawing: Drawing
    nodes: list[TheoremNode | SketchNode]
    has_hidden_deprecated: bool
    has_hidden_deprecated_sketches: bool


def fill(reader: User | None, root_id: UUID, drawing: Drawing, with_lean: Collection[UUID] = ()) -> Graph:
    """The other theorems come with their Lean left empty, since each can have a megabyte of it."""
    below = dict.fromkeys(drawing.theorems, Below()) | links.below(reader, drawing.theorems)
    theorems = visible_theorems(reader).select_related("environment", "creator").defer("environment__roots")
    theorems = theorems.prefetch_related("audits__reviewer")
    by_id = theorems.in_bulk(with_lean)
    for theorem in theorems.defer("preamble", "formal_statement").filter(pk__in=drawing.theorems.keys() - by_id.keys()):
        theorem.preamble = theorem.formal_statement = ""
        by_id[theorem.pk] = theorem
    sketches = visible_submissions(reader).select_related("author").defer("source").in_bulk(drawing.sketches)
    mark_dead(sketches.values())
    drawn = Counter(edge.source for edge in drawing.edges)
    with_more = links.with_more_parents(reader, {pk: drawn[str(pk)] for pk in drawing.theorems})

    nodes: list[TheoremNode | SketchNode] = []
    for pk in filter(by_id.__contains__, drawing.theorems):
        # Definitions last, or a list that is cut short could look as if only they were missing.
        missing = sorted(_missing(drawing, pk, below[pk]), key=lambda edge: edge.hidden_by_definitions)
        nodes.append(TheoremNode(by_id[pk], missing[:MISSING_SHOWN], pk in with_more))
    for pk in filter(sketches.__contains__, drawing.sketches):
        nodes.append(SketchNode(sketches[pk], len(below[sketches[pk].theorem_id].sketches.get(pk, []))))
    hides_theorems = any(each.hides_theorems for each in below.values())
    return Graph(root_id, drawing, nodes, hides_theorems, any(each.hides_sketches for each in below.values()))


def _missing(drawing: Drawing, theorem_id: UUID, below: Below) -> Iterator[MissingEdge]:
    """The edges into a theorem, and into its drawn proofs, that are not drawn."""
    edges = [(Edge.of_import(child.id, theorem_id), child.is_definition) for child in below.imports]
    for sketch_id, children in below.sketches.items():
        if sketch_id in drawing.sketches:
            edges += [(Edge.into_sketch(child.id, sketch_id), child.is_definition) for child in children]
        else:
            edges.append((Edge.out_of_sketch(sketch_id, theorem_id), False))
    for edge, is_definition in edges:
        if edge not in drawing.edges:
            yield MissingEdge(edge.source, edge.target, is_definition and not drawing.with_definitions)
