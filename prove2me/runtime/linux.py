"""Two system calls that Python 3.11 lacks. Both are for a child process, between fork and exec."""

import ctypes
import os
import signal
from pathlib import Path

PR_SET_PDEATHSIG = 1
CLONE_NEWUSER = 0x10000000
NOBODY = 65534

_libc = ctypes.CDLL(None, use_errno=True)
# Looked up now: after a fork, the dynamic loader's lock may be held by a thread that no longer exists.
_prctl, _unshare = _libc.prctl, _libc.unshare


def end_with_parent(parent: int, how: signal.Signals) -> None:
    """Have the kernel send this process `how` when `parent` dies, even by `kill -9`."""
    _check(_prctl(PR_SET_PDEATHSIG, ctypes.c_ulong(how)))
    if os.getppid() != parent:
        os._exit(1)


def leave_root() -> None:
    """If this process is root, make it `nobody` in a user namespace in which root's files are its own."""
    if os.geteuid() != 0:
        return
    group = os.getegid()
    _check(_unshare(CLONE_NEWUSER))
    Path("/proc/self/setgroups").write_bytes(b"deny")
    Path("/proc/self/uid_map").write_bytes(b"%d 0 1" % NOBODY)
    Path("/proc/self/gid_map").write_bytes(b"%d %d 1" % (NOBODY, group))


def _check(result: int) -> None:
    if result != 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
