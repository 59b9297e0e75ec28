"""The locks that writes take. Each is held until its transaction ends, and never while Lean runs.

A transaction takes them in the order of `Scope`, and only then changes or locks rows, a job's row included. So two
transactions never wait for each other. A wait that takes too long raises `Busy`, which a client sees as 503.
"""

from enum import IntEnum
from uuid import UUID

from django.db import connection

from prove2me.database import sql
from prove2me.errors import NotFound
from theorems.models import Submission, Theorem


class Scope(IntEnum):
    CATALOGUE = 1
    PROPOSALS = 2
    ACCOUNT = 3
    ENVIRONMENT = 4


def lock_catalogue() -> None:
    """For adding an environment or choosing the default."""
    _lock(Scope.CATALOGUE, 0)


def lock_proposals(*owner_ids: UUID) -> None:
    """For any write to one of an account's proposals, or to the mission that it became."""
    for key in sorted({owner_id.int % 2**31 for owner_id in owner_ids}):
        _lock(Scope.PROPOSALS, key)


def lock_account(account_id: UUID) -> None:
    """Makes one account's uploads take turns, so that caps hold and a resend finds the first."""
    _lock(Scope.ACCOUNT, account_id.int % 2**31)


def lock_environment(*environment_ids: int) -> None:
    """Take it for every change of status, edges or visibility. Row locks would miss a sketch that is being stored."""
    for environment_id in sorted(set(environment_ids)):
        _lock(Scope.ENVIRONMENT, environment_id)


def lock_environment_of(work: Theorem | Submission) -> None:
    """Raises `NotFound` if it was private, and has been deleted since it was read."""
    row = type(work).objects.filter(pk=work.pk)
    lock_environment(
        *row.values_list("environment" if isinstance(work, Theorem) else "theorem__environment", flat=True)
    )
    if not row.exists():
        raise NotFound


def _lock(scope: Scope, key: int) -> None:
    assert connection.in_atomic_block
    sql.run("SELECT pg_advisory_xact_lock(%s, %s)", [scope.value, key])
