"""Watching real processes."""

import time
from contextlib import suppress
from pathlib import Path

import psutil


def eventually(look, seconds=120):
    """The first true result of `look`. The bound only keeps a broken test from hanging."""
    deadline = time.monotonic() + seconds
    while not (result := look()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return result


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def processes_of(home):
    """The processes that were started for that data folder or work in it, with their descendants."""
    found = set()
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if process.cwd().startswith(str(home)) or process.environ().get("PROVE2ME_HOME") == str(home):
                found |= {process, *process.children(recursive=True)}
    return [process for process in found if is_alive(process)]


def is_compiling(process):
    """Whether it is a Lean that has been given a file, and not one that waits for its job."""
    with suppress(psutil.Error, OSError):
        return process.name() in ("spare", "judge", "lean") and Path(f"/proc/{process.pid}/root/job/source").exists()
    return False


def kill_all(processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()
