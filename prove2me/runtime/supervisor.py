"""Keeps child processes running, and lets none outlive this process."""

import contextlib
import logging
import os
import signal
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from prove2me.runtime import linux

logger = logging.getLogger(__name__)

FIRST_DELAY = 0.5
LONGEST_DELAY = 30.0
# Children start here, so that `python -m` finds this copy of the project and nothing from the operator's folder.
IMPORT_ROOT = Path(__file__).resolve().parents[2]


def python_module(name: str, *arguments: str) -> list[str]:
    return [sys.executable, "-m", name, *arguments]


@dataclass(frozen=True)
class Program:
    name: str
    command: Sequence[str | Path]
    env: Mapping[str, str] | None = None
    pass_fds: Sequence[int] = ()
    stop_signal: signal.Signals = signal.SIGTERM
    orphan_signal: signal.Signals = signal.SIGKILL
    refuses_root: bool = False
    repeat_seconds: float | None = None
    """For a program that is meant to end: how long after that it runs again."""

    def start(self) -> subprocess.Popen[bytes]:
        """Call it from the main thread: the kernel sends `orphan_signal` when the starting thread ends."""
        parent = os.getpid()

        def prepare() -> None:
            if self.refuses_root:
                linux.leave_root()
            linux.end_with_parent(parent, self.orphan_signal)

        # A session of its own keeps the terminal's Ctrl-C away, so that we choose the order of stopping.
        return subprocess.Popen(
            self.command,
            cwd=IMPORT_ROOT,
            env=self.env,
            stdin=subprocess.DEVNULL,
            pass_fds=self.pass_fds,
            start_new_session=True,
            preexec_fn=prepare,
        )


class Child:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.delay = FIRST_DELAY
        self.restart_at: float | None = None
        self._start()

    def _start(self) -> None:
        self.process = self.program.start()
        self.started_at = time.monotonic()
        self.restart_at = None

    def tend(self) -> None:
        now = time.monotonic()
        if self.restart_at is not None:
            if now >= self.restart_at:
                self._start()
        elif (status := self.process.poll()) is not None:
            self.kill()
            if self.program.repeat_seconds is not None:
                self.restart_at = now + self.program.repeat_seconds
                return
            if now - self.started_at > LONGEST_DELAY:
                self.delay = FIRST_DELAY
            logger.warning("%s ended with status %d; restarting it in %g s", self.program.name, status, self.delay)
            self.restart_at = now + self.delay
            self.delay = min(2 * self.delay, LONGEST_DELAY)

    def kill(self) -> None:
        """End the process and whatever is left in its group."""
        if self.restart_at is None:  # otherwise that is done, and the id may have been reused
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()


class Supervisor:
    """Leaving the `with` block asks every child to stop, and kills those that are still there after `grace` seconds."""

    def __init__(self, grace: float) -> None:
        self.grace = grace
        self.children: dict[str, Child] = {}

    def add(self, program: Program) -> None:
        """Start `program`, unless one of that name is already looked after."""
        if program.name not in self.children:
            self.children[program.name] = Child(program)

    def tend(self) -> None:
        """Restart children that have died, each later than the time before. Call it often."""
        for child in self.children.values():
            child.tend()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        for child in self.children.values():
            child.process.send_signal(child.program.stop_signal)
        deadline = time.monotonic() + self.grace
        for child in self.children.values():
            with contextlib.suppress(subprocess.TimeoutExpired):
                child.process.wait(deadline - time.monotonic())
            child.kill()
