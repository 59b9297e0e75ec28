"""The process that runs the embedded services until their last user has gone, however that user ended.

Users share a lock on `users.lock`. The keeper and its servers hold `keeper.lock`, so when that is free, none is left.
"""

import sys
import time
from pathlib import Path

from django.conf import settings

from prove2me import locks
from prove2me.runtime.services import postgres, redis
from prove2me.runtime.supervisor import Supervisor


def users_lock() -> Path:
    return settings.DATA_DIR / "users.lock"


def keeper_lock() -> Path:
    return settings.DATA_DIR / "keeper.lock"


def keep(lock: int) -> None:
    with Supervisor(grace=60) as supervisor:
        if settings.EMBEDDED_POSTGRES:
            supervisor.add(postgres.program(lock))
        if settings.EMBEDDED_REDIS:
            supervisor.add(redis.program(lock))
        while not (unused := locks.try_acquire(users_lock())):
            supervisor.tend()
            time.sleep(0.1)
    # Held until the servers have stopped, so that a newcomer does not mistake them for running ones.
    unused.close()


if __name__ == "__main__":
    keep(int(sys.argv[1]))
