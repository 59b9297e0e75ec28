"""`p2m:` links: found when a comment is written, and resolved for each reader."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from uuid import UUID

from django.db.models import QuerySet

from discussions.models import Comment, Reference
from missions.access import listed_missions
from prove2me.accounts.models import User
from prove2me.errors import Invalid
from prove2me.text import markdown
from theorems.access import visible_submissions, visible_theorems
from theorems.graphs.dead_sketches import dead_lemmas
from theorems.models import Submission, Theorem

MAX_REFERENCES = 200


@dataclass(frozen=True)
class Resolved:
    type: str
    id: UUID
    name: str
    """For a submission, its theorem's."""
    status: str
    parent_theorem_id: UUID | None = None
    dead_lemmas: Sequence[Theorem] = ()


def record(comment: Comment) -> None:
    """Replace the comment's references with those of its body."""
    found: dict[tuple[bool, UUID], Reference] = {}
    for link in markdown.links(comment.body):
        if link.reference:
            kind, target_id = link.reference
            first = Reference(comment=comment, ordinal=len(found), type=kind, target_id=target_id, snippet=link.snippet)
            found.setdefault((kind in Reference.TO_THEOREMS, target_id), first)
    if len(found) > MAX_REFERENCES:
        raise Invalid("too_many_references", f"A comment may link to at most {MAX_REFERENCES} things: split it up.")
    comment.references.all().delete()
    Reference.objects.bulk_create(found.values())


def resolve(reader: User | None, comments: Collection[Comment]) -> dict[UUID, list[Resolved]]:
    """By comment, in order. What the reader may not see is left out, like what does not exist."""
    references = list(Reference.objects.filter(comment__in=comments).defer("snippet"))
    ids = {each.target_id for each in references}
    theorems = visible_theorems(reader).filter(pk__in=ids).values_list("pk", "name", "status")
    submissions = visible_submissions(reader).filter(pk__in=ids).values_list("pk", "theorem__name", "status", "theorem")
    targets = {(True, row[0]): row for row in theorems} | {(False, row[0]): row for row in submissions}
    dead = dead_lemmas([pk for is_theorem, pk in targets if not is_theorem])
    resolved = defaultdict(list)
    for each in references:
        if target := targets.get((each.type in Reference.TO_THEOREMS, each.target_id)):
            resolved[each.comment_id].append(replace(Resolved(each.type, *target), dead_lemmas=dead[each.target_id]))
    return {comment.pk: resolved[comment.pk] for comment in comments}


def mentions(reader: User | None, target: Theorem | Submission) -> QuerySet[Reference]:
    """Backlinks, newest first. A deleted comment has no references."""
    types = Reference.TO_THEOREMS if isinstance(target, Theorem) else Reference.TO_SUBMISSIONS
    found = Reference.objects.filter(target_id=target.pk, type__in=types, comment__mission__in=listed_missions(reader))
    light = found.select_related("comment__author", "comment__mission").defer("comment__mission__description")
    return light.order_by("-comment__created_at")
