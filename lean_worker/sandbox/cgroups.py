"""Where a process may make cgroups, and the one that holds a sandbox to its memory and task limits."""

import contextlib
import os
import re
import uuid
from dataclasses import dataclass
from pathlib import Path

import psutil

from lean_worker.limits import Limits
from lean_worker.sandbox.base import Resource

ROOT = Path("/sys/fs/cgroup")
CONTROLLERS = ("memory", "pids")


def _groups_of(pid: int) -> dict[str, Path]:
    """By controller. Version 2 has one group, under the empty name."""
    lines = (line.split(":", 2) for line in Path(f"/proc/{pid}/cgroup").read_text().splitlines())
    return {controllers: Path(path.lstrip("/")) for _, controllers, path in lines}


def take_delegation() -> None:
    """Call it before starting any child. It readies a cgroup that is this process's alone, as `Delegate=yes` gives.

    In version 2, a group that holds processes cannot limit its subgroups. So this process moves one level down.
    """
    groups = _groups_of(os.getpid())
    if "memory" in groups or "" not in groups:
        return
    own = ROOT / groups[""]
    # Without a delegation this user may not write there, and `CgroupParents.obstacle` then says so.
    with contextlib.suppress(OSError):
        if (own / "cgroup.procs").read_text().split() == [str(os.getpid())]:
            (own / "server").mkdir(exist_ok=True)
            _set(own / "server/cgroup.procs", os.getpid())
            _set(own / "cgroup.subtree_control", " ".join(f"+{name}" for name in CONTROLLERS))


@dataclass(frozen=True)
class CgroupParents:
    """Where sandboxes' groups are made. On version 2 both are one folder."""

    memory: Path
    pids: Path

    @classmethod
    def of(cls, pid: int) -> "CgroupParents":
        own = _groups_of(pid)
        if "memory" in own and "pids" in own:
            return cls(ROOT / "memory" / own["memory"], ROOT / "pids" / own["pids"])
        parent = ROOT / own.get("", Path()).parent
        return cls(parent, parent)

    def obstacle(self) -> str | None:
        """Why this user cannot limit a sandbox there, if so."""
        for folder in (self.memory, self.pids):
            if not (os.access(folder, os.W_OK) and os.access(folder / "cgroup.procs", os.W_OK)):
                return f"this user may not make cgroups in {folder}"
        if self.memory == self.pids:
            enabled = (self.memory / "cgroup.subtree_control").read_text().split()
            if missing := [name for name in CONTROLLERS if name not in enabled]:
                return f"{self.memory} does not hand out the controller for {' or '.join(missing)}"
        return None

    def remove_abandoned(self) -> None:
        for group in {*self.memory.glob("prove2me-*-*"), *self.pids.glob("prove2me-*-*")}:
            if not psutil.pid_exists(int(group.name.split("-")[1])):
                with contextlib.suppress(OSError):
                    group.rmdir()


class Cgroup:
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


def _set(control: Path, value: int | str) -> None:
    # "r+" never creates the file, so a folder that is no cgroup cannot pass for one.
    with control.open("r+") as file:
        file.write(str(value))
