"""The default runner: namespaces through bubblewrap, with no daemon and no privilege."""

import contextlib
import json
import logging
import os
import resource
import select
import signal
import subprocess
import time
from pathlib import Path
from typing import IO

from lean_worker.errors import ServiceFault
from lean_worker.sandbox import system_calls
from lean_worker.sandbox.base import SCRATCH, Command, Resource, Sandbox
from lean_worker.sandbox.cgroups import Cgroup, CgroupParents
from lean_worker.sandbox.meters import Meter, Watch

logger = logging.getLogger(__name__)

ISOLATION = (
    *("--unshare-all", "--unshare-user", "--disable-userns", "--die-with-parent", "--new-session"),
    *("--cap-drop", "ALL", "--uid", "65534", "--gid", "65534", "--hostname", "sandbox"),
)


class Bubblewrap:
    def __init__(self, program: Path, *, use_cgroups: bool = True) -> None:
        self._program = program
        self._cgroups = CgroupParents.of(os.getpid()) if use_cgroups else None
        if self._cgroups and (obstacle := self._cgroups.obstacle()):
            logger.warning("Sandboxes get no cgroup, so their memory is only watched: %s", obstacle)
            self._cgroups = None
        if self._cgroups:
            self._cgroups.remove_abandoned()

    def start(self, command: Command) -> Sandbox:
        return _BubblewrapSandbox(self._program, command, self._cgroups)


def _arguments(command: Command) -> list[str]:
    arguments = [*ISOLATION, "--proc", "/proc", "--dev", "/dev"]
    # It reads the same, but cannot be mapped as shared memory.
    arguments += ["--dev-bind", "/dev/full", "/dev/zero"]
    arguments += ["--size", str(command.limits.scratch_bytes), "--tmpfs", SCRATCH, "--chdir", SCRATCH]
    for inside, outside in command.mounts.items():
        arguments += ["--ro-bind", str(outside), inside]
    for name, value in command.env.items():
        arguments += ["--setenv", name, value]
    return [*arguments, "--remount-ro", "/proc", "--remount-ro", "/dev", "--remount-ro", "/"]


def _file_with(content: bytes) -> IO[bytes]:
    file = os.fdopen(os.memfd_create("bubblewrap"), "w+b")
    file.write(content)
    file.seek(0)
    return file


def _pass_on_priority(init_pid: int) -> None:
    """Where Linux shares the processor between sessions first, a sandbox's `nice` counts only as its session's."""
    if (nice := os.nice(0)) > 0:
        with contextlib.suppress(OSError):  # the sandbox has ended, or this kernel does not schedule so
            deadline = time.monotonic() + 1
            while os.getsid(init_pid) != init_pid and time.monotonic() < deadline:
                time.sleep(0.005)
            Path(f"/proc/{init_pid}/autogroup").write_text(str(nice))


class _BubblewrapSandbox(Sandbox):
    def __init__(self, program: Path, command: Command, cgroups: CgroupParents | None) -> None:
        status_read, status_write = os.pipe()
        gate_read, gate_write = os.pipe()
        # bwrap is PID 1 inside, where its environment and command line can be read. So it gets an
        # empty environment, and the host's paths through a file.
        words = b"".join(os.fsencode(each) + b"\0" for each in _arguments(command))
        with _file_with(words) as arguments, _file_with(system_calls.compiled()) as allowed:
            files = ["--args", str(arguments.fileno()), "--seccomp", str(allowed.fileno())]
            files += ["--json-status-fd", str(status_write)]
            try:
                process = subprocess.Popen(
                    ["bwrap", *files, "--block-fd", str(gate_read), "--", *command.argv],  # noqa: S607
                    executable=program,
                    env={},
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.PIPE,
                    pass_fds=(arguments.fileno(), allowed.fileno(), status_write, gate_read),
                    start_new_session=True,
                )
            finally:
                os.close(status_write)
                os.close(gate_read)
        super().__init__(process, command.limits)
        self._init: int | None = None
        self._cleanup = contextlib.ExitStack()
        self._cleanup.enter_context(process)
        self._cleanup.callback(process.kill)
        self._status = self._cleanup.enter_context(os.fdopen(status_read, "rb"))
        try:
            init_pid = self._confine(command, cgroups)
        except (OSError, ValueError) as fault:
            process.kill()
            reason = process.communicate()[1].decode(errors="replace").strip() or fault
            self.close()
            raise ServiceFault(f"bubblewrap did not start: {reason}") from fault
        finally:
            os.close(gate_write)  # lets the program start
        _pass_on_priority(init_pid)

    def _confine(self, command: Command, cgroups: CgroupParents | None) -> int:
        init_pid: int = json.loads(self._status.readline())["child-pid"]
        self._init = os.pidfd_open(init_pid)
        self._meter: Meter = Watch(init_pid, command.limits)
        self._cleanup.callback(self._end_namespace, self._init)
        # Counted within the sandbox's user namespace. Root is exempt, and needs the meter.
        resource.prlimit(init_pid, resource.RLIMIT_NPROC, (command.limits.tasks, command.limits.tasks))
        resource.prlimit(init_pid, resource.RLIMIT_CORE, (0, 0))
        if cgroups:
            self._meter = Cgroup(cgroups, init_pid, command.limits)
        return init_pid

    def stop(self) -> None:
        if self._init is not None:
            with contextlib.suppress(ProcessLookupError):
                signal.pidfd_send_signal(self._init, signal.SIGKILL)

    def _end_namespace(self, init: int) -> None:
        self.stop()
        self._init = None
        select.select([init], [], [])  # the first process of a PID namespace is the last to go
        os.close(init)
        self._meter.close()

    def exhausted(self) -> Resource | None:
        return self._meter.exhausted()

    def exit_status(self) -> int | None:
        # bubblewrap reports a status only for a program that it managed to start.
        statuses = [json.loads(line).get("exit-code") for line in self._status]
        return statuses[-1] if statuses else None

    def close(self) -> None:
        self._cleanup.close()
