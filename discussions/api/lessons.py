from collections.abc import Sequence
from typing import Annotated, Any, NotRequired, TypedDict
from uuid import UUID

from django.db.models import Prefetch, prefetch_related_objects
from rest_framework import serializers
from rest_framework.response import Response

from discussions.memory.lessons import credit, finding, writing
from discussions.memory.lessons.finding import access_lesson
from discussions.models.lessons import ROLES
from prove2me.api.batches import BatchSchema
from prove2me.api.fields import MAX_TITLE, ChoiceField, Ids, RequiredText, TextField
from prove2me.api.operations import operation
from prove2me.api.paging import paging
from prove2me.api.validation import Schema
from prove2me.api.views import ApiView
from theorems.access import access_submission, access_theorem, visible_submissions, visible_theorems
from theorems.api.fields import AccountReply, OptionalText
from theorems.models import Submission

MAX_TEXT = 500
MAX_IDS = 50
# Of a lesson's versions, reactions and outcomes, the newest.
MAX_SHOWN = 200


class LessonsQuery(TypedDict):
    q: NotRequired[Annotated[str, TextField(max_length=MAX_TITLE)]]
    theorem_id: NotRequired[UUID]
    include_retired: Annotated[bool, serializers.BooleanField(default=False)]


class LessonText(TypedDict):
    text: Annotated[str, RequiredText(max_length=MAX_TEXT)]


class LessonBody(LessonText):
    theorem_ids: Annotated[list[UUID], Ids(max_length=MAX_IDS, allow_empty=False, help_text="Where it was learnt.")]
    submission_ids: NotRequired[Annotated[list[UUID], Ids(max_length=MAX_IDS, help_text="Evidence.")]]
    roles: NotRequired[Annotated[list[str], serializers.ListField(child=ChoiceField(ROLES), max_length=len(ROLES))]]


class LessonPatch(LessonText, total=False):
    withdrawn: bool
    reason: Annotated[str, OptionalText(max_length=MAX_TEXT)]


class ReactionBody(TypedDict):
    value: Annotated[int, serializers.IntegerField(min_value=-1, max_value=1)]
    theorem_id: NotRequired[Annotated[UUID | None, serializers.UUIDField(help_text="Where you tried it.")]]
    reason: NotRequired[Annotated[str, OptionalText(max_length=MAX_TEXT)]]


class FollowedBody(TypedDict):
    lesson_ids: Annotated[list[UUID], Ids(max_length=MAX_IDS)]


class MergeBody(LessonText, FollowedBody):
    pass


class FollowedReply(Schema):
    submission_id = serializers.UUIDField()
    lesson_ids = Ids()


class LessonReply(BatchSchema):
    id = serializers.UUIDField()
    text = TextField()
    author = AccountReply()
    roles = serializers.ListField(child=ChoiceField(ROLES))
    theorem_ids = Ids()
    score = serializers.IntegerField(source="standing.score")
    retired = serializers.BooleanField(source="standing.is_retired")
    withdrawn = serializers.BooleanField(source="is_withdrawn")
    private = serializers.BooleanField(source="standing.is_private")
    merged_into = serializers.UUIDField(source="successor_id", allow_null=True)
    created_at = serializers.DateTimeField()

    def prepare(self, rows: Sequence[Any]) -> None:
        reader = self.context["request"].user
        prefetch_related_objects(rows, Prefetch("theorems", visible_theorems(reader).only("pk")))
        successors = finding.visible_lessons(reader).in_bulk({lesson.merged_into_id for lesson in rows} - {None})
        standings = credit.standings([lesson.pk for lesson in rows])
        for lesson in rows:
            lesson.successor_id = lesson.merged_into_id if lesson.merged_into_id in successors else None
            lesson.standing, lesson.theorem_ids = (
                standings[lesson.pk],
                sorted(each.pk for each in lesson.theorems.all()),
            )


class LessonVersionReply(Schema):
    text = TextField()
    withdrawn = serializers.BooleanField(source="is_withdrawn")
    reason = TextField()
    editor = AccountReply()
    created_at = serializers.DateTimeField()


