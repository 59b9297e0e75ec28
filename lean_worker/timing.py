"""How long each step of one job takes."""

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_seconds: ContextVar[defaultdict[str, float] | None] = ContextVar("seconds", default=None)


@contextmanager
def measured() -> Iterator[dict[str, float]]:
    """Gives the seconds by step, which grow as steps inside the block end."""
    seconds: defaultdict[str, float] = defaultdict(float)
    with _seconds_going_to(seconds):
        yield seconds


@contextmanager
def step(name: str) -> Iterator[None]:
    """Also a decorator. A step within another counts for the outer one."""
    seconds, started = _seconds.get(), time.monotonic()
    try:
        with _seconds_going_to(None):
            yield
    finally:
        if seconds is not None:
            seconds[name] += time.monotonic() - started


@contextmanager
def _seconds_going_to(seconds: defaultdict[str, float] | None) -> Iterator[None]:
    token = _seconds.set(seconds)
    try:
        yield
    finally:
        _seconds.reset(token)
