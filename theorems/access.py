"""Who sees what. Fetching by id and checking the reader are one call, and private work is its owner's alone."""

from uuid import UUID

from django.db.models import Q, QuerySet

from prove2me.accounts.models import User
from prove2me.errors import NotFound
from theorems.models import Publication, Submission, Theorem


def visible_theorems(reader: User | None) -> QuerySet[Theorem]:
    return Theorem.objects.filter(Q(is_private=False) | Q(creator=reader) if reader else Q(is_private=False))


def visible_submissions(reader: User | None) -> QuerySet[Submission]:
    return Submission.objects.filter(Q(is_private=False) | Q(author=reader) if reader else Q(is_private=False))


def access_theorem(reader: User | None, theorem_id: UUID | str) -> Theorem:
    theorems = visible_theorems(reader).select_related("environment", "creator")
    if theorem := theorems.filter(pk=as_id(theorem_id)).first():
        return theorem
    raise NotFound


def access_definition(reader: User | None, definition_id: UUID | str) -> Theorem:
    definition = access_theorem(reader, definition_id)
    if not definition.is_definition:
        raise NotFound
    return definition


def access_submission(reader: User | None, submission_id: UUID | str) -> Submission:
    submissions = visible_submissions(reader).select_related("author", "verdict").defer("source")
    if submission := submissions.filter(pk=as_id(submission_id)).first():
        return submission
    raise NotFound


def access_publication(reader: User, publication_id: UUID) -> Publication:
    if publication := Publication.objects.filter(account=reader, pk=publication_id).first():
        return publication
    raise NotFound


def as_id(text: UUID | str) -> UUID:
    """A malformed id gets the reply of an absent one."""
    try:
        return UUID(str(text))
    except ValueError:
        raise NotFound from None
