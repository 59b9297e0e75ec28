"""Which files may be sent, which wait for what, and in the end which failure holds up which. Knows no database."""

from collections import defaultdict, deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple


class Need(NamedTuple):
    """That a module is published, or that its theorem is Proved."""

    module: str
    proved: bool = False


@dataclass(eq=False, slots=True)
class Task:
    path: str | None
    """None for a module that the folder lacks."""
    module: str
    """A statement's own, or a solution's target."""
    is_solution: bool = False
    unmet: set[Need] = field(default_factory=set)

    def __str__(self) -> str:
        return self.path or self.module


@dataclass
class Failure:
    task: Task
    reason: str
    blocks: list[Task] = field(default_factory=list)
    leaves_open: list[str] = field(default_factory=list)


class Schedule:
    def __init__(self) -> None:
        self.ready: deque[Task] = deque()
        self.failures: list[Failure] = []
        self.statuses: dict[str, str] = {}
        """By published module, as last seen."""
        self._waiting: dict[Need, list[Task]] = {}
        self._sketched: dict[str, list[str]] = defaultdict(list)
        """By module, the targets of the sketches that import it."""
        self._blamed: set[str] = set()
        """The Open theorems that a failure already answers for."""

    def add(self, task: Task, needs: Iterable[Need]) -> None:
        task.unmet = {need for need in needs if not self._is_met(need)}
        for need in sorted(task.unmet):
            self._waiting.setdefault(need, []).append(task)
        if not task.unmet:
            self.ready.append(task)

    def _is_met(self, need: Need) -> bool:
        return self.statuses.get(need.module) == "Proved" if need.proved else need.module in self.statuses

    def note_status(self, module: str, status: str) -> None:
        self.statuses[module] = status
        for need in filter(self._is_met, [Need(module), Need(module, proved=True)]):
            for task in self._waiting.pop(need, []):
                self._release(task, need)

    def note_sketch(self, target: str, imports: Iterable[str]) -> None:
        for module in imports:
            self._sketched[module].append(target)

    def _release(self, task: Task, need: Need) -> None:
        task.unmet.remove(need)
        if not task.unmet:
            self.ready.append(task)

    def awaited_proofs(self) -> list[str]:
        return [need.module for need in self._waiting if need.proved and self.statuses.get(need.module) == "Open"]

    def release_disproofs(self) -> None:
        """Once no more proofs can come. A disproof may well not use the Open theorem that it imports."""
        for need, tasks in self._waiting.items():
            if need.proved and need.module in self.statuses:
                for task in tasks:
                    if task.is_solution:
                        self._release(task, need)
                tasks[:] = [task for task in tasks if not task.is_solution]

    def conclude(self) -> None:
        """When nothing more can be sent: put each file that still waits under one failure, or make it one."""
        stuck = dict.fromkeys(task for tasks in self._waiting.values() for task in tasks)
        for failure in self.failures:
            self._trace(failure, stuck)
        statements = {task.module: task for task in stuck if not task.is_solution}
        for task in statements.values():
            unproved = sorted(need.module for need in task.unmet if need.module in self.statuses)
            if unproved and task in stuck:
                reason = f"It may import only Proved theorems, and these are not: {', '.join(unproved)}."
                self._give_up(task, reason, stuck)
        for task in statements.values():
            if task in stuck:
                self._give_up(_on_cycle(task, statements), "Its imports form a cycle.", stuck)

    def _give_up(self, task: Task, reason: str, stuck: dict[Task, None]) -> None:
        del stuck[task]
        self.failures.append(Failure(task, reason))
        self._trace(self.failures[-1], stuck)

    def _trace(self, failure: Failure, stuck: dict[Task, None]) -> None:
        """Move all that follows from the failure out of `stuck`. Each edge is followed once, whatever fails."""
        lacking = deque(self._gives(failure.task))
        while lacking:
            need = lacking.popleft()
            for task in self._waiting.pop(need, []):
                if task in stuck:
                    del stuck[task]
                    failure.blocks.append(task)
                    lacking += self._gives(task)
            if need.proved and self.statuses.get(need.module) == "Open" and need.module not in self._blamed:
                self._blamed.add(need.module)
                failure.leaves_open.append(need.module)
                lacking += (Need(target, proved=True) for target in self._sketched[need.module])

    def _gives(self, task: Task) -> list[Need]:
        proved = Need(task.module, proved=True)
        return [proved] if task.is_solution else [Need(task.module), proved]


def _on_cycle(task: Task, statements: dict[str, Task]) -> Task:
    passed = set()
    while task not in passed:
        passed.add(task)
        task = statements[min(task.unmet).module]
    return task
