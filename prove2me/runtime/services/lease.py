"""A command's use of the embedded services. Any number of commands may hold one at a time, in any order."""

import os
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TextIO

from django.conf import settings
from django.db import connections

from prove2me import home, locks
from prove2me.errors import StartupError
from prove2me.runtime import findings, namespaces, programs
from prove2me.runtime.services import keeper, postgres, redis
from prove2me.runtime.supervisor import IMPORT_ROOT, python_module

START_SECONDS = 120


class Lease:
    def __init__(self) -> None:
        self.needed = settings.EMBEDDED_POSTGRES or settings.EMBEDDED_REDIS
        self.log = settings.DATA_DIR / "services.log"
        self.started: subprocess.Popen[bytes] | None = None

    def tend(self) -> None:
        """Start a keeper, if one is needed and none runs."""
        if self.started:
            self.started.poll()  # reaps one that has died
        if self.needed and (lock := locks.try_acquire(keeper.keeper_lock())):
            with lock, self.log.open("a") as log:
                # Here rather than in the keeper, so that the operator sees the progress and any refusal.
                programs.services_bin()
                if settings.EMBEDDED_POSTGRES and os.geteuid() == 0:
                    findings.require(namespaces.check())
                self.started = subprocess.Popen(
                    python_module(keeper.__name__, str(lock.fileno())),
                    cwd=IMPORT_ROOT,
                    env=os.environ
                    | {"DJANGO_SETTINGS_MODULE": "prove2me.settings", "PROVE2ME_HOME": str(settings.DATA_DIR)},
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    pass_fds=[lock.fileno()],
                    start_new_session=True,
                )

    def wait_until_ready(self) -> None:
        self.tend()
        deadline = time.monotonic() + START_SECONDS
        while not _answering():
            if time.monotonic() > deadline or (self.started and self.started.poll() is not None):
                raise StartupError(f"The embedded PostgreSQL or Redis did not start: the reason is in {self.log}.")
            time.sleep(0.05)
            self.tend()

    def release(self, share: TextIO) -> None:
        """Give up our share. The last user waits here until the services have stopped."""
        with _turnstile():
            share.close()
            if unused := locks.try_acquire(keeper.users_lock()):
                unused.close()
                locks.acquire(keeper.keeper_lock()).close()
            else:
                # Held by other users, and then this returns at once, or by the keeper while it stops.
                locks.acquire(keeper.users_lock(), shared=True).close()
            if self.started:
                with suppress(subprocess.TimeoutExpired):
                    self.started.wait(0.5)


@contextmanager
def embedded_services() -> Iterator[Lease]:
    """Have PostgreSQL and Redis running for the length of the block, unless DATABASE_URL and REDIS_URL name others."""
    home.private_folder(settings.SOCKET_DIR)
    lease = Lease()
    with _turnstile():
        share = locks.acquire(keeper.users_lock(), shared=True)
    try:
        lease.wait_until_ready()
        yield lease
    finally:
        connections.close_all()
        lease.release(share)


def _turnstile() -> TextIO:
    """Keeps newcomers out while the last user waits for the keeper to end, which it would otherwise not do."""
    return locks.acquire(settings.DATA_DIR / "turnstile.lock")


def _answering() -> bool:
    return (not settings.EMBEDDED_POSTGRES or postgres.answers()) and (not settings.EMBEDDED_REDIS or redis.answers())
