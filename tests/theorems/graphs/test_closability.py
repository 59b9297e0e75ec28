import random
import sys

import pytest

from theorems.graphs import closability
from theorems.graphs.closability import rank_leaves


def reachable(sketches, start):
    found = {start}
    while more := {premise for each in found for premises in sketches[each] for premise in premises} - found:
        found |= more
    return found


def proved_from(sketches, assumed):
    proved = set(assumed)
    while more := {each for each, own in sketches.items() if any(proved >= set(one) for one in own)} - proved:
        proved |= more
    return proved


def brute_force(root, sketches):
    sketches = {each: sketches[each] for each in reachable(sketches, root)}
    return {
        theorem: len(proved_from(sketches, {theorem})) - 1
        for theorem in sketches
        if theorem not in proved_from(sketches, {each for each in sketches if theorem not in reachable(sketches, each)})
    }


@pytest.mark.parametrize("at_once", [1, 3, 4096])
def test_agrees_with_brute_force(at_once, monkeypatch):
    monkeypatch.setattr(closability, "LEAVES_AT_ONCE", at_once)
    chance = random.Random(at_once)
    for _ in range(1000):
        size, backwards = chance.randint(1, 14), chance.choice([0, 0.2, 1])
        sketches = {theorem: [] for theorem in range(size)}
        for theorem in chance.choices(range(size), k=chance.randint(0, 2 * size)):
            pool = [each for each in range(size) if each > theorem or (each < theorem and chance.random() < backwards)]
            if pool:
                sketches[theorem].append(chance.sample(pool, min(len(pool), chance.choice([1, 1, 2, 3]))))
        ranked = rank_leaves(0, sketches)
        assert ranked == brute_force(0, sketches), sketches
        assert 0 in proved_from(sketches, ranked), "the leaves together must be enough"


@pytest.mark.parametrize(
    ("sketches", "expected"),
    [
        ({0: []}, {0: 0}),
        ({0: [[1, 2]], 1: [[3]], 2: [[3]], 3: []}, {3: 3}),
        ({0: [[1]], 1: [[2]], 2: [[1]]}, {1: 2, 2: 2}),
        ({0: [[1]], 1: [[0], [2]], 2: []}, {2: 2}),
        ({0: [[1, 2]], 1: [[0]], 2: []}, {0: 1, 1: 0, 2: 0}),
    ],
    ids=["alone", "diamond", "above a cycle", "cycle with a way out", "cycle that a leaf does not break"],
)
def test_examples(sketches, expected):
    assert rank_leaves(0, sketches) == expected


def comb(n):
    """A chain in which every level can also be closed by a leaf of its own."""
    return {i: [[i + 1], [-i - 1]] for i in range(n)} | {-i - 1: [] for i in range(n)} | {n: []}


def two_way_comb(n):
    return comb(n) | {i: [[i + 1], [-i - 1], [i - 1]] for i in range(1, n)}


def diamonds(n):
    sides = {i + side * 2 * n: [[i + 1]] for i in range(n) for side in (1, 2)}
    return comb(n) | sides | {i: [[i + 2 * n, i + 4 * n], [-i - 1]] for i in range(n)}


def broom(n):
    return comb(n) | {i: [[i + 1]] for i in range(n)} | {n: [[-i - 1] for i in range(n)]}


def fan(n):
    return {0: [[-i - 1 for i in range(n)]]} | {-i - 1: [] for i in range(n)}


def funnel(n):
    return fan(n) | {-i - 1: [[1]] for i in range(n)} | {1: []}


@pytest.mark.parametrize(
    ("shape", "leaf", "expected"),
    [
        (comb, -10_000, 10_000),
        (two_way_comb, -1, 10_000),
        (diamonds, -10_000, 29_998),
        (broom, -5, 10_001),
        (fan, -5, 0),
        (funnel, 1, 10_001),
    ],
)
def test_long_chains_and_wide_fans_take_linear_work(shape, leaf, expected):
    assert rank_leaves(0, shape(10_000))[leaf] == expected
    assert lines_run(shape(800)) < 5 * lines_run(shape(200))


def lines_run(sketches):
    lines = 0

    def count(*event):
        nonlocal lines
        lines += 1
        return count

    before = sys.gettrace()
    sys.settrace(count)
    try:
        rank_leaves(0, sketches)
    finally:
        sys.settrace(before)
    return lines
