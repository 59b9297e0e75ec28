"""Loaded bases, saved on disk. A new process maps one in a fraction of the time that importing takes.

A snapshot is made from the library alone, so it holds nothing of any account.
"""

import fcntl
import hashlib
import logging
import os
import shutil
import threading
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from lean_worker import interruption
from lean_worker.errors import Rejection, ServiceFault
from lean_worker.installation import Installation
from lean_worker.limits import MIB, Limits
from lean_worker.sandbox.base import LimitExceeded
from lean_worker.spares.bases import Base
from lean_worker.step_process import StepProcess

logger = logging.getLogger(__name__)

FILES = ("base", "files")
DIGESTS = "digests"
FREE_BYTES = 2048 * MIB
"""What snapshots leave of the disk, for the database and the jobs."""
RETRY_SECONDS = 3600


class Snapshots:
    def __init__(self, installation: Installation, limits: Limits, folder: Path, work: Path) -> None:
        self._installation = installation
        self._limits = replace(limits, result_bytes=limits.scratch_bytes)
        self._folder = folder
        self._work = work
        # A snapshot points into the very files that it was made from, so other ones must miss it.
        made_from = filter(
            None, [installation.toolchain.root / "bin/lean", installation.programs, installation.library]
        )
        self._made_from = [(path.name, path.stat().st_ino, path.stat().st_mtime_ns) for path in made_from]
        self._verified: dict[Base, object] = {}
        self._failed_at: dict[Base, float] = {}
        self._maker: threading.Thread | None = None
        self._stop = threading.Event()

    def entry(self, base: Base) -> Path:
        return self._folder / hashlib.sha256(repr((self._made_from, base)).encode()).hexdigest()

    def has(self, base: Base) -> bool:
        """A snapshot is read through once, and again whenever it is touched or doubted. A damaged one is deleted."""
        entry = self.entry(base)
        if not entry.exists():
            return False
        try:
            seen = [(stat.st_ino, stat.st_size, stat.st_mtime_ns) for stat in ((entry / name).stat() for name in FILES)]
            if self._verified.get(base) == seen or _digests(entry) == (entry / DIGESTS).read_bytes():
                self._verified[base] = seen
                return True
        except OSError:
            pass
        shutil.rmtree(entry, ignore_errors=True)
        return False

    def doubt(self, base: Base) -> None:
        self._verified.pop(base, None)

    def link(self, base: Base, folder: Path) -> None:
        for name in FILES:
            (folder / name).hardlink_to(self.entry(base) / name)

    @property
    def is_making(self) -> bool:
        return self._maker is not None and self._maker.is_alive()

    def make_one(self, wanted: Sequence[Base], ranking: Sequence[Base]) -> bool:
        """Start to make the first that is missing, in the background. False if there is nothing left to do."""
        now = time.monotonic()
        self._failed_at = {base: at for base, at in list(self._failed_at.items()) if now < at + RETRY_SECONDS}
        missing = [base for base in wanted if base not in self._failed_at and not self.entry(base).exists()]
        if not missing or not self._limits.snapshot_bytes:
            return False
        if not self.is_making:
            self._maker = threading.Thread(target=self._make_aside, args=(missing[0], ranking), daemon=True)
            self._maker.start()
        return True

    def close(self) -> None:
        self._stop.set()
        if self._maker:
            self._maker.join()

    def _make_aside(self, base: Base, ranking: Sequence[Base]) -> None:
        os.nice(10)  # on Linux, this thread and its children alone
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            with (self._folder / "lock").open("w") as lock, interruption.interruptible(self._stop):
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                if not self.entry(base).exists():
                    self._make(base, ranking)
        except (BlockingIOError, interruption.Interrupted):
            pass  # another worker of this host is making one, or this one stops
        except (OSError, LimitExceeded, Rejection, ServiceFault) as fault:
            self._failed_at[base] = time.monotonic()
            logger.warning("Could not save a snapshot of %s, so its jobs start more slowly: %r", base, fault)

    def _make(self, base: Base, ranking: Sequence[Base]) -> None:
        process = StepProcess(self._installation, self._limits, self._work)
        try:
            process.send(["save", *base])
            files = process.finish(self._limits.seconds).files()
            if files.keys() != set(FILES):
                raise ServiceFault("Lean wrote no snapshot")
            self._make_room(base, sum(map(len, files.values())), ranking)
            finished = process.folder / "finished"
            finished.mkdir()
            for name in FILES:
                (finished / name).write_bytes(files[name])
            (finished / DIGESTS).write_bytes(_digests(finished))
            finished.rename(self.entry(base))
        finally:
            process.close()

    def _make_room(self, base: Base, needed: int, ranking: Sequence[Base]) -> None:
        """The least wanted go first, and none that is wanted more than this one."""
        sizes = {entry: sum(file.stat().st_size for file in entry.iterdir()) for entry in self._folder.glob("*/")}
        used = sum(sizes.values())
        room = min(self._limits.snapshot_bytes, used + shutil.disk_usage(self._folder).free - FREE_BYTES)
        ranked = [self.entry(each) for each in ranking]
        if sum(sizes.get(entry, 0) for entry in ranked[: ranking.index(base)]) + needed > room:
            raise ServiceFault(f"there is no room for its {needed // MIB} MiB")
        room -= needed
        for entry in ranked:
            room -= sizes.get(entry, 0)
            if room >= 0:
                sizes.pop(entry, None)
        for entry in sizes:
            shutil.rmtree(entry, ignore_errors=True)


def _digests(entry: Path) -> bytes:
    digests = b""
    for name in FILES:
        with (entry / name).open("rb") as file:
            digests += hashlib.file_digest(file, "sha256").digest()
    return digests
