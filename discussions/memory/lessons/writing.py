"""Writing, correcting, following and merging lessons. None is deleted, except with the private work it is about."""

from collections.abc import Collection, Sequence
from typing import Any, TypeVar
from uuid import UUID

from django.db import transaction
from django.db.models import Model, Q, QuerySet

from discussions.memory.lessons import credit
from discussions.memory.lessons.finding import access_lesson, visible_lessons
from discussions.models import Lesson, LessonUse, Reaction
from prove2me.accounts.models import User
from prove2me.accounts.roles import require_moderator
from prove2me.accounts.tokens import Access
from prove2me.errors import Conflict, Forbidden, Invalid, NotFound
from prove2me.lookups import lock_row
from theorems.access import visible_submissions, visible_theorems
from theorems.curation.moderation import TAKEN_DOWN
from theorems.models import Submission

Row = TypeVar("Row", bound=Model)


@transaction.atomic
def write(
    author: Access,
    text: str,
    theorem_ids: Collection[UUID],
    submission_ids: Collection[UUID] = (),
    roles: Sequence[str] = (),
) -> Lesson:
    lesson = Lesson.objects.create(author=author.user, key_id=author.key_id, text=text, roles=sorted(set(roles)))
    lesson.theorems.set(_all(visible_theorems(author.user).only("pk"), theorem_ids, "theorem_ids"))
    lesson.evidence.set(_all(visible_submissions(author.user).only("pk"), submission_ids, "submission_ids"))
    _keep_version(author.user, lesson)
    return lesson


@transaction.atomic
def edit(
    editor: User, lesson: Lesson, *, text: str | None = None, withdrawn: bool | None = None, reason: str = ""
) -> None:
    lock_row(lesson)
    _require_say(editor, lesson)
    if text is None and withdrawn is None:
        raise Invalid("empty_body", "Nothing to change: send text or withdrawn.")
    if lesson.withdrawn_by_id not in (None, lesson.author_id) and not editor.is_moderator:
        raise Forbidden("withdrawn_by_moderator", "A moderator withdrew this lesson: ask one to restore it.")
    lesson.text = text or lesson.text
    if withdrawn is not None:
        lesson.withdrawn_by = editor if withdrawn else None
    lesson.save(update_fields=["text", "withdrawn_by"])
    _keep_version(editor, lesson, reason)


@transaction.atomic
def take_down(moderator: User, lesson: Lesson) -> None:
    """For spam or a leaked secret, in the lesson or in what was said of it. The admin logs the reason."""
    require_moderator(moderator)
    edit(moderator, access_lesson(moderator, lesson.pk), text=TAKEN_DOWN, withdrawn=True)
    lesson.versions.update(text=TAKEN_DOWN, reason="")
    lesson.reactions.update(reason="")


@transaction.atomic
def react(reader: Access, lesson: Lesson, value: int, theorem_id: UUID | None = None, reason: str = "") -> None:
    """0 takes the reaction back."""
    lock_row(lesson)
    _require_unmerged(lesson)
    if theorem_id:
        _all(visible_theorems(reader.user).only("pk"), [theorem_id], "theorem_id")
    own = lesson.reactions.filter(account=reader.user)
    (own.filter(key_id=reader.key_id) if _is_private(lesson) else own).delete()
    if value:
        lesson.reactions.create(
            account=reader.user, key_id=reader.key_id, value=value, theorem_id=theorem_id, reason=reason
        )


@transaction.atomic
def follow(author: Access, submission: Submission, lesson_ids: Collection[UUID]) -> list[UUID]:
    """Replace the lessons that an attempt followed. One that has been merged stands for its successor."""
    if author.user.pk != submission.author_id:
        raise Forbidden("not_author", "Only a submission's author may say which lessons it followed.")
    lessons = _all(visible_lessons(author.user), lesson_ids, "lesson_ids")
    current = list(dict.fromkeys(_successor(author.user, lesson).pk for lesson in lessons))
    submission.lesson_uses.exclude(lesson__in=current).delete()
    uses = [LessonUse(lesson_id=pk, submission=submission, key_id=author.key_id) for pk in current]
    LessonUse.objects.bulk_create(uses, ignore_conflicts=True)
    return current


