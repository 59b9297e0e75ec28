from collections.abc import Callable, Iterable
from typing import TypeVar

Node = TypeVar("Node")


def reachable(start: Iterable[Node], successors: Callable[[Node], Iterable[Node]]) -> set[Node]:
    """The nodes of `start`, and all that they lead to. The graph may have cycles."""
    reached = set(start)
    pending = list(reached)
    while pending:
        new = set(successors(pending.pop())) - reached
        reached |= new
        pending += new
    return reached
