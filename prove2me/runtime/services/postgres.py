"""The embedded PostgreSQL. It trusts whoever reaches its socket, which lies in a folder that only we can enter."""

import os
import shutil
import signal
from pathlib import Path

import psutil
import psycopg
from django.conf import settings

from prove2me.errors import StartupError
from prove2me.runtime import programs
from prove2me.runtime.supervisor import Program

USER = "prove2me"
MAX_BUFFER_BYTES = 2 << 30


def program(lock: int) -> Program:
    """Prepare the cluster. `lock` is the keeper's, which proves that no earlier server is left."""
    cluster = settings.DATA_DIR / "postgres"
    if not cluster.exists():
        _create(cluster, lock)
    # After `kill -9` these may name an id that another process now has, and PostgreSQL would refuse to start.
    (cluster / "postmaster.pid").unlink(missing_ok=True)
    (settings.SOCKET_DIR / ".s.PGSQL.5432.lock").unlink(missing_ok=True)
    return _program(lock, "postgres", "-D", cluster, "-k", settings.SOCKET_DIR, "-h", "", "-p", "5432", *_tuning())


def answers() -> bool:
    try:
        psycopg.connect(host=str(settings.SOCKET_DIR), port=5432, user=USER, dbname="postgres").close()
    except psycopg.OperationalError:
        return False
    return True


def _tuning() -> list[str]:
    """Its defaults suit a small machine with a spinning disk. Buffers take memory only once they are used."""
    buffers = min(psutil.virtual_memory().total // 8, MAX_BUFFER_BYTES)
    connections = 100 + settings.WEB_PROCESSES * settings.WEB_THREADS
    return [
        f"--shared_buffers={buffers >> 20}MB",
        f"--max_connections={connections}",
        "--random_page_cost=1.1",
        "--jit=off",
    ]


def _create(cluster: Path, lock: int) -> None:
    unfinished = cluster.with_suffix(".new")
    shutil.rmtree(unfinished, ignore_errors=True)
    # Under the plain C locale, pg_trgm would ignore Greek letters.
    initdb = _program(lock, "initdb", "-D", unfinished, "-U", USER, "-A", "trust", "-E", "UTF8", "--locale=C.UTF-8")
    if initdb.start().wait() != 0:
        raise StartupError("initdb failed.")
    unfinished.rename(cluster)


def _program(lock: int, name: str, *arguments: str | Path) -> Program:
    return Program(
        name,
        [programs.services_bin() / name, *arguments],
        env={"PATH": os.defpath, "LC_ALL": "C.UTF-8"},
        pass_fds=[lock],
        stop_signal=signal.SIGINT,  # its "fast" shutdown; SIGTERM would wait for every client
        orphan_signal=signal.SIGINT,
        refuses_root=True,
    )
