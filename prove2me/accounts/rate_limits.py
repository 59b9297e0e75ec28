"""Counts attempts in Redis. The limits are settings.RATE_LIMITS."""

import hashlib
from contextlib import suppress

from django.conf import settings
from redis import RedisError

from prove2me import redis
from prove2me.errors import TooMany, Unavailable


def spend(**subjects: str) -> None:
    """Count one attempt against each named limit, for its subject, and refuse at the first that is used up."""
    for name, subject in subjects.items():
        used, seconds_left = _add(name, subject, 1)
        if used > _limit(name)[0]:
            wait = max(seconds_left, 1)
            raise TooMany("rate_limited", f"Too many attempts: try again in {wait} seconds.", retry_after=wait)


def throttle(**subjects: str) -> None:
    """`spend`, for limits that guard only against load: these must not stop the server while Redis is away."""
    with suppress(Unavailable):
        spend(**subjects)


def refund(**subjects: str) -> None:
    for name, subject in subjects.items():
        _add(name, subject, -1)


def _limit(name: str) -> tuple[int, int]:
    attempts, seconds = settings.RATE_LIMITS[name].split("/")
    return int(attempts), int(seconds)


def _add(name: str, subject: str, amount: int) -> tuple[int, int]:
    key = f"prove2me:rate:{name}:{hashlib.sha256(subject.lower().encode()).hexdigest()}"
    batch = redis.client().pipeline()
    batch.set(key, 0, ex=_limit(name)[1], nx=True)
    batch.incrby(key, amount)
    batch.ttl(key)
    try:
        _, used, seconds_left = batch.execute()
    except RedisError as error:
        # Without the count, passwords and codes could be guessed freely.
        raise Unavailable("unavailable", "The server cannot reach its Redis: try again in a minute.") from error
    return used, seconds_left
