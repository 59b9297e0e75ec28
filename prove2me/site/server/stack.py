"""Everything that `up` runs: the services, the web processes, the sweeper and the workers."""

import logging
import os
import signal
import socket
import time
from collections.abc import Callable
from types import FrameType

from django.conf import settings
from django.core.management import call_command
from django.db import DatabaseError, connection

from lean_worker.sandbox import cgroups
from prove2me.commands import connect, migrate
from prove2me.runtime import findings
from prove2me.runtime.services.lease import Lease, embedded_services
from prove2me.runtime.supervisor import Program, Supervisor, python_module
from prove2me.site.server import listening, running, web
from theorems.environments import registry
from theorems.environments.host import sandbox

logger = logging.getLogger(__name__)

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
# A job that is cut off is taken up again after the next start, so there is no need to wait long for one.
GRACE_SECONDS = 4
DEFAULT_WORKERS = 2
ROUND_SECONDS = 2
UPGRADE_SECONDS = 6 * 3600


def run(host: str, port: int, workers: int, on_ready: Callable[[str], None]) -> None:
    """Ends only by an exception: KeyboardInterrupt, for any of the stop signals."""
    _stop_on_signals()
    cgroups.take_delegation()
    # Whatever can be refused is refused before the long download.
    with running.claim(), listening.listen(host, port) as listener:
        findings.require(*sandbox())
        with embedded_services() as lease, Supervisor(GRACE_SECONDS) as supervisor:
            connect()
            migrate()
            if registry.flawed_starter() and not registry.revisions(host):
                # Nothing could judge here without it, so this does not go on in the background.
                call_command("env", "upgrade")
            registry.prepare(host)
            stack = Stack(lease, supervisor, host, listener, workers)
            address = listening.local_address(host, listener)
            stack.tend()
            while not listening.is_healthy(address):
                time.sleep(0.2)
                stack.tend()
            with running.serving_at(f"http://{address}"):
                on_ready(f"http://{address}")
                while True:
                    time.sleep(ROUND_SECONDS)
                    stack.tend()


def run_web(listener: socket.socket) -> None:
    """The web processes alone. It ends as `run` does."""
    _stop_on_signals()
    with Supervisor(GRACE_SECONDS) as supervisor:
        for program in web.programs(listener, os.environ | {"PROVE2ME_HOME": str(settings.DATA_DIR)}):
            supervisor.add(program)
        while True:
            time.sleep(ROUND_SECONDS)
            supervisor.tend()


class Stack:
    def __init__(self, lease: Lease, supervisor: Supervisor, host: str, listener: socket.socket, workers: int) -> None:
        self.lease = lease
        self.supervisor = supervisor
        self.host = host
        self.workers = workers
        self.env = os.environ | {
            "PROVE2ME_HOME": str(settings.DATA_DIR),
            "PROVE2ME_HOST": host,
            "PROVE2ME_PORT": str(listener.getsockname()[1]),
        }
        for program in web.programs(listener, self.env):
            supervisor.add(program)
        self._add_command("sweeper", "sweeper")
        if registry.flawed_starter():
            upgrade = python_module("prove2me", "env", "upgrade")
            supervisor.add(Program("upgrade", upgrade, self.env, repeat_seconds=UPGRADE_SECONDS))

    def tend(self) -> None:
        self.lease.tend()
        self.supervisor.tend()
        try:
            revisions = registry.revisions(self.host)
        except DatabaseError as error:
            logger.warning("Could not look for new environments: %s", error)
            connection.close()
            return
        for revision in revisions:
            for number in range(1, self.workers + 1):
                self._add_command(f"worker {number} of {revision}", "worker", "--env", revision)

    def _add_command(self, name: str, *arguments: str) -> None:
        self.supervisor.add(Program(name, python_module("prove2me", *arguments), self.env))


def _stop_on_signals() -> None:
    for number in STOP_SIGNALS:
        # `nohup` has asked for SIGHUP to be ignored.
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _interrupt)


def _interrupt(number: int, frame: FrameType | None) -> None:
    # A second Ctrl-C must not cut the shutdown short.
    for other in STOP_SIGNALS:
        signal.signal(other, signal.SIG_IGN)
    raise KeyboardInterrupt
