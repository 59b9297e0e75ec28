"""Processes that serve many files of one batch in turn. The other end is lean/Spare/Turns.lean."""

import os
import threading
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from enum import Enum, auto
from functools import partial
from pathlib import Path
from typing import TypeVar

from lean_worker.errors import Rejection, ServiceFault
from lean_worker.installation import JOB
from lean_worker.module_cache import ModuleCache
from lean_worker.output import Output
from lean_worker.sandbox.base import LimitExceeded
from lean_worker.sources import ModuleRef
from lean_worker.spares.bases import Base
from lean_worker.spares.pool import Spares
from lean_worker.step_process import NotStarted, StepProcess

IDLE_SECONDS = 30.0
MAX_PROCESSES = 6
MAX_TURNS = 2000
"""A process never unmaps a file that it has read."""


class Role(Enum):
    """A process may go on from the first of these to another, and then keeps that one."""

    SCREENED = auto()
    """A publication without metaprograms, in itself or in what it imports."""
    METAPROGRAMS = auto()
    SOLUTION = auto()


Held = tuple[ModuleRef, ...]
"""Platform modules that a process loads with its base, since a graft cannot run their initializers."""

T = TypeVar("T")


class Doubt(Exception):
    """The file must run again alone. The cause may be an earlier file's doing."""


class Regular:
    """One process, and the modules that lie in its folder."""

    def __init__(self, process: StepProcess, opening: Callable[[Path], list[str]]) -> None:
        self.process = process
        self.turns = 0
        self._opening = opening
        self._links: dict[str, tuple[str, list[str]]] = {}
        self._unannounced: list[str] = []

    def link(self, cache: ModuleCache, modules: Sequence[ModuleRef]) -> list[str]:
        """Gives the links that are new."""
        new = []
        for module in modules:
            key, links = self._links.get(module.name, ("", []))
            if key != module.key:
                for link in links:
                    os.unlink(link)  # noqa: PTH108 - see module_cache
                links = cache.link([module], self.process.folder / "imports")
                self._links[module.name] = module.key, links
                self._unannounced.append(module.name)
                new += links
        return new

    def compile(self, job: object, seconds: float) -> Output:
        linked, self._unannounced = self._unannounced, []
        return self.ask({"job": job, "linked": linked}, seconds)

    def ask(self, order: object, seconds: float) -> Output:
        if not self.turns:
            self.process.send(["batch", *self._opening(self.process.folder)])
        self.turns += 1
        self.process.send(order)
        output = self.process.finish(seconds)
        if not output.is_whole:
            raise ServiceFault("the process ended, perhaps because of an earlier file")
        return output


class Batch:
    """Its processes outlast a block, for the next one with the same key."""

    def __init__(self, spares: Spares) -> None:
        self._spares = spares
        self._key: Hashable = None
        self._regulars: dict[tuple[Role, Base | None, Held], Regular] = {}
        self._idle: threading.Timer | None = None
        self.is_open = False
        self._held: dict[Base, Held] = {}
        """What the latest file under each base needed."""

    @contextmanager
    def opened(self, key: Hashable) -> Iterator[None]:
        if self.is_open:
            raise RuntimeError("batches do not nest")
        self._stop_timer()
        if key != self._key:
            self._end_all()
        self._key, self.is_open = key, True
        try:
            yield
        finally:
            self.is_open = False
            self._idle = threading.Timer(IDLE_SECONDS, self._end_all)
            self._idle.daemon = True
            self._idle.start()

    def close(self) -> None:
        self._stop_timer()
        self._end_all()

    def serve(self, role: Role, base: Base, closure: Sequence[ModuleRef], step: Callable[[Regular], T]) -> T:
        """In a process that holds those modules of the closure that cannot be grafted."""
        held, tried = self._held.get(base, ()), []
        if held and not set(held) <= set(closure):
            held = ()
        while True:
            try:
                with self.turn(role, base, held) as regular:
                    return step(regular)
            except Doubt as doubt:
                tried.append(held)
                held = _to_hold(held, closure, doubt.__cause__)
                if held in tried:
                    raise
                self._held[base] = held

    @contextmanager
    def turn(self, role: Role, base: Base | None, held: Held = ()) -> Iterator[Regular]:
        """Without a base, the process that exports. Unless it gives a whole answer, it serves no other file."""
        regular = self._take(role, base, held)
        try:
            yield regular
        except BaseException as fault:
            if not (isinstance(fault, Rejection) or (isinstance(fault, NotStarted) and fault.is_refusal)):
                del self._regulars[role, base, held]
                regular.process.close()
            # A process's first file has had it to itself.
            if isinstance(fault, ServiceFault | OSError) or (isinstance(fault, LimitExceeded) and regular.turns > 1):
                raise Doubt from fault
            raise

    def _take(self, role: Role, base: Base | None, held: Held) -> Regular:
        regular = self._regulars.pop((role, base, held), None)
        if regular is None and base is not None:
            # A base's proofs tend to follow its statements, and this saves loading it again.
            regular = self._regulars.pop((Role.SCREENED, base, held), None)
        if regular and (regular.turns >= MAX_TURNS or regular.process.has_output()):
            self._spares.dispose(regular.process)
            regular = None
        regular = regular or Regular(self._spares.start(), partial(self._opening, base, held))
        self._regulars[role, base, held] = regular
        if len(self._regulars) > MAX_PROCESSES:
            self._spares.dispose(self._regulars.pop(next(iter(self._regulars))).process)
        return regular

    def _opening(self, base: Base | None, held: Held, folder: Path) -> list[str]:
        if base is None:
            return ["export"]
        if not held and self._spares.snapshots.has(base):
            self._spares.snapshots.link(base, folder)
            return ["restore", JOB]
        return ["import", *base, *(module.name for module in held)]

    def _stop_timer(self) -> None:
        if self._idle:
            self._idle.cancel()
            self._idle.join()

    def _end_all(self) -> None:
        while self._regulars:
            self._spares.dispose(self._regulars.popitem()[1].process)
        self._held.clear()


def _to_hold(held: Held, closure: Sequence[ModuleRef], fault: BaseException | None) -> Held:
    """With these another process might take the file, to go by the word with which this one declined it."""
    if not isinstance(fault, NotStarted):
        return held
    if fault.word == "initializer":
        known = {module.name: module for module in closure if module not in held}
        return (*held, *(known.pop(name) for name in fault.modules if name in known))
    return () if fault.word == "order" else held
