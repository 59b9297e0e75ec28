"""The runner for Docker and Podman: one container per sandbox, whose first process is lean/Warden.lean."""

import contextlib
import csv
import io
import re
import subprocess
import uuid
from collections.abc import Callable, Sequence
from pathlib import Path

from lean_worker.errors import ServiceFault
from lean_worker.limits import Limits
from lean_worker.sandbox.base import SCRATCH, Command, LimitExceeded, Resource, Sandbox
from lean_worker.sandbox.engine import Engine

LABEL = "prove2me.sandbox"
STARTED = b"warden: started\n"
START_SECONDS = 60
LEAVE_SECONDS = 10

ISOLATION = (
    *("--network=none", "--ipc=none", "--cgroupns=private", "--hostname=sandbox", "--init=false"),
    *("--cap-drop=ALL", "--security-opt=no-new-privileges", "--read-only", "--tmpfs=/dev:ro,dev,mode=755"),
    # Under SELinux a container may read only files that are labelled for it, and the toolchain is not ours to relabel.
    "--security-opt=label=disable",
    # Docker would copy the host's resolvers there.
    "--mount=type=bind,source=/dev/null,target=/etc/resolv.conf,readonly",
    # A log would keep every result on the host's disk.
    *("--log-driver=none", "--pull=never"),
)


class Oci:
    def __init__(self, engine: Engine, warden: Path) -> None:
        self._engine = engine
        self._warden = warden
        # Stopped containers only. One is left when a worker's own container is killed just after creating it.
        engine.attempt("container", "prune", "--force", f"--filter=label={LABEL}", "--filter=until=10m")

    def start(self, command: Command) -> Sandbox:
        # The C library goes into the image: the engine would mount the host's, and we may be in a container.
        system = {path for inside, path in command.mounts.items() if inside == str(path) and path.is_file()}
        mounts = {inside: path for inside, path in command.mounts.items() if path not in system}
        name = f"prove2me-{uuid.uuid4().hex}"
        arguments = ["run", "--rm", "--interactive", f"--name={name}", f"--label={LABEL}", f"--workdir={SCRATCH}"]
        arguments += [*ISOLATION, *self._engine.run_options, *_limits(command.limits)]
        arguments += [_bind(inside, path) for inside, path in (mounts | {"/warden": self._warden}).items()]
        arguments += [f"--env={variable}={value}" for variable, value in command.env.items()]
        arguments += [self._engine.image_of(frozenset(system)), "/warden", ",".join(command.env), *command.argv]
        return _Container(self._engine, name, arguments, command.limits)


def _limits(limits: Limits) -> list[str]:
    return [
        *(f"--memory={limits.memory_bytes}", f"--memory-swap={limits.memory_bytes}", f"--pids-limit={limits.tasks}"),
        f"--tmpfs={SCRATCH}:size={limits.scratch_bytes},mode=1777",
    ]


def _bind(inside: str, outside: Path) -> str:
    """Both engines read the option as a line of CSV."""
    line = io.StringIO()
    csv.writer(line).writerow(["type=bind", f"source={outside}", f"target={inside}", "readonly"])
    return f"--mount={line.getvalue().rstrip()}"


class _Container(Sandbox):
    """`process` is the engine's client. It outlives a killed worker just long enough to remove the container."""

    def __init__(self, engine: Engine, name: str, arguments: Sequence[str], limits: Limits) -> None:
        pipe = subprocess.PIPE
        command = [*engine.command, *arguments]
        # When a container runs out of memory, Podman's older monitors leave a file `oom` in the client's folder.
        client = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=pipe, cwd=engine.folder, start_new_session=True
        )
        super().__init__(client, limits)
        self._engine = engine
        self._name = name
        self._outcome: str | None = None
        self._is_closed = False
        with contextlib.suppress(LimitExceeded):
            super().exchange(START_SECONDS, until=lambda: STARTED in self.messages)
        from_engine, has_started, self.messages[:] = self.messages.partition(STARTED)
        if not has_started:
            self.close()
            raise ServiceFault(f"the container did not start: {from_engine.decode(errors='replace').strip()}")

    def send(self, data: bytes) -> None:
        super().send(b"%d\n%b" % (len(data), data))

    def stop(self) -> None:
        if not self._is_closed:
            super().send(b"stop\n")  # the warden ends at a line that is no size

    def exchange(self, seconds: float, until: Callable[[], bool] = lambda: False) -> bool:
        if super().exchange(seconds, until):
            return True
        self._take_report()
        if resource := self.exhausted():
            raise LimitExceeded(resource)
        return False

    def _take_report(self) -> None:
        """The client's own status cannot tell a failed engine from a program that chose to exit with 125."""
        report = re.match(rb"(?s).*(\nwarden: (memory|tasks|\d{1,3})\n)", self.messages)
        if report and self._outcome is None and self.process.wait() == 0:
            self._outcome = report[2].decode()
            del self.messages[report.start(1) :]

    def exhausted(self) -> Resource | None:
        return "memory" if self._outcome == "memory" else "tasks" if self._outcome == "tasks" else None

    def exit_status(self) -> int | None:
        return int(self._outcome) if self._outcome and self._outcome.isdecimal() else None

    def close(self) -> None:
        if self._is_closed:
            return
        self._is_closed = True
        with self.process:
            with contextlib.suppress(subprocess.TimeoutExpired):
                self.process.communicate(timeout=LEAVE_SECONDS)  # closes the warden's input
            if self.process.returncode != 0:
                self._engine.attempt("kill", self._name)
                self._engine.attempt("rm", "--force", self._name)
                self._engine.forget_images()
                self.process.kill()
