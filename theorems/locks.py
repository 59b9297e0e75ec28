"""Advisory locks, held until the transaction ends and never while Lean runs."""

from uuid import UUID

from django.db import connection

ENVIRONMENT, ACCOUNT, CATALOGUE = range(1, 4)


def lock_environment(environment_id: int) -> None:
    """Take it for every change of status, edges or visibility. Row locks would miss a sketch that is being stored."""
    _lock(ENVIRONMENT, environment_id)


def lock_account(account_id: UUID) -> None:
    """Makes one account's uploads take turns, so that caps hold and a resend finds the first."""
    _lock(ACCOUNT, account_id.int % 2**31)


def lock_catalogue() -> None:
    """For adding an environment or choosing the default."""
    _lock(CATALOGUE, 0)


def _lock(kind: int, key: int) -> None:
    assert connection.in_atomic_block
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_xact_lock(%s, %s)", [kind, key])
