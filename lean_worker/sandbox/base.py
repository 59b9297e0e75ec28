"""What a runner provides, and the bounded exchange of bytes with a sandboxed program."""

import os
import select
import signal
import subprocess
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Protocol, Self

from lean_worker import interruption
from lean_worker.errors import ServiceFault
from lean_worker.limits import Limits

SCRATCH = "/tmp"  # noqa: S108 - the sandbox's own tmpfs
WATCH_SECONDS = 0.05

Resource = Literal["time", "memory", "tasks", "messages", "result"]


class LimitExceeded(Exception):
    def __init__(self, resource: Resource) -> None:
        super().__init__(resource)
        self.resource: Resource = resource


@dataclass(frozen=True)
class Command:
    argv: Sequence[str]
    mounts: Mapping[str, Path]
    """Read-only, by their path inside. Nothing else of the host is there."""
    env: Mapping[str, str]
    limits: Limits


class Sandbox(ABC):
    """A running program. Standard output is its result and standard error its messages."""

    def __init__(self, process: subprocess.Popen[bytes], limits: Limits) -> None:
        assert process.stdin
        assert process.stdout
        assert process.stderr
        self.process = process
        self.result = bytearray()
        self.messages = bytearray()
        self._input, self._output = process.stdin.fileno(), process.stdout.fileno()
        self._unsent = bytearray()
        self._outputs: dict[int, tuple[bytearray, int, Resource]] = {
            self._output: (self.result, limits.result_bytes, "result"),
            process.stderr.fileno(): (self.messages, limits.message_bytes, "messages"),
        }
        os.set_blocking(self._input, False)

    @abstractmethod
    def exhausted(self) -> Resource | None:
        """Memory or tasks, if the program has run out of either."""

    @abstractmethod
    def exit_status(self) -> int | None:
        """After the end: the program's status, or None if the sandbox itself failed."""

    @abstractmethod
    def stop(self) -> None:
        """Have every process of the sandbox killed, without waiting for that."""

    @abstractmethod
    def close(self) -> None:
        """Returns once every process of the sandbox is gone."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def send(self, data: bytes) -> None:
        """What the pipe does not take at once is written during the next `exchange`."""
        self._unsent += data
        self._write()

    def has_output(self) -> bool:
        """Whether the program has printed a result or ended. It reads nothing."""
        return bool(self.result or select.select([self._output], [], [], 0)[0])

    def exchange(self, seconds: float, until: Callable[[], bool] = lambda: False) -> bool:
        """Write what is unsent and collect output. True once `until` holds; False if the program ends first."""
        deadline = time.monotonic() + seconds
        next_watch = time.monotonic() + WATCH_SECONDS
        while not until():
            if interruption.is_requested():
                self.close()
                raise interruption.Interrupted
            now = time.monotonic()
            if not self._outputs or now >= next_watch:
                next_watch = now + WATCH_SECONDS
                if resource := self.exhausted():
                    raise LimitExceeded(resource)
            if not self._outputs:
                return False
            if now >= deadline:
                raise LimitExceeded("time")
            inputs = [self._input] if self._unsent else []
            readable, writable, _ = select.select(self._outputs, inputs, [], WATCH_SECONDS)
            for pipe in readable:
                self._collect(pipe)
            if writable:
                self._write()
        return True

    def _write(self) -> None:
        try:
            del self._unsent[: os.write(self._input, self._unsent)]
        except BlockingIOError:
            pass
        except BrokenPipeError:
            self._unsent.clear()

    def _collect(self, pipe: int) -> None:
        collected, limit, resource = self._outputs[pipe]
        chunk = os.read(pipe, 1 << 20)
        if not chunk:
            del self._outputs[pipe]
        collected.extend(chunk)
        if len(collected) > limit:
            raise LimitExceeded(resource)

    def finish(self, seconds: float) -> int:
        """Run to the end and give the exit status. Being killed from outside is not the program's doing."""
        self.exchange(seconds)
        status = self.exit_status()
        if status is None or status - 128 in (signal.SIGKILL, signal.SIGTERM):
            raise ServiceFault(f"the sandbox failed or was killed: {self.messages[-500:].decode(errors='replace')}")
        return status


class Runner(Protocol):
    def start(self, command: Command) -> Sandbox:
        """The sandbox dies with this process, and under bubblewrap already with the thread that starts it."""
