"""The data folder, and what the settings need from it."""

import hashlib
import os
import re
import secrets
import stat
from pathlib import Path

from prove2me import locks
from prove2me.errors import StartupError


def private_folder(path: Path) -> Path:
    """Create `path` if need be, and see to it that only this user can enter it."""
    try:
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise StartupError(f"Cannot create {path} ({error.strerror}): set PROVE2ME_HOME to another folder.") from error
    status = path.lstat()
    if status.st_uid != os.geteuid() or not stat.S_ISDIR(status.st_mode):
        raise StartupError(f"{path} is not a folder of this user's: run as its owner, or set another PROVE2ME_HOME.")
    if status.st_mode & 0o077:
        # A folder with contents may be someone's home, or /tmp: closing that is not our decision.
        if any(path.iterdir()):
            raise StartupError(f"Other users can enter {path}: run `chmod 700` on it, or set another PROVE2ME_HOME.")
        path.chmod(0o700)
    return path


def secret_key(home: Path) -> str:
    path = home / "secret-key"
    with locks.acquire(path) as file:
        if not path.read_text():
            path.chmod(0o600)
            file.write(secrets.token_urlsafe(50))
            file.flush()
        return path.read_text().strip()


def socket_folder(home: Path) -> Path:
    """Where the embedded services listen. A socket's path must be under 108 bytes, and ours go into URLs unquoted."""
    if re.fullmatch(r"[\w./-]{1,80}", str(home), re.ASCII):
        return home / "run"
    # Not $TMPDIR, on which two shells may disagree. `private_folder` checks the owner before any use.
    return Path("/tmp") / f"prove2me-{os.geteuid()}-{hashlib.sha256(bytes(home)).hexdigest()[:16]}"  # noqa: S108
