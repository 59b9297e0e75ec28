"""A worker's spares: processes that have loaded a base and wait, each for one job."""

import hashlib
import logging
import math
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lean_worker.errors import ServiceFault
from lean_worker.installation import JOB, Installation
from lean_worker.limits import Limits
from lean_worker.spares.bases import Base, Start
from lean_worker.spares.demand import Demand
from lean_worker.spares.snapshots import Snapshots
from lean_worker.step_process import StepProcess

logger = logging.getLogger(__name__)

TICK_SECONDS = 0.2
"""How often the keeper looks at what other workers have noted, and how long a pause counts as idleness."""

REPLY_SECONDS = 0.1
"""How long the keeper holds back after a job, while the verdict is stored and sent."""

BLANK = None
"""In place of a base: the process that has loaded nothing yet, and can run any step."""


class Spares:
    """One thread, the keeper, starts them all: under bubblewrap a sandbox dies with the thread that started it."""

    def __init__(self, installation: Installation, limits: Limits, folder: Path, work: Path) -> None:
        self._installation = installation
        self._limits = limits
        self.work = work
        folder /= hashlib.sha256(repr((installation.toolchain.root, installation.library)).encode()).hexdigest()[:12]
        self._demand = Demand(folder / "demand.sqlite")
        self.snapshots = Snapshots(installation, limits, folder, work)
        self.is_on = installation.has_spare and limits.spares > 0
        self.is_forced = False
        """Load a spare for a base that has none, rather than start cold. It is no faster, and serves to test them."""
        self._waiting: dict[Base | None, StepProcess] = {}
        self._spent: deque[StepProcess] = deque()
        self._uses: deque[tuple[str, Base]] = deque()
        self._idle_since = -math.inf
        self._is_hurried = self._is_closing = self._has_failed = False
        self._wake, self._settled = threading.Event(), threading.Event()
        self._keeper = threading.Thread(target=self._keep, name="spares", daemon=True)
        self._keeper.start()

    def close(self) -> None:
        self._is_closing = True
        self._wake.set()
        self._keeper.join()

    def settle(self) -> None:
        """Wait until spent processes are gone, and the wanted spares and snapshots are there or have failed."""
        for _ in range(2):  # the keeper may be in the middle of a round
            self._settled.clear()
            self._wake.set()
            self._settled.wait()

    @contextmanager
    def in_use(self, account: str, base: Base | Start) -> Iterator[None]:
        """Around one file's steps. A spare is replaced after them so as not to slow them, unless jobs queue up."""
        self._is_hurried = self._quiet_seconds < TICK_SECONDS
        self._idle_since = math.inf
        try:
            yield
        finally:
            if self.is_on and isinstance(base, tuple):
                self._uses.append((account, base))
            self._idle_since, self._has_failed = time.monotonic(), False
            self._wake.set()

    def take(self, base: Base | Start) -> tuple[StepProcess, Start]:
        """A process that waits for a file to compile."""
        if self.is_on and isinstance(base, tuple):
            if spare := self._waiting.pop(base, None):
                self._wake.set()
                return spare, Start.READY if spare.has_output() else Start.LOADING
            if self.snapshots.has(base) or self.is_forced:
                return self.load(self.take_blank(), base), Start.SNAPSHOT
        process = self.take_blank()
        process.send(["compile"])
        return process, Start.OFF if not self.is_on else base if isinstance(base, Start) else Start.NEW_BASE

    def take_blank(self) -> StepProcess:
        blank = self._waiting.pop(BLANK, None)
        self._wake.set()
        return blank or self.start()

    def start(self) -> StepProcess:
        return StepProcess(self._installation, self._limits, self.work)

    def load(self, blank: StepProcess, base: Base) -> StepProcess:
        try:
            self.snapshots.link(base, blank.folder)
        except OSError:
            blank.send(["import", *base])
        else:
            blank.send(["restore", JOB])
        return blank

    def dispose(self, process: StepProcess) -> None:
        """Kill it. The keeper waits until it is gone."""
        process.stop()
        self._spent.append(process)
        self._wake.set()

    @property
    def _quiet_seconds(self) -> float:
        """Since the last job. Negative during one."""
        return time.monotonic() - self._idle_since

    def _keep(self) -> None:
        while not self._is_closing:
            self._wake.wait(TICK_SECONDS if self._quiet_seconds >= REPLY_SECONDS else REPLY_SECONDS)
            self._wake.clear()
            try:
                is_stocked = not self.is_on or self._has_failed or self._stock()
            except (OSError, ServiceFault) as fault:
                logger.warning("Could not keep spares ready, and will try again after the next job: %r", fault)
                is_stocked = self._has_failed = True
            while self._spent:
                self._spent.popleft().close()
            if is_stocked:
                self._settled.set()
        self.snapshots.close()
        for process in [*self._waiting.values(), *self._spent]:
            process.close()

    def _stock(self) -> bool:
        """True if nothing is left to do."""
        if self._quiet_seconds < REPLY_SECONDS and not self._is_hurried:
            return False
        while self._uses:
            self._demand.note(*self._uses.popleft())
        ranking = self._demand.ranking()
        wanted = ranking[: self._limits.spares]
        for base in self._waiting.copy().keys() - {BLANK, *wanted}:
            if unwanted := self._waiting.pop(base, None):
                self._spent.append(unwanted)
        for base in wanted:
            # Importing costs as much as a cold start, which a busy worker cannot afford for a base that may not recur.
            if base not in self._waiting and (self.snapshots.has(base) or self._quiet_seconds >= TICK_SECONDS):
                self._waiting[base] = self.load(self.start(), base)
        if BLANK not in self._waiting and ranking:
            self._waiting[BLANK] = self.start()
        is_making = self.snapshots.make_one(wanted, ranking)
        spares = self._waiting.copy()
        return not is_making and all(base in spares and spares[base].has_output() for base in wanted)
