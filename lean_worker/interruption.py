"""Lets another thread stop the sandboxes of a job that is no longer wanted."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_request: ContextVar[threading.Event | None] = ContextVar("interruption", default=None)


class Interrupted(Exception):
    """The job was stopped from outside. Neither the file nor the platform is at fault."""


@contextmanager
def interruptible(request: threading.Event | None = None) -> Iterator[threading.Event]:
    """Once the event is set, a sandbox that this block waits for is closed, and `Interrupted` is raised."""
    request = request or threading.Event()
    token = _request.set(request)
    try:
        yield request
    finally:
        _request.reset(token)


def is_requested() -> bool:
    request = _request.get()
    return request is not None and request.is_set()
