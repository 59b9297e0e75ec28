"""A lesson's score, from the verdicts of those who followed it and from their reactions."""

from collections.abc import Collection
from dataclasses import dataclass, field
from uuid import UUID

from django.db.models import Exists, OuterRef

from discussions.models import Lesson, LessonUse, Reaction
from theorems.models import Submission

START = 2
SUCCESS, FAILURE = 1, -2
FEWEST_TO_RETIRE = 2
REJECTED = (Submission.Status.CE, Submission.Status.SORRY, Submission.Status.WA, Submission.Status.FAILED)
WORTH: dict[str, int] = {Submission.Status.ACCEPTED: SUCCESS} | dict.fromkeys(REJECTED, FAILURE)

IS_PRIVATE = Exists(Lesson.theorems.through.objects.filter(lesson=OuterRef("pk"), theorem__is_private=True))

Voice = tuple[UUID, UUID | None]
"""An account, and on a private lesson also its API key."""


@dataclass
class Standing:
    author: Voice
    is_private: bool
    is_set_aside: bool
    """Withdrawn, or merged into another."""
    outcomes: dict[tuple[Voice, UUID], int] = field(default_factory=dict)
    """By voice and theorem."""
    reactions: dict[Voice, tuple[int, UUID | None]] = field(default_factory=dict)
    """With the theorem that each was about."""

    def voice(self, account_id: UUID, key_id: UUID | None) -> Voice:
        return account_id, key_id if self.is_private else None

    @property
    def credits(self) -> list[tuple[Voice, UUID | None, int]]:
        """Who gave how much, and on which theorem. The author gives nothing."""
        given: list[tuple[Voice, UUID | None, int]]
        given = [(voice, theorem, worth) for (voice, theorem), worth in self.outcomes.items()]
        given += [(voice, theorem, value) for voice, (value, theorem) in self.reactions.items()]
        return [each for each in given if each[0] != self.author]

    @property
    def score(self) -> int:
        return START + sum(worth for _, _, worth in self.credits)

    @property
    def is_retired(self) -> bool:
        against = {voice for voice, _, worth in self.credits if worth < 0}
        return self.is_set_aside or (self.score <= 0 and len(against) >= FEWEST_TO_RETIRE)


def standings(lesson_ids: Collection[UUID]) -> dict[UUID, Standing]:
    """The same for every reader, so what happened on private work counts only for a private lesson."""
    lessons = Lesson.objects.filter(pk__in=lesson_ids).annotate(is_private=IS_PRIVATE)
    found = {
        pk: Standing((author, key if is_private else None), is_private, bool(withdrawn_by or merged_into))
        for pk, author, key, is_private, withdrawn_by, merged_into in lessons.values_list(
            "pk", "author", "key_id", "is_private", "withdrawn_by", "merged_into"
        )
    }
    uses = LessonUse.objects.filter(lesson__in=list(found), submission__status__in=list(WORTH))
    for lesson, key, account, theorem, status, is_private in uses.values_list(
        "lesson", "key_id", "submission__author", "submission__theorem", "submission__status", "submission__is_private"
    ):
        standing = found[lesson]
        if standing.is_private or not is_private:
            attempt = (standing.voice(account, key), theorem)
            standing.outcomes[attempt] = max(WORTH[status], standing.outcomes.get(attempt, FAILURE))
    reactions = Reaction.objects.filter(lesson__in=list(found)).order_by("created_at")
    for lesson, account, key, value, theorem, is_private in reactions.values_list(
        "lesson", "account", "key_id", "value", "theorem", "theorem__is_private"
    ):
        standing = found[lesson]
        if standing.is_private or not is_private:
            standing.reactions[standing.voice(account, key)] = (value, theorem)
    return found
