"""What may change after publication: the words around the Lean text, and never the text itself."""

from collections.abc import Mapping, Sequence

from django.db import transaction
from django.db.models import Max

from prove2me.accounts.models import User
from prove2me.errors import Forbidden, Invalid
from prove2me.rows import assign, given
from prove2me.teams.access import may_change
from theorems.curation.deprecation import set_deprecated
from theorems.locks import lock_environment_of
from theorems.models import Submission, Theorem
from theorems.search.tags import normalise
from theorems.submissions import submitting


@transaction.atomic
def edit_theorem(
    editor: User,
    theorem: Theorem,
    *,
    description: str | None = None,
    reason: str = "",
    title: str | None = None,
    source: str | None = None,
    tags: Sequence[str] | None = None,
    deprecated: bool | None = None,
) -> None:
    """Make all of these changes or none. None leaves a field as it is, and an empty title becomes the name."""
    labels = {
        "title": None if title is None else title or theorem.name,
        "source": source,
        "tags": None if tags is None else normalise(tags),
    }
    changed = given(**labels)
    if description is None and deprecated is None and not changed:
        raise Invalid("empty_body", "Nothing to change: `reason` goes with a new natural_language_statement.")
    if changed:
        _relabel(editor, theorem, changed)
    if description is not None:
        edit_description(editor, theorem, description, reason)
    if deprecated is not None:
        set_deprecated(editor, theorem, deprecated)


@transaction.atomic
def edit_description(editor: User, theorem: Theorem, description: str, reason: str = "") -> None:
    """Every text that it ever had is kept. The first edit also records the original.

    Only its owner reads the private versions, so for everyone else the original is the text that was made public.
    """
    if not may_change(editor, theorem) and not editor.is_moderator:
        raise Forbidden("not_submitter", "Only its submitter or a moderator may change a theorem's description.")
    if not description.strip():
        raise Invalid("invalid", "natural_language_statement is empty: say in words what the Lean text says.")
    lock_environment_of(theorem)
    theorem.refresh_from_db(fields=["description", "is_private", "team"])
    if description != theorem.description:
        describe(editor, theorem, description, reason)


def describe(editor: User, theorem: Theorem, description: str, reason: str) -> None:
    """Hold the environment's lock, and read `theorem` under it."""
    versions, audience = theorem.description_versions, {"is_private": theorem.is_private, "team": theorem.team}
    since = versions.aggregate(latest=Max("created_at", default=theorem.created_at))["latest"]
    original = {"content": theorem.description, "created_at": since}
    versions.get_or_create(editor=None, defaults=original, **audience)
    versions.create(editor=editor, content=description, reason=reason, **audience)
    theorem.description = description
    theorem.save(update_fields=["description"])


@transaction.atomic
def edit_submission(
    editor: User, submission: Submission, *, explanation: str | None = None, deprecated: bool | None = None
) -> None:
    # First, because a verdict too takes the environment's lock before the row's.
    if deprecated is not None:
        set_deprecated(editor, submission, deprecated)
    if explanation is not None:
        submitting.explain(editor, submission, explanation)


def _relabel(editor: User, theorem: Theorem, changes: Mapping[str, Sequence[str]]) -> None:
    if not may_change(editor, theorem) and not editor.is_admin:
        raise Forbidden("not_submitter", "Only its submitter or an admin may change a theorem's title, source or tags.")
    lock_environment_of(theorem)
    theorem.save(update_fields=assign(theorem, changes))
