"""Who sees what. Fetching by id and checking the reader are one call, and private work is its owner's alone."""

from typing import TypeVar
from uuid import UUID

from django.db.models import Q, QuerySet

from prove2me.accounts.models import User
from prove2me.errors import NotFound
from prove2me.lookups import get_by_id
from theorems.models import DescriptionVersion, Publication, Submission, Theorem
from theorems.models.search import Indexed

Entry = TypeVar("Entry", bound=Indexed)

# The same rules for raw SQL, in which `%(reader)s` is the reader's id. A test holds all the forms equal.
VISIBLE_THEOREM = "(NOT is_private OR creator_id = %(reader)s)"
VISIBLE_SUBMISSION = "(NOT is_private OR author_id = %(reader)s)"


def visible_theorems(reader: User | None) -> QuerySet[Theorem]:
    return Theorem.objects.filter(Q(is_private=False) | Q(creator=reader) if reader else Q(is_private=False))


def visible_submissions(reader: User | None) -> QuerySet[Submission]:
    return Submission.objects.filter(Q(is_private=False) | Q(author=reader) if reader else Q(is_private=False))


def visible_entries(reader: User | None, index: type[Entry]) -> QuerySet[Entry]:
    """The rows of a search index that come from `visible_theorems`."""
    return index._default_manager.filter(Q(private_to=None) | Q(private_to=reader.pk) if reader else Q(private_to=None))


def visible_descriptions(reader: User | None) -> QuerySet[DescriptionVersion]:
    is_public = Q(is_private=False, theorem__is_private=False)
    return DescriptionVersion.objects.filter(is_public | Q(theorem__creator=reader) if reader else is_public)


def access_theorem(reader: User | None, theorem_id: UUID | str) -> Theorem:
    return get_by_id(visible_theorems(reader).select_related("environment", "creator"), theorem_id)


def access_definition(reader: User | None, definition_id: UUID | str) -> Theorem:
    definition = access_theorem(reader, definition_id)
    if not definition.is_definition:
        raise NotFound
    return definition


def access_submission(reader: User | None, submission_id: UUID | str) -> Submission:
    return get_by_id(visible_submissions(reader).select_related("author", "verdict").defer("source"), submission_id)


def access_publication(reader: User, publication_id: UUID) -> Publication:
    return get_by_id(Publication.objects.filter(account=reader), publication_id)