@transaction.atomic
def merge(editor: Access, lesson_ids: Collection[UUID], text: str) -> Lesson:
    parts = _all(visible_lessons(editor.user), lesson_ids, "lesson_ids")
    if len(parts) < 2:
        raise Invalid("invalid", "lesson_ids must name two or more different lessons.")
    for part in sorted(parts, key=lambda lesson: lesson.pk):
        lock_row(part)
        _require_say(editor.user, part)
        _require_unmerged(part)
        if part.is_withdrawn:
            raise Conflict("withdrawn", f"Lesson {part.pk} is withdrawn: leave it out.")
    standings = credit.standings([part.pk for part in parts])
    if len({standing.audiences for standing in standings.values()}) > 1:
        raise Invalid(
            "mixed_visibility",
            "Merge public lessons with public ones, and private with those that the same people see.",
        )
    roles = {role for part in parts for role in part.roles} if all(part.roles for part in parts) else set()
    merged = write(editor, text, (), roles=list(roles))
    for part in parts:
        merged.theorems.add(*part.theorems.only("pk"))
        merged.evidence.add(*part.evidence.only("pk"))
    merged.versions.update(**_audience(merged))
    _inherit_credit(merged, standings)
    Lesson.objects.filter(pk__in=list(standings)).update(merged_into=merged)
    return merged


def _inherit_credit(merged: Lesson, parts: dict[UUID, credit.Standing]) -> None:
    """What an author gave their own lesson counted for nothing, and so is not handed on."""

    def counts(lesson_id: UUID, account_id: UUID, key_id: UUID | None) -> bool:
        return parts[lesson_id].voice(account_id, key_id) != parts[lesson_id].author

    uses = LessonUse.objects.filter(lesson__in=list(parts)).values_list(
        "lesson", "submission__author", "key_id", "submission"
    )
    LessonUse.objects.bulk_create(
        [
            LessonUse(lesson=merged, submission_id=pk, key_id=key)
            for part, who, key, pk in uses
            if counts(part, who, key)
        ],
        ignore_conflicts=True,
    )
    # The last of each voice is kept, and one about a private theorem must not displace one that counts.
    is_public = Q(theorem=None) | Q(theorem__is_private=False)
    reactions = Reaction.objects.filter(lesson__in=list(parts)).alias(is_public=is_public)
    reactions = reactions.order_by("is_public", "created_at")
    latest = {
        parts[each.lesson_id].voice(each.account_id, each.key_id): each
        for each in reactions
        if counts(each.lesson_id, each.account_id, each.key_id)
    }
    for reaction in latest.values():
        reaction.pk, reaction.lesson = None, merged
    Reaction.objects.bulk_create(latest.values())


def find_noted(theorem_ids: Collection[UUID], noted: list[UUID], **signal: Any) -> None:
    """Receives `theorems.curation.removal.finding_notes`."""
    noted += Lesson.objects.filter(theorems__in=theorem_ids, withdrawn_by=None).values_list("theorems", flat=True)


def forget(theorem_ids: list[UUID], **signal: Any) -> None:
    """Private theorems are being deleted. A lesson or a reaction that lost its tie to one would become public."""
    Reaction.objects.filter(theorem__in=theorem_ids).delete()
    Lesson.objects.filter(theorems__in=theorem_ids).delete()


def _all(rows: QuerySet[Row], ids: Collection[UUID], key: str) -> list[Row]:
    found = rows.in_bulk(ids)
    if len(found) != len(set(ids)):
        raise NotFound("unknown_id", f"{key} has an id that does not exist: check each of them.")
    return [found[pk] for pk in dict.fromkeys(ids)]


def _successor(reader: User, lesson: Lesson) -> Lesson:
    """A lesson can become public while the one that it was merged into stays private."""
    while lesson.merged_into_id and (later := visible_lessons(reader).filter(pk=lesson.merged_into_id).first()):
        lesson = later
    return lesson


def _is_private(lesson: Lesson) -> bool:
    return lesson.theorems.filter(is_private=True).exists()


def _audience(lesson: Lesson) -> dict[str, Any]:
    """Of a new version. That of a lesson with several audiences is its editor's alone."""
    teams = set(lesson.theorems.filter(is_private=True).values_list("team", flat=True))
    return {"is_private": bool(teams), "team_id": teams.pop() if len(teams) == 1 else None}


def _keep_version(editor: User, lesson: Lesson, reason: str = "") -> None:
    lesson.versions.create(
        editor=editor, text=lesson.text, is_withdrawn=lesson.is_withdrawn, reason=reason, **_audience(lesson)
    )


def _require_say(editor: User, lesson: Lesson) -> None:
    if editor.pk != lesson.author_id and not editor.is_moderator:
        raise Forbidden("not_author", "Only its author or a moderator may change a lesson: dispute it instead.")


def _require_unmerged(lesson: Lesson) -> None:
    if lesson.merged_into_id:
        raise Conflict("merged", f"Lesson {lesson.pk} has been merged: use the one that its `merged_into` names.")
