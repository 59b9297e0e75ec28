"""Short labels that still tell a drawing's theorems apart."""

import re
from collections import Counter
from collections.abc import Collection

LINE_LENGTH = 24


def labels_of(names: Collection[str]) -> dict[str, list[str]]:
    """For each name, its shortest ending of whole parts that no other name has, in lines. Nothing else is cut."""
    endings = {name: _endings(name) for name in names}
    counts = Counter(ending for each in endings.values() for ending in each)
    return {name: _wrapped(next((end for end in each if counts[end] == 1), name)) for name, each in endings.items()}


def in_natural_order(name: str) -> list[str | int]:
    """A sort key by which `step_9` comes before `step_10`."""
    return [int(part) if place % 2 else part for place, part in enumerate(re.split(r"([0-9]+)", name))]


def _endings(name: str) -> list[str]:
    parts = name.split(".")
    return [".".join(parts[start:]) for start in reversed(range(len(parts)))]


def _wrapped(label: str) -> list[str]:
    return re.findall(rf".{{1,{LINE_LENGTH}}}$|.{{1,{LINE_LENGTH - 1}}}[._]|.{{{LINE_LENGTH}}}", label)
