"""Whether an `up` runs on this data folder, and where. Locks tell, so a killed one leaves nothing stale."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from django.conf import settings

from prove2me import locks
from prove2me.errors import StartupError


def claim() -> TextIO:
    """The right to be this data folder's `up`, until the file is closed."""
    lock = locks.try_acquire(_lock_file())
    if lock is None:
        raise StartupError(
            f"Prove2Me is already running on {settings.DATA_DIR} ({address() or 'still starting'}): "
            "use that one, stop it first, or set PROVE2ME_HOME to another folder."
        )
    _lock_file().write_text(str(os.getpid()))
    return lock


@contextmanager
def serving_at(url: str) -> Iterator[None]:
    _address_file().write_text(url)
    with locks.acquire(_address_file()):
        yield


def address() -> str | None:
    """Like `http://127.0.0.1:8000`, once the server has answered there."""
    if not _address_file().exists():
        return None
    if unheld := locks.try_acquire(_address_file(), shared=True):
        unheld.close()
        return None
    return _address_file().read_text()


def process_id() -> int | None:
    """Of the `up` that is serving."""
    return int(_lock_file().read_text()) if address() else None


def _lock_file() -> Path:
    return settings.DATA_DIR / "up.lock"


def _address_file() -> Path:
    return settings.DATA_DIR / "address"
