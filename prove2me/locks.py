"""File locks. The kernel frees them when their holders die, so none is ever stale. Closing the file unlocks it."""

import fcntl
from pathlib import Path
from typing import TextIO


def acquire(path: Path, *, shared: bool = False) -> TextIO:
    file = path.open("a+")
    fcntl.flock(file, fcntl.LOCK_SH if shared else fcntl.LOCK_EX)
    return file


def try_acquire(path: Path, *, shared: bool = False) -> TextIO | None:
    file = path.open("a+")
    try:
        fcntl.flock(file, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
    except BlockingIOError:
        file.close()
        return None
    return file
