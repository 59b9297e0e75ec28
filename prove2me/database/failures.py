"""The failures of a query that are no fault of ours, as refusals. Those that pass are 503s that say when to retry."""

import logging
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from django.db import IntegrityError, OperationalError
from psycopg import errors
from redis import RedisError

from prove2me import redis
from prove2me.errors import NotFound, Unavailable

logger = logging.getLogger(__name__)

FULL_DISK_SECONDS = 60
# In Redis, so that every web process knows.
FULL_DISK_KEY = "prove2me:disk_full"


class Busy(Unavailable, OperationalError):
    """A wait for a lock reached its limit, or PostgreSQL broke a deadlock. The transaction is rolled back."""

    def __init__(self) -> None:
        message = "The server is busy with a large change, so nothing was saved: try again in a few seconds."
        super().__init__("busy", message, retry_after=5)


class DiskFull(Unavailable, OperationalError):
    def __init__(self, **extra: Any) -> None:
        message = "The server's disk is full, so nothing can be saved: tell its operator, and try again later."
        super().__init__("disk_full", message, retry_after=FULL_DISK_SECONDS, **extra)


class Gone(NotFound, IntegrityError):
    """A write refers to a row that was deleted after it had been read. The transaction is rolled back."""


def explain(execute: Callable[..., Any], *query: Any) -> Any:
    try:
        return execute(*query)
    except IntegrityError as error:
        if isinstance(error.__cause__, errors.ForeignKeyViolation):
            logger.warning("A write met a deletion, and broke %s", error.__cause__.diag.constraint_name)
            raise Gone from error
        raise
    except OperationalError as error:
        if isinstance(error.__cause__, errors.LockNotAvailable | errors.DeadlockDetected):
            raise Busy from error
        if isinstance(error.__cause__, errors.DiskFull):
            with suppress(RedisError):
                redis.client().set(FULL_DISK_KEY, 1, ex=FULL_DISK_SECONDS)
            raise DiskFull from error
        raise


def disk_was_just_full() -> bool:
    """The only sign that we get of the disk of a database on another host."""
    with suppress(RedisError):
        return bool(redis.client().exists(FULL_DISK_KEY))
    return False
