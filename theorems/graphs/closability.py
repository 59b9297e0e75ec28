"""Which open theorems under a root are leaves, and how much each would close. Knows no database."""

import heapq
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain

Premises = Sequence[int]
Sketches = Mapping[int, Sequence[Premises]]
"""By theorem, the open premises of each of its live sketches. Every theorem is a key."""

# So many leaves are followed at once, as the bits of one integer: a chain is climbed once for all of them.
LEAVES_AT_ONCE = 4096


def rank_leaves(root: int, sketches: Sketches) -> dict[int, int]:
    """Each leaf's closability."""
    graph = _Graph(root, sketches)
    leaves = graph.leaves()
    closability: dict[int, int] = {}
    for start in range(0, len(leaves), LEAVES_AT_ONCE):
        batch = leaves[start : start + LEAVES_AT_ONCE]
        digits = _add_up(list(graph.closers(batch).values()))
        for bit, leaf in enumerate(batch):
            closed = sum((digit >> bit & 1) << place for place, digit in enumerate(digits))
            closability[leaf] = closed - 1
    return closability


class _Graph:
    def __init__(self, root: int, sketches: Sketches) -> None:
        self.sketches = sketches
        self.bottom_up = list(self._postorder(root))
        self.height = {theorem: height for height, theorem in enumerate(self.bottom_up)}
        self.uses: dict[int, list[tuple[int, int]]] = defaultdict(list)
        """By premise: the theorem, and which of its sketches."""
        for theorem in self.bottom_up:
            for number, premises in enumerate(sketches[theorem]):
                for premise in premises:
                    self.uses[premise].append((theorem, number))

    def _postorder(self, root: int) -> Iterator[int]:
        seen = {root}
        path = [(root, chain.from_iterable(self.sketches[root]))]
        while path:
            premise = next((each for each in path[-1][1] if each not in seen), None)
            if premise is None:
                yield path.pop()[0]
            else:
                seen.add(premise)
                path.append((premise, chain.from_iterable(self.sketches[premise])))

    def _components(self) -> dict[int, int]:
        """Theorems that lead to each other get the same number (Kosaraju's algorithm)."""
        component: dict[int, int] = {}
        for top in reversed(self.bottom_up):
            waiting = [top]
            while waiting:
                theorem = waiting.pop()
                if theorem not in component:
                    component[theorem] = top
                    waiting += (parent for parent, _ in self.uses[theorem])
        return component

    def leaves(self) -> list[int]:
        """Those that would stay open even if all that does not lead back to them were proved."""
        component = self._components()
        circular = {
            (theorem, number): sum(component[premise] == component[theorem] for premise in premises)
            for theorem in self.bottom_up
            for number, premises in enumerate(self.sketches[theorem])
        }
        reducible = set()
        waiting = [theorem for (theorem, _), count in circular.items() if not count]
        while waiting:
            theorem = waiting.pop()
            if theorem in reducible:
                continue
            reducible.add(theorem)
            for parent, number in self.uses[theorem]:
                if component[parent] == component[theorem]:
                    circular[parent, number] -= 1
                    if not circular[parent, number]:
                        waiting.append(parent)
        return [theorem for theorem in self.bottom_up if theorem not in reducible]

    def closers(self, leaves: Sequence[int]) -> dict[int, int]:
        """By theorem, the set of `leaves` of which any one would close it, as bits.

        A leaf closes a sketch if it closes all its premises (AND), and a theorem if it closes any of its sketches (OR).
        Say the leaves are A = 0b01 and B = 0b10. M has one sketch on A and another on B, so M = 0b11. G has one sketch,
        on both M and A, so G = 0b11 & 0b01 = 0b01: proving A alone closes G, and proving B alone does not.
        """
        closers = {leaf: 1 << bit for bit, leaf in enumerate(leaves)}
        stale: dict[int, set[int]] = defaultdict(set)
        for parent, number in chain.from_iterable(self.uses[leaf] for leaf in leaves):
            stale[parent].add(number)
        # One sweep upwards is enough without cycles. With them, news also has to travel down.
        direction = 1
        while stale:
            sweep = sorted(direction * self.height[theorem] for theorem in stale)
            while sweep:
                position = heapq.heappop(sweep)
                theorem = self.bottom_up[abs(position)]
                if not self._update(closers, theorem, stale.pop(theorem)):
                    continue
                for parent, number in self.uses[theorem]:
                    if parent not in stale and direction * self.height[parent] > position:
                        heapq.heappush(sweep, direction * self.height[parent])
                    stale[parent].add(number)
            direction = -direction
        return closers

    def _update(self, closers: dict[int, int], theorem: int, sketch_numbers: set[int]) -> bool:
        before = closers.get(theorem, 0)
        for number in sketch_numbers:
            common = -1
            for premise in self.sketches[theorem][number]:
                common &= closers.get(premise, 0)
                if not common:
                    break
            else:
                closers[theorem] = closers.get(theorem, 0) | common
        return closers.get(theorem, 0) != before


def _add_up(sets: Sequence[int]) -> list[int]:
    """Count for every bit at once how many sets hold it: bit b of the result's n-th number is digit n of b's count."""
    digits = [0] * len(sets).bit_length()
    for carry in sets:
        place = 0
        while carry:
            digits[place], carry = digits[place] ^ carry, digits[place] & carry
            place += 1
    return digits
