"""Holds a sandbox to its memory and task limits: by a cgroup where one can be had, or else by watching it."""

import contextlib
import os
import re
import uuid
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import psutil

from lean_worker.limits import Limits
from lean_worker.sandbox.base import Resource


class Meter(Protocol):
    def exhausted(self) -> Resource | None: ...

    def close(self) -> None: ...


class Watch:
    """Sums resident anonymous memory and threads. Address space says nothing: each Lean thread reserves 1 GB."""

    def __init__(self, init_pid: int, limits: Limits) -> None:
        # The sandbox's own /proc lists its processes and no others, detached ones included.
        self._proc = Path(f"/proc/{init_pid}/root/proc")
        self._host_proc = Path("/proc").stat()
        self._limits = limits

    def exhausted(self) -> Resource | None:
        kibibytes = threads = 0
        with contextlib.suppress(OSError):
            if os.path.samestat(self._proc.stat(), self._host_proc):
                return None  # bubblewrap has not changed root yet
            for process in self._proc.glob("[0-9]*"):
                with contextlib.suppress(OSError):
                    status = (process / "status").read_bytes()
                    kibibytes += sum(
                        map(int, re.findall(rb"^(?:RssAnon|RssShmem|VmSwap):\s+(\d+)", status, re.MULTILINE))
                    )
                    threads += sum(map(int, re.findall(rb"^Threads:\s+(\d+)", status, re.MULTILINE)))
        if kibibytes * 1024 > self._limits.memory_bytes:
            return "memory"
        return "tasks" if threads >= self._limits.tasks else None

    def close(self) -> None:
        """Nothing was set up."""


@dataclass(frozen=True)
class CgroupParents:
    """Where sandboxes' groups are made. On version 2 both are one folder."""

    memory: Path
    pids: Path

    @classmethod
    def parse(cls, membership: str, root: Path = Path("/sys/fs/cgroup")) -> "CgroupParents":
        own = {}
        for line in membership.splitlines():
            _, controllers, path = line.split(":", 2)
            own[controllers] = Path(path.lstrip("/"))
        if "memory" in own and "pids" in own:
            return cls(root / "memory" / own["memory"], root / "pids" / own["pids"])
        # Version 2 lets no group with processes hand out controllers, so ours is a sibling.
        parent = root / own.get("", Path()).parent
        return cls(parent, parent)

    def remove_abandoned(self) -> None:
        for group in {*self.memory.glob("prove2me-*-*"), *self.pids.glob("prove2me-*-*")}:
            if not psutil.pid_exists(int(group.name.split("-")[1])):
                with contextlib.suppress(OSError):
                    group.rmdir()


class Cgroup:
    """Raises OSError where this user may not make one."""

    def __init__(self, parents: CgroupParents, init_pid: int, limits: Limits) -> None:
        name = f"prove2me-{os.getpid()}-{uuid.uuid4().hex[:8]}"
        self._memory, self._pids = parents.memory / name, parents.pids / name
        if self._memory == self._pids:
            self._memory_events, limit_file, swap = "memory.events", "memory.max", ("memory.swap.max", 0)
        else:
            self._memory_events, limit_file = "memory.oom_control", "memory.limit_in_bytes"
            swap = ("memory.memsw.limit_in_bytes", limits.memory_bytes)
        try:
            for group in {self._memory, self._pids}:
                group.mkdir()
            _set(self._memory / limit_file, limits.memory_bytes)
            with contextlib.suppress(FileNotFoundError):  # a kernel without swap accounting
                _set(self._memory / swap[0], swap[1])
            _set(self._pids / "pids.max", limits.tasks)
            for group in {self._memory, self._pids}:
                _set(group / "cgroup.procs", init_pid)
        except OSError:
            self.close()
            raise

    def exhausted(self) -> Resource | None:
        if re.search(r"^oom_kill [1-9]", (self._memory / self._memory_events).read_text(), re.MULTILINE):
            return "memory"
        return "tasks" if re.search(r"^max [1-9]", (self._pids / "pids.events").read_text(), re.MULTILINE) else None

    def close(self) -> None:
        for group in {self._memory, self._pids}:
            with contextlib.suppress(OSError):
                group.rmdir()


def _set(control: Path, value: int) -> None:
    # "r+" never creates the file, so a folder that is no cgroup cannot pass for one.
    with control.open("r+") as file:
        file.write(str(value))
