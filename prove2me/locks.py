"""File locks. The kernel frees them when their holders die, so none is ever stale. Closing the file unlocks it."""

import fcntl
from pathlib import Path
from typing import TextIO


def acquire(path: Path, *, shared: bool = False) -> TextIO:
    file = path.open("a+")
    fcntl.flock(file, fcntl.LOCK_SH if shared else fcntl.LOCK_EX)
    return file


def turn_at(path: Path) -> TextIO:
    """Makes the processes that write this file or folder take turns. Creates the folder that it goes into."""
    path.parent.mkdir(parents=True, exist_ok=True)
    return acquire(path.with_name(f"{path.name}.lock"))


def try_acquire(path: Path, *, shared: bool = False) -> TextIO | None:
    file = path.open("a+")
    try:
        fcntl.flock(file, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
    except BlockingIOError:
        file.close()
        return None
    return file
