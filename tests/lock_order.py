"""Every test fails if the product takes its locks out of order, whether or not that happens to deadlock."""

import inspect
import threading

import pytest
from django.db import connection
from django.db.transaction import Atomic

from theorems import locks


class Outermost(threading.local):
    """The product's own transaction. A test may wrap many of them in one that it rolls back."""

    depth = None
    held = ()


@pytest.fixture(autouse=True)
def locks_are_taken_in_order(monkeypatch):
    enter, leave, lock, outermost = Atomic.__enter__, Atomic.__exit__, locks._lock, Outermost()

    def entering(block):
        caller = inspect.currentframe().f_back.f_globals["__name__"]
        if outermost.depth is None and not caller.startswith(("tests.", "django.test.")):
            outermost.depth, outermost.held = len(connection.atomic_blocks), ()
        enter(block)

    def leaving(block, *error):
        if outermost.depth == len(connection.atomic_blocks) - 1:
            outermost.depth = None
        leave(block, *error)

    def locking(scope, key):
        if outermost.depth is not None and (scope, key) not in outermost.held:
            assert all(each < (scope, key) for each in outermost.held), f"{scope!r} is taken after {outermost.held}"
            outermost.held += ((scope, key),)
        lock(scope, key)

    monkeypatch.setattr(Atomic, "__enter__", entering)
    monkeypatch.setattr(Atomic, "__exit__", leaving)
    monkeypatch.setattr(locks, "_lock", locking)