class ReactionReply(Schema):
    account = AccountReply()
    value = serializers.IntegerField()
    theorem_id = serializers.UUIDField(allow_null=True)
    reason = TextField()
    created_at = serializers.DateTimeField()


class LessonOutcome(Schema):
    submission_id = serializers.UUIDField(source="id")
    theorem_id = serializers.UUIDField()
    user_id = serializers.UUIDField(source="author_id")
    status = ChoiceField(Submission.Status.values)


class LessonDetail(LessonReply):
    submission_ids = Ids()
    merged_from = Ids(source="part_ids")
    versions = LessonVersionReply(source="shown_versions", many=True)
    reactions = ReactionReply(source="shown_reactions", many=True)
    outcomes = LessonOutcome(many=True)

    def prepare(self, rows: Sequence[Any]) -> None:
        super().prepare(rows)
        reader = self.context["request"].user
        attempts = visible_submissions(reader).only("theorem", "author", "status").order_by("-created_at")
        for lesson in rows:
            lesson.submission_ids = attempts.filter(pk__in=lesson.evidence.values("pk")).values_list("pk", flat=True)
            lesson.part_ids = lesson.merged_from.order_by("created_at").values_list("pk", flat=True)
            lesson.shown_versions = (
                finding.visible_versions(reader).filter(lesson=lesson).select_related("editor")[:MAX_SHOWN]
            )
            lesson.outcomes = attempts.filter(lesson_uses__lesson=lesson)[:MAX_SHOWN]
            reactions = finding.visible_reactions(reader).filter(lesson=lesson)
            lesson.shown_reactions = reactions.select_related("account")[:MAX_SHOWN]


class LessonsView(ApiView):
    pagination_class = paging("lessons", 20, 100)

    @operation("List lessons, newest first.", page=LessonReply)
    def get(self, query: LessonsQuery) -> Response:
        if "theorem_id" in query:
            access_theorem(self.user, query["theorem_id"])
        return self.page(finding.find(self.user, **query))

    @operation(
        "Write down what you learnt. It starts with score 2.",
        reply=LessonDetail,
        status=201,
        private_if=lambda view, body: any(access_theorem(view.user, pk).is_private for pk in body["theorem_ids"]),
    )
    def post(self, body: LessonBody) -> Response:
        return self.reply(writing.write(self.access, **body))


class LessonView(ApiView):
    @operation("Read a lesson, with its newest versions, reactions and outcomes, and its merges.", reply=LessonDetail)
    def get(self, lesson_id: UUID) -> Response:
        return self.reply(access_lesson(self.user, lesson_id))

    @operation("Author or moderator: correct, withdraw or restore it.", reply=LessonDetail)
    def patch(self, lesson_id: UUID, body: LessonPatch) -> Response:
        lesson = access_lesson(self.user, lesson_id)
        writing.edit(self.user, lesson, **body)
        return self.reply(lesson)


class ReactionView(ApiView):
    @operation("Agree (1), dispute (-1), or take that back (0).", reply=LessonDetail)
    def put(self, lesson_id: UUID, body: ReactionBody) -> Response:
        lesson = access_lesson(self.user, lesson_id)
        writing.react(self.access, lesson, **body)
        return self.reply(lesson)


class MergeView(ApiView):
    @operation(
        "Their author or a moderator: replace lessons by one that inherits their theorems and credit.",
        reply=LessonDetail,
        status=201,
    )
    def post(self, body: MergeBody) -> Response:
        return self.reply(writing.merge(self.access, **body))


class FollowedView(ApiView):
    @operation("Its author: say which lessons an attempt followed, in place of any earlier list.", reply=FollowedReply)
    def put(self, submission_id: UUID, body: FollowedBody) -> Response:
        followed = writing.follow(self.access, access_submission(self.user, submission_id), **body)
        return self.reply({"submission_id": submission_id, "lesson_ids": followed})
