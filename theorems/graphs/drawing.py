"""Chooses the nodes and edges that one reply shows."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal
from uuid import UUID

from prove2me.accounts.models import User
from theorems.graphs import links
from theorems.graphs.links import Below, Child

MAX_NODES = 200
MAX_EDGES = 350
PAGE_SIZE = 50
SKETCH_PREFIX = "sketch-"


@dataclass(frozen=True)
class Edge:
    """From the dependency to what depends on it."""

    source: str
    target: str
    kind: Literal["structural", "sketch"]

    @classmethod
    def of_import(cls, child_id: UUID, theorem_id: UUID) -> "Edge":
        return cls(str(child_id), str(theorem_id), "structural")

    @classmethod
    def into_sketch(cls, child_id: UUID, sketch_id: UUID) -> "Edge":
        return cls(str(child_id), sketch_node_id(sketch_id), "sketch")

    @classmethod
    def out_of_sketch(cls, sketch_id: UUID, theorem_id: UUID) -> "Edge":
        return cls(sketch_node_id(sketch_id), str(theorem_id), "sketch")


def sketch_node_id(submission_id: UUID) -> str:
    return f"{SKETCH_PREFIX}{submission_id}"


@dataclass
class Drawing:
    """Its dictionaries are ordered sets."""

    theorems: dict[UUID, None]
    sketches: dict[UUID, None] = field(default_factory=dict)
    edges: dict[Edge, None] = field(default_factory=dict)
    depth: int = 1
    with_definitions: bool = True
    next_offset: int | None = None
    next_sketch_offset: int | None = None

    def has_room(self, more: int = 0) -> bool:
        return len(self.theorems) + len(self.sketches) + more <= MAX_NODES and len(self.edges) + more <= MAX_EDGES

    def add_import(self, child_id: UUID, theorem_id: UUID) -> None:
        self.theorems |= dict.fromkeys([theorem_id, child_id])
        self.edges[Edge.of_import(child_id, theorem_id)] = None

    def add_sketch(self, sketch_id: UUID, theorem_id: UUID, child_ids: Iterable[UUID] = ()) -> None:
        self.theorems[theorem_id] = self.sketches[sketch_id] = None
        self.edges[Edge.out_of_sketch(sketch_id, theorem_id)] = None
        for child_id in child_ids:
            self.theorems[child_id] = self.edges[Edge.into_sketch(child_id, sketch_id)] = None

    def shown(self, children: Iterable[Child]) -> list[UUID]:
        return [child.id for child in children if self.with_definitions or not child.is_definition]


def overview(reader: User | None, root_id: UUID, depth: int) -> Drawing:
    """All within `depth` levels if that fits; or else without definitions, and as deep as fits."""
    below = links.below(reader, [root_id], depth=depth, at_most=MAX_NODES)
    whole = _draw(below, root_id, depth, with_definitions=True)
    if whole.depth == depth:
        return whole
    return _draw(below, root_id, depth, with_definitions=False)


def _draw(below: dict[UUID, Below], root_id: UUID, depth: int, *, with_definitions: bool) -> Drawing:
    drawing = Drawing({root_id: None}, depth=depth, with_definitions=with_definitions)
    opened = 0
    for level in range(depth):
        deepest = list(drawing.theorems)[opened:]
        opened += len(deepest)
        for theorem_id in filter(below.__contains__, deepest):
            for child_id in drawing.shown(below[theorem_id].imports):
                drawing.add_import(child_id, theorem_id)
            for sketch_id, children in below[theorem_id].sketches.items():
                drawing.add_sketch(sketch_id, theorem_id, drawing.shown(children))
        if not drawing.has_room():
            return _draw(below, root_id, level, with_definitions=with_definitions)
    return drawing


def children(reader: User | None, theorem_id: UUID, offset: int, sketch_offset: int) -> Drawing:
    """A page of the statement's imports, and a page of the proofs, each with its first page of imports."""
    below = links.below(reader, [theorem_id]).get(theorem_id, Below())
    drawing = Drawing({theorem_id: None}, next_offset=_next(offset, len(below.imports) - offset))
    for child in below.imports[offset:][:PAGE_SIZE]:
        drawing.add_import(child.id, theorem_id)
    for sketch_id, imports in list(below.sketches.items())[sketch_offset:]:
        first = drawing.shown(imports[:PAGE_SIZE])
        if len(drawing.sketches) == PAGE_SIZE or not drawing.has_room(1 + len(first)):
            drawing.next_sketch_offset = sketch_offset + len(drawing.sketches)
            break
        drawing.add_sketch(sketch_id, theorem_id, first)
    return drawing


def parents(reader: User | None, theorem_id: UUID, offset: int, sketch_offset: int) -> Drawing:
    """A page of the statements that import it, and a page of the proofs that do, each with its theorem."""
    importers = links.importers(reader, theorem_id, PAGE_SIZE + 1, offset)
    sketches = links.importing_sketches(reader, theorem_id, PAGE_SIZE + 1, sketch_offset)
    drawing = Drawing({theorem_id: None})
    drawing.next_offset, drawing.next_sketch_offset = _next(offset, len(importers)), _next(sketch_offset, len(sketches))
    for parent_id in importers[:PAGE_SIZE]:
        drawing.add_import(theorem_id, parent_id)
    for sketch_id, parent_id in sketches[:PAGE_SIZE]:
        drawing.add_sketch(sketch_id, parent_id, [theorem_id])
    return drawing


def sketch(reader: User | None, sketch_id: UUID, theorem_id: UUID, offset: int, *, with_children: bool) -> Drawing:
    """A proof with its theorem, and perhaps a page of its imports."""
    below = links.below(reader, [theorem_id]).get(theorem_id, Below()) if with_children else Below()
    imports = below.sketches.get(sketch_id, [])[offset:]
    drawing = Drawing({}, next_offset=_next(offset, len(imports)))
    drawing.add_sketch(sketch_id, theorem_id, drawing.shown(imports[:PAGE_SIZE]))
    return drawing


def _next(offset: int, remaining: int) -> int | None:
    return offset + PAGE_SIZE if remaining > PAGE_SIZE else None
