"""A reversible flag that hides work from search, graphs and the frontier, and changes no status."""

from django.db import transaction
from django.utils import timezone

from prove2me.accounts.models import User
from prove2me.errors import Forbidden
from prove2me.teams.access import may_change
from theorems.locks import lock_environment_of
from theorems.models import Submission, Theorem

PERMISSION = "theorems.deprecate"
"""An auth backend grants it, on one theorem or submission, to a mission's captain."""


@transaction.atomic
def set_deprecated(account: User, work: Theorem | Submission, deprecated: bool) -> None:
    lock_environment_of(work)
    is_moderator = account.is_moderator
    if not (is_moderator or may_change(account, work) or account.has_perm(PERMISSION, work)):
        raise Forbidden(
            "not_submitter", "Only its submitter, its mission's captain or a moderator may deprecate or restore this."
        )
    work.refresh_from_db(fields=["deprecated_at", "deprecated_by"])
    if deprecated:
        work.deprecated_at = work.deprecated_at or timezone.now()
        # A moderator takes the flag over, or a submitter could set it first in order to lift it later.
        work.deprecated_by = account if is_moderator else work.deprecated_by or account
    elif work.deprecated_by and work.deprecated_by.is_moderator and not is_moderator:
        raise Forbidden("deprecated_by_moderator", "A moderator deprecated this: ask one to restore it.")
    else:
        work.deprecated_at = work.deprecated_by = None
    touched = ["updated_at"] if isinstance(work, Submission) else []
    work.save(update_fields=["deprecated_at", "deprecated_by", *touched])
