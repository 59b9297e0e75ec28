"""Turns an outline into blocks and lines, ready for parts/diagram.html."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import ceil, sqrt
from uuid import UUID

from django.urls import reverse

from prove2me.accounts.models import User
from prove2me.filters import plain
from prove2me.site.pages.filters import proof_noun, tone, verdict
from prove2me.site.pages.graph import labels
from prove2me.site.pages.graph.layout import FRAME, Point, arrange
from prove2me.site.pages.graph.shapes import Block, Shape
from theorems.graphs.outline import MAX_THEOREMS, Outline, outline
from theorems.models import Submission, Theorem

# A drawing of more theorems starts with the proved ones folded.
LARGE = 60
# Lemmas that share their lines go into a grid if there are so many, or if the drawing is large.
SMALLEST_GRID = 5
MARGIN = 4
READY = "Ready"
SIGNS = {READY: "▶", "Open": "○", "Proved": "✓", "Disproved": "✕", "Deprecated": "⊘", "Outdated": "↻"}

Node = Theorem | Submission
Lines = dict[tuple[Node, Node], str]
"""From a node to one that it rests on, with the line's class in the style sheet."""


@dataclass(frozen=True)
class Picture:
    width: int
    height: int
    blocks: list[tuple[Block, Point]]
    """The root first."""
    lines: list[tuple[int, int, str, str]]
    """The two blocks, the path and the class."""
    omits_shortcuts: bool
    margin = MARGIN


@dataclass(frozen=True)
class Diagram:
    picture: Picture | None
    """None if it is too tangled to lay out."""
    counts: list[tuple[str, str, int]]
    """The sign, the state and the number of theorems, folded ones included."""
    can_fold: bool
    is_folded: bool
    is_cut: bool
    limit = MAX_THEOREMS


def draw(
    reader: User | None, roots: Sequence[Theorem], ready: Collection[UUID], *, folded: bool | None = None
) -> Diagram | None:
    """The first root is the goal, and the others are its milestones. None if there is only the goal to draw."""
    whole = outline(reader, roots)
    if len(whole.theorems) < 2:
        return None
    counts = Counter(_state(each, ready) for each in whole.theorems.values())
    can_fold = roots[0].status == Theorem.Status.OPEN and counts["Proved"] > 0
    is_folded = can_fold and (len(whole.theorems) > LARGE if folded is None else folded)
    shown = outline(reader, roots, under_settled=False) if is_folded else whole
    return Diagram(
        _Drawing(shown, roots, ready, is_folded=is_folded).picture(),
        [(sign, state, counts[state]) for state, sign in SIGNS.items() if counts[state]],
        can_fold,
        is_folded,
        whole.is_cut,
    )


def _state(theorem: Theorem, ready: Collection[UUID]) -> str:
    return READY if theorem.pk in ready else theorem.shown_status


class _Drawing:
    def __init__(self, source: Outline, roots: Sequence[Theorem], ready: Collection[UUID], *, is_folded: bool) -> None:
        self.source, self.ready, self.goal = source, ready, roots[0]
        self.drawn = {pk: it for pk, it in source.theorems.items() if not (is_folded and it.status == "Proved")}
        self.labels = labels.labels_of([each.name for each in self.drawn.values()])
        self.lines: Lines = {}
        for theorem in self._among(self.drawn):
            self._join(theorem)
        self._join_unused(self._among(root.pk for root in roots[1:]))

    def _among(self, ids: Iterable[UUID]) -> list[Theorem]:
        found = (self.drawn[pk] for pk in ids if pk in self.drawn)
        return sorted(found, key=lambda each: labels.in_natural_order(each.name))

    def _join(self, theorem: Theorem) -> None:
        """A proof gets a dot only if there is something to tell: it has rivals, is dead, or would disprove."""
        proofs = self.source.proofs[theorem.pk]
        for proof, uses in proofs.items():
            look = "dead" if proof.dead_lemmas else ""
            has_dot = len(proofs) > 1 or look or proof.proof_type == Submission.ProofType.DISPROVE
            if has_dot:
                self.lines[theorem, proof] = look
            self.lines |= {(proof if has_dot else theorem, lemma): look for lemma in self._among(uses)}

    def _join_unused(self, milestones: Iterable[Theorem]) -> None:
        used = {end for _, end in self.lines} | {self.goal}
        self.lines |= {(self.goal, each): "planned" for each in milestones if each not in used}

    def picture(self) -> Picture | None:
        groups = self._groups()
        number = {node: place for place, group in enumerate(groups) for node in group}
        lines = {(number[start], number[end]): look for (start, end), look in self.lines.items()}
        blocks = [self._block(group, len(number)) for group in groups]
        layout = arrange([block.size for block in blocks], lines)
        if not layout:
            return None
        return Picture(
            ceil(layout.width) + 2 * MARGIN,
            ceil(layout.height) + 2 * MARGIN,
            [(block, (round(x), round(y))) for block, (x, y) in zip(blocks, layout.corners, strict=True)],
            [(*line, path, lines[line]) for line, path in layout.paths.items()],
            len(layout.paths) < len(lines),
        )

    def _groups(self) -> list[Sequence[Node]]:
        """Many lemmas that rest on nothing and have the same users are one group, with one line from each user."""
        above: dict[Node, set[tuple[Node, str]]] = {node: set() for node in (self.goal, *self._among(self.drawn))}
        for (start, end), look in self.lines.items():
            above.setdefault(end, set()).add((start, look))
        inner = {start for start, _ in self.lines} | {self.goal}
        alike: dict[object, list[Node]] = defaultdict(list)
        for node, users in above.items():
            alike[node if node in inner else frozenset(users)].append(node)
        groups: list[Sequence[Node]] = []
        for nodes in alike.values():
            groups += [nodes] if len(nodes) >= SMALLEST_GRID or len(above) > LARGE else [[node] for node in nodes]
        return groups

    def _block(self, group: Sequence[Node], total: int) -> Block:
        """Grids are so wide that all of them, one above the other, would have the shape of a screen."""
        shapes = [self._box(node) if isinstance(node, Theorem) else _dot(node) for node in group]
        width, height = Block(shapes).cell
        columns = round(sqrt(total * height / width * FRAME[0] / FRAME[1]))
        rows = ceil(len(shapes) / max(columns, 1))
        return Block(shapes, ceil(len(shapes) / rows))

    def _box(self, theorem: Theorem) -> Shape:
        state = _state(theorem, self.ready)
        title = "" if theorem.title == theorem.name else f": {plain(theorem.title)}"
        statuses = [theorem.shown_status, *["Deprecated"] * bool(theorem.deprecated_at), state]
        return Shape(
            reverse("theorem", args=[theorem.pk]),
            tone(state) + " root" * (theorem == self.goal),
            f"{theorem.name}{title} ({', '.join(dict.fromkeys(statuses))})",
            SIGNS[state],
            self.labels[theorem.name],
            self._left_out(self.source.proofs[theorem.pk]),
        )

    def _left_out(self, proofs: Mapping[Submission, list[UUID]]) -> str:
        hidden = {pk for uses in proofs.values() for pk in uses} - self.drawn.keys()
        if hidden - self.source.theorems.keys():
            return f"+ {len(hidden)} more"
        return f"+ {len(hidden)} proved" if hidden else ""


def _dot(proof: Submission) -> Shape:
    description = f"{proof_noun(proof.proof_type)} by {proof.author.username} ({verdict(proof.shown_status)})"
    return Shape(reverse("submission", args=[proof.pk]), tone(proof.shown_status), description)
