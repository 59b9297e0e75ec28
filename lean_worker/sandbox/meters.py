"""Holds a sandbox to its memory and task limits: by a cgroup, or where there is none by watching it."""

import contextlib
import os
import re
import shutil
from pathlib import Path
from typing import Protocol

from lean_worker.limits import Limits
from lean_worker.sandbox.base import SCRATCH, Resource


class Meter(Protocol):
    def exhausted(self) -> Resource | None: ...

    def close(self) -> None: ...


class Watch:
    """Sums resident anonymous memory, scratch files and threads. The system call filter allows no other shared memory.

    Address space says nothing: each Lean thread reserves 1 GB.
    """

    def __init__(self, init_pid: int, limits: Limits) -> None:
        # The sandbox's own /proc lists its processes and no others, detached ones included.
        self._proc = Path(f"/proc/{init_pid}/root/proc")
        self._scratch = Path(f"/proc/{init_pid}/root{SCRATCH}")
        self._host_proc = Path("/proc").stat()
        self._limits = limits

    def exhausted(self) -> Resource | None:
        kibibytes = threads = 0
        with contextlib.suppress(OSError):
            if os.path.samestat(self._proc.stat(), self._host_proc):
                return None  # bubblewrap has not changed root yet
            kibibytes = shutil.disk_usage(self._scratch).used // 1024
            for process in self._proc.glob("[0-9]*"):
                with contextlib.suppress(OSError):
                    status = (process / "status").read_bytes()
                    kibibytes += sum(map(int, re.findall(rb"^(?:RssAnon|VmSwap):\s+(\d+)", status, re.MULTILINE)))
                    threads += sum(map(int, re.findall(rb"^Threads:\s+(\d+)", status, re.MULTILINE)))
        if kibibytes * 1024 > self._limits.memory_bytes:
            return "memory"
        return "tasks" if threads >= self._limits.tasks else None

    def close(self) -> None:
        """Nothing was set up."""
