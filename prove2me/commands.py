"""What management commands that use the database stand on."""

from contextlib import ExitStack
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, call_command
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor

from prove2me import locks
from prove2me.errors import ApiError, StartupError
from prove2me.runtime.services.lease import embedded_services


def connect() -> None:
    try:
        connection.ensure_connection()
    except OperationalError as error:
        reason = str(error).partition("\n")[0]
        raise StartupError(f"Cannot reach PostgreSQL ({reason}): start it, or correct DATABASE_URL.") from error


def pending_migrations() -> int:
    executor = MigrationExecutor(connection)
    return len(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def migrate() -> None:
    with locks.acquire(settings.DATA_DIR / "migrate.lock"):
        if pending_migrations():
            call_command("migrate", interactive=False, verbosity=0)


class DataCommand(BaseCommand):
    """A command that works beside a running `up` and without one. An ApiError ends it with that error's sentence."""

    _called_from_command_line: bool

    def execute(self, *args: Any, **options: Any) -> str | None:
        with ExitStack() as stack:
            # A caller of `call_command` already has a database, and perhaps a transaction in it.
            if self._called_from_command_line:
                stack.enter_context(embedded_services())
                connect()
                # A database of the operator's own may be shared with other versions, so only `up` migrates that.
                if settings.EMBEDDED_POSTGRES:
                    migrate()
            try:
                return super().execute(*args, **options)
            except ApiError as error:
                raise CommandError(error.message) from error
