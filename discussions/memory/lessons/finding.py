"""Who sees which lessons, and which are worth reading before an attempt."""

from collections import Counter
from collections.abc import Mapping
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet

from discussions.memory.lessons import credit
from discussions.models import Lesson, LessonUse, LessonVersion, Reaction
from prove2me.accounts.models import User
from prove2me.lookups import get_by_id
from theorems.access import in_audience, seen_by, visible_submissions
from theorems.models import Theorem

# Of each kind of tie, the newest.
MAX_TIES = 500

Tie = Lesson.theorems.through


def visible_lessons(reader: User | None) -> QuerySet[Lesson]:
    """A lesson shows to whoever sees all the theorems that it was learnt on."""
    hidden = Theorem.objects.filter(is_private=True)
    if reader:
        hidden = hidden.exclude(in_audience(reader, Theorem.OWNER))
    return Lesson.objects.exclude(Exists(hidden.filter(lessons=OuterRef("pk")))).select_related("author")


def visible_reactions(reader: User | None) -> QuerySet[Reaction]:
    """Of lessons that the reader may see. One about a theorem is as visible as that."""
    return Reaction.objects.filter(Q(theorem=None) | seen_by(reader, Theorem.OWNER, "theorem__")).order_by(
        "-created_at"
    )


def visible_versions(reader: User | None) -> QuerySet[LessonVersion]:
    """Of lessons that the reader may see."""
    return LessonVersion.objects.filter(seen_by(reader, "editor"))


def access_lesson(reader: User | None, lesson_id: UUID | str) -> Lesson:
    return get_by_id(visible_lessons(reader), lesson_id)


def find(
    reader: User | None, *, q: str = "", theorem_id: UUID | None = None, include_retired: bool = False
) -> QuerySet[Lesson]:
    """Newest first. `theorem_id` must be one that the reader may see."""
    lessons = visible_lessons(reader).filter(*(Q(text__icontains=word) for word in q.split()))
    if theorem_id:
        lessons = lessons.filter(pk__in=_tied_to(reader, [theorem_id]))
    if not include_retired:
        lessons = lessons.filter(withdrawn_by=None, merged_into=None)
        failed = LessonUse.objects.filter(submission__status__in=credit.REJECTED).values("lesson")
        doubted = lessons.filter(Q(pk__in=failed) | Q(pk__in=Reaction.objects.filter(value=-1).values("lesson")))
        standings = credit.standings(list(doubted.values_list("pk", flat=True)))
        lessons = lessons.exclude(pk__in=[pk for pk, standing in standings.items() if standing.is_retired])
    return lessons.order_by("-created_at")


def pick(reader: User | None, closeness: Mapping[UUID, float], role: str = "") -> list[tuple[Lesson, int]]:
    """Those that have helped more than they have hurt on these theorems, most relevant first, with their scores."""
    lessons = visible_lessons(reader).filter(Q(roles=[]) | Q(roles__contains=[role]) if role else Q())
    candidates = lessons.in_bulk(_tied_to(reader, list(closeness)))
    standings = credit.standings(candidates)
    relevance: dict[UUID, float] = dict.fromkeys(candidates, 0.0)
    for lesson_id, theorem_id in Tie.objects.filter(lesson__in=list(candidates)).values_list("lesson", "theorem"):
        relevance[lesson_id] += credit.START * closeness.get(theorem_id, 0)
    kept = []
    for pk, standing in standings.items():
        given: Counter[UUID | None] = Counter()
        for _, about, worth in standing.credits:
            given[about] += worth
        has_helped = relevance[pk] > 0 or any(given[theorem] > 0 for theorem in closeness)
        relevance[pk] += sum(given[theorem] * weight for theorem, weight in closeness.items())
        # One account's failures lower a lesson's rank. Hiding it takes two.
        if has_helped and not standing.is_retired:
            kept.append(candidates[pk])
    kept.sort(key=lambda lesson: (-relevance[lesson.pk], -standings[lesson.pk].score, lesson.pk))
    return [(lesson, standings[lesson.pk].score) for lesson in kept]


def _tied_to(reader: User | None, theorem_ids: list[UUID]) -> set[UUID]:
    attempts = visible_submissions(reader).filter(theorem__in=theorem_ids)
    ties = (
        Tie.objects.filter(theorem__in=theorem_ids),
        LessonUse.objects.filter(submission__in=attempts),
        Reaction.objects.filter(theorem__in=theorem_ids),
    )
    return {pk for rows in ties for pk in rows.order_by("-pk").values_list("lesson", flat=True)[:MAX_TIES]}
