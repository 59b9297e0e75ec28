"""Who sees what. Fetching by id and checking the reader are one call, and private work has one audience.

That is its team's present members, or without a team its owner. So whoever leaves a team loses what they wrote there.
"""

from typing import TypeVar
from uuid import UUID

from django.db.models import Q, QuerySet

from prove2me.accounts.models import User
from prove2me.errors import NotFound
from prove2me.lookups import get_by_id
from prove2me.teams.access import team_ids
from prove2me.teams.models import Work
from theorems.models import DescriptionVersion, Publication, Submission, Theorem
from theorems.models.search import Indexed

Entry = TypeVar("Entry", bound=Indexed)
AnyWork = TypeVar("AnyWork", bound=Work)

# The same rules for raw SQL, in which `%(reader)s` is the reader's id. A test holds all the forms equal.
_SEEN = """(
    NOT is_private OR (team_id IS NULL AND {owner}_id = %(reader)s)
    OR team_id IN (SELECT team_id FROM teams_member WHERE user_id = %(reader)s AND joined)
)"""
VISIBLE_THEOREM = _SEEN.format(owner="creator")
VISIBLE_SUBMISSION = f"({_SEEN.format(owner='author')} AND (NOT is_author_only OR author_id = %(reader)s))"


def seen_by(reader: User | None, owner: str, through: str = "") -> Q:
    """The rule, for rows with `is_private`, `team` and the account `owner`. `through` is a path such as `theorem__`."""
    is_public = Q((f"{through}is_private", False))
    return is_public | in_audience(reader, through + owner, f"{through}team") if reader else is_public


def in_audience(reader: User, owner: str, team: str = "team") -> Q:
    """The rule's private half: the reader is in the row's team, or it has none and they are its owner."""
    return Q((team, None), (owner, reader.pk)) | Q((f"{team}__in", team_ids(reader.pk)))


def visible(reader: User | None, model: type[AnyWork]) -> QuerySet[AnyWork]:
    return model._default_manager.filter(seen_by(reader, model.OWNER))


def visible_theorems(reader: User | None) -> QuerySet[Theorem]:
    return visible(reader, Theorem)


def theorems_open_to(private_to: UUID | None) -> QuerySet[Theorem]:
    """What work with this audience may import or name: public work, and work with the very same audience."""
    same = Q(team=private_to) | Q(team=None, creator=private_to) if private_to else Q()
    return Theorem.objects.filter(Q(is_private=False) | same)


def visible_submissions(reader: User | None) -> QuerySet[Submission]:
    return visible(reader, Submission).filter(Q(is_author_only=False) | Q(author=reader) if reader else Q())


def visible_entries(reader: User | None, index: type[Entry]) -> QuerySet[Entry]:
    """The rows of a search index that come from `visible_theorems`."""
    is_theirs = Q(private_to=reader.pk) | Q(private_to__in=team_ids(reader.pk)) if reader else Q()
    return index._default_manager.filter(Q(private_to=None) | is_theirs)


def visible_descriptions(reader: User | None) -> QuerySet[DescriptionVersion]:
    """Each version keeps the audience for which it was written."""
    versions = DescriptionVersion.objects.filter(seen_by(reader, "theorem__creator"))
    return versions.filter(seen_by(reader, Theorem.OWNER, "theorem__"))


def access_theorem(reader: User | None, theorem_id: UUID | str) -> Theorem:
    return get_by_id(visible_theorems(reader).select_related("environment", "creator"), theorem_id)


def access_definition(reader: User | None, definition_id: UUID | str) -> Theorem:
    definition = access_theorem(reader, definition_id)
    if not definition.is_definition:
        raise NotFound
    return definition


def access_submission(reader: User | None, submission_id: UUID | str) -> Submission:
    return get_by_id(visible_submissions(reader).select_related("author", "verdict").defer("source"), submission_id)


def own_publications(reader: User) -> QuerySet[Publication]:
    return visible(reader, Publication).filter(account=reader)


def access_publication(reader: User, publication_id: UUID) -> Publication:
    return get_by_id(own_publications(reader), publication_id)
