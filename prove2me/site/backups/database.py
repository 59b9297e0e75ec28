"""The database's part of a backup, through PostgreSQL's own programs."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO

from django.db import connection
from psycopg.conninfo import make_conninfo

from prove2me.database import sql
from prove2me.errors import StartupError
from prove2me.runtime import programs

# What workers rebuild, what is gone after an hour, and what would let a reader of the file into the running server.
EMPTIED_TABLES = (
    "theorems_check",
    "theorems_compiledmodule",
    "projects_build",
    "projects_pull",
    "projects_reading",
    "theorems_libraryindex",
    "theorems_worker",
    "django_session",
)
# Every dump sets it, and a server before PostgreSQL 17 does not know it.
NEWER_SETTING = b"SET transaction_timeout = 0;\n"


def is_empty() -> bool:
    return not connection.introspection.table_names(include_views=True)


def dump(destination: IO[bytes]) -> None:
    """One snapshot, which blocks neither readers nor writers."""
    emptied = [f"--exclude-table-data={table}" for table in EMPTIED_TABLES]
    with _running("pg_dump", "--format=custom", *emptied, _dbname(), stdout=subprocess.PIPE) as pg_dump:
        assert pg_dump.stdout
        shutil.copyfileobj(pg_dump.stdout, destination)


def load(dump_path: str) -> None:
    """All or nothing: the script's last statement is its only COMMIT."""
    script = ["--single-transaction", "--no-owner", "--no-privileges", "--no-comments", "--file=-", dump_path]
    with _running("psql", "--no-psqlrc", "--set=ON_ERROR_STOP=1", _dbname(), stdin=subprocess.PIPE) as psql:
        assert psql.stdin
        # If psql ends early, its own status says why.
        with suppress(BrokenPipeError), psql.stdin, _running("pg_restore", *script, stdout=subprocess.PIPE) as source:
            assert source.stdout
            for line in source.stdout:
                if line == NEWER_SETTING:
                    break
                psql.stdin.write(line)
            shutil.copyfileobj(source.stdout, psql.stdin)


def analyse() -> None:
    """A dump holds no statistics, without which the first queries would be planned badly."""
    sql.run("ANALYZE")


def _dbname() -> str:
    parameters = connection.get_connection_params()
    plain = {name: value for name, value in parameters.items() if type(value) in (str, int) and name != "password"}
    return f"--dbname={make_conninfo(**plain)}"


@contextmanager
def _running(
    name: str, *arguments: str, stdin: int = subprocess.DEVNULL, stdout: int = subprocess.DEVNULL
) -> Iterator[subprocess.Popen[bytes]]:
    # Other users can read a command line, but not an environment.
    password = connection.settings_dict["PASSWORD"]
    env = os.environ | ({"PGPASSWORD": password} if password else {})
    connection.ensure_connection()
    server_major = connection.connection.info.server_version // 10_000
    command = [str(programs.postgres_clients(server_major) / name), *arguments]
    with tempfile.TemporaryFile() as errors:
        with subprocess.Popen(command, stdin=stdin, stdout=stdout, stderr=errors, env=env) as process:
            yield process
        if process.returncode:
            errors.seek(0)
            raise StartupError(f"{name} failed: {errors.read().decode(errors='replace').strip()}")
