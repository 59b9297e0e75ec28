"""A lesson's score, from the verdicts of those who followed it and from their reactions."""

from collections.abc import Collection
from dataclasses import dataclass, field
from uuid import UUID

from django.contrib.postgres.expressions import ArraySubquery
from django.db.models import Case, OuterRef, Q, UUIDField, When
from django.db.models.functions import Coalesce

from discussions.models import Lesson, LessonUse, Reaction
from theorems.models import Submission

START = 2
SUCCESS, FAILURE = 1, -2
FEWEST_TO_RETIRE = 2
REJECTED = (Submission.Status.CE, Submission.Status.SORRY, Submission.Status.WA, Submission.Status.FAILED)
WORTH: dict[str, int] = {Submission.Status.ACCEPTED: SUCCESS} | dict.fromkeys(REJECTED, FAILURE)

Voice = tuple[UUID, UUID | None]
"""An account, and on a private lesson also its API key."""


@dataclass
class Standing:
    author: Voice
    audiences: frozenset[UUID]
    """The `private_to` of each private theorem that it was learnt on."""
    is_set_aside: bool
    """Withdrawn, or merged into another."""
    outcomes: dict[tuple[Voice, UUID], int] = field(default_factory=dict)
    """By voice and theorem."""
    reactions: dict[Voice, tuple[int, UUID | None]] = field(default_factory=dict)
    """With the theorem that each was about."""

    @property
    def is_private(self) -> bool:
        return bool(self.audiences)

    def counts(self, private_to: UUID | None) -> bool:
        """Whether all of its readers see work with that audience."""
        return private_to is None or private_to in self.audiences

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
    """The same for every reader, so what happened on private work counts only for a lesson with its audience."""
    private = Lesson.theorems.through.objects.filter(lesson=OuterRef("pk"), theorem__is_private=True)
    audiences = ArraySubquery(private.values(audience=_private_to("theorem", "creator")))
    lessons = Lesson.objects.filter(pk__in=lesson_ids)
    found = {
        pk: Standing((author, key if seen else None), frozenset(seen), bool(withdrawn_by or merged_into))
        for pk, author, key, seen, withdrawn_by, merged_into in lessons.values_list(
            "pk", "author", "key_id", audiences, "withdrawn_by", "merged_into"
        )
    }
    uses = LessonUse.objects.filter(
        lesson__in=list(found), submission__status__in=list(WORTH), submission__is_author_only=False
    )
    for lesson, key, account, theorem, status, private_to in uses.values_list(
        "lesson",
        "key_id",
        "submission__author",
        "submission__theorem",
        "submission__status",
        _private_to("submission", "author"),
    ):
        standing = found[lesson]
        if standing.counts(private_to):
            attempt = (standing.voice(account, key), theorem)
            standing.outcomes[attempt] = max(WORTH[status], standing.outcomes.get(attempt, FAILURE))
    reactions = Reaction.objects.filter(lesson__in=list(found)).order_by("created_at")
    for lesson, account, key, value, theorem, private_to in reactions.values_list(
        "lesson", "account", "key_id", "value", "theorem", _private_to("theorem", "creator")
    ):
        standing = found[lesson]
        if standing.counts(private_to):
            standing.reactions[standing.voice(account, key)] = (value, theorem)
    return found


def _private_to(work: str, owner: str) -> Case:
    audience = Coalesce(f"{work}__team", f"{work}__{owner}", output_field=UUIDField())
    return Case(When(Q((f"{work}__is_private", True)), then=audience))
