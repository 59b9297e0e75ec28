"""Saved states of Lean just after a header that recurs, from which a fresh process starts as fast as a warm one.

A snapshot is made from the header alone, so it holds nothing of any solution. It serves only the compile step.
"""

import fcntl
import hashlib
import logging
import os
import shutil
import threading
from collections import Counter
from dataclasses import replace
from pathlib import Path

from lean_worker.errors import Rejection, ServiceFault
from lean_worker.installation import JOB, Installation
from lean_worker.limits import Limits
from lean_worker.sandbox.base import LimitExceeded
from lean_worker.sources import Solution
from lean_worker.steps import LEAN_OPTIONS, Compiled, Crash, Steps

logger = logging.getLogger(__name__)

MODULE = "Solution"
SNAPSHOT = "header"
FILES = (SNAPSHOT, f"{SNAPSHOT}.deps")

# Making one costs about as much as starting cold this many times.
SIGHTINGS = 3
MAX_HEADERS_COUNTED = 10_000


class Snapshots:
    def __init__(self, installation: Installation, limits: Limits, folder: Path, work: Path) -> None:
        self._installation = installation
        self._limits = replace(limits, result_bytes=limits.scratch_bytes)
        self._folder = folder
        self._work = work
        self._sightings: Counter[str] = Counter()
        self._maker: threading.Thread | None = None
        self._closing = threading.Event()

    def wait(self) -> None:
        """Until the snapshot that is being made is there."""
        if self._maker:
            self._maker.join()

    def close(self) -> None:
        self._closing.set()
        self.wait()

    def compile(self, steps: Steps, solution: Solution) -> Compiled:
        entry = self._folder / self._key(solution.header, steps.folder / "imports")
        try:
            for name in FILES:
                (steps.folder / name).hardlink_to(entry / name)
            os.utime(entry)
        except FileNotFoundError:
            try:
                return steps.compile(MODULE, solution.text)
            finally:
                self._note(entry, solution.header, steps.folder / "imports")
        try:
            return steps.compile(MODULE, solution.text, f"--incr-load={JOB}/{SNAPSHOT}")
        except Crash:
            # A damaged snapshot must not become the file's verdict.
            compiled = steps.compile(MODULE, solution.text)
            shutil.rmtree(entry, ignore_errors=True)
            return compiled

    def _key(self, header: str, imports: Path) -> str:
        """A snapshot points into the very files that it was made from, so a rebuilt one must miss it."""
        installed = [self._installation.toolchain.root / "bin/lean", self._installation.library]
        stats = [(path.name, path.stat()) for path in filter(None, installed)]
        stats += [(entry.name, entry.stat()) for root in imports.iterdir() for entry in os.scandir(root)]
        files = sorted((name, stat.st_ino, stat.st_mtime_ns) for name, stat in stats)
        return hashlib.sha256(repr((header, LEAN_OPTIONS, files)).encode()).hexdigest()

    def _note(self, entry: Path, header: str, imports: Path) -> None:
        if len(self._sightings) >= MAX_HEADERS_COUNTED:
            self._sightings.clear()
        self._sightings[entry.name] += 1
        is_busy = self._maker is not None and self._maker.is_alive()
        if self._sightings[entry.name] < SIGHTINGS or is_busy or not self._limits.snapshot_bytes:
            return
        shutil.rmtree(self._work, ignore_errors=True)
        shutil.copytree(imports, self._work / "imports", copy_function=os.link)
        self._maker = threading.Thread(target=self._make_aside, args=(entry, header), daemon=True)
        self._maker.start()

    def _make_aside(self, entry: Path, header: str) -> None:
        os.nice(10)  # on Linux, this thread and its children alone
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            with (self._folder / "lock").open("w") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                # Should this fail, the header has to recur for a long while before the next try.
                self._sightings[entry.name] = -100 * SIGHTINGS
                if not entry.exists():
                    self._make(entry, header)
                del self._sightings[entry.name]
        except BlockingIOError:
            pass  # another worker of this host is making one
        except (OSError, LimitExceeded, Rejection, ServiceFault) as fault:
            if not self._closing.is_set():
                logger.warning("Could not save a snapshot of a header, which will go on starting cold: %r", fault)
        finally:
            shutil.rmtree(self._work, ignore_errors=True)

    def _make(self, entry: Path, header: str) -> None:
        steps = Steps(self._installation, self._limits, self._work)
        files = steps.save_header(MODULE, header, SNAPSHOT, self._closing.is_set)
        if files.keys() != set(FILES):
            raise ServiceFault("Lean wrote no snapshot")
        self._make_room(sum(map(len, files.values())))
        finished = self._work / "finished"
        finished.mkdir()
        for name in FILES:
            with (finished / name).open("wb") as file:
                file.write(files[name])
                file.flush()
                os.fsync(file.fileno())
        finished.rename(entry)

    def _make_room(self, needed: int) -> None:
        room = self._limits.snapshot_bytes - needed
        if room < 0:
            raise ServiceFault(f"its {needed} bytes exceed the budget for all snapshots")
        for entry in sorted(self._folder.glob("*/"), key=os.path.getmtime, reverse=True):
            room -= sum(file.stat().st_size for file in entry.iterdir())
            if room < 0:
                shutil.rmtree(entry, ignore_errors=True)
