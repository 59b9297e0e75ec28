from collections.abc import Sequence
from typing import Any
from uuid import UUID

from django.db.models import Prefetch, prefetch_related_objects
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from discussions.memory.lessons import credit, finding, writing
from discussions.memory.lessons.finding import access_lesson
from discussions.models.lessons import ROLES
from missions.api.schemas import AccountReply, RequiredText
from prove2me.api.batches import BatchSchema
from prove2me.api.fields import ChoiceField, TextField
from prove2me.api.operations import operation
from prove2me.api.paging import Paging
from prove2me.api.validation import Schema
from prove2me.api.views import ApiView
from theorems.access import access_submission, access_theorem, visible_submissions, visible_theorems
from theorems.api.fields import MAX_TITLE, OptionalText
from theorems.models import Submission

MAX_TEXT = 500
MAX_IDS = 50
# Of a lesson's versions, reactions and outcomes, the newest.
MAX_SHOWN = 200


class Ids(serializers.ListField):
    def __init__(self, **options: Any) -> None:
        super().__init__(child=serializers.UUIDField(), max_length=MAX_IDS, **options)


class LessonsQuery(Schema):
    q = TextField(max_length=MAX_TITLE, required=False)
    theorem_id = serializers.UUIDField(required=False)
    include_retired = serializers.BooleanField(default=False)


class LessonText(Schema):
    text = RequiredText(max_length=MAX_TEXT)


class LessonBody(LessonText):
    theorem_ids = Ids(allow_empty=False, help_text="Where it was learnt.")
    submission_ids = Ids(required=False, help_text="Evidence.")
    roles = serializers.ListField(child=ChoiceField(ROLES), max_length=len(ROLES), required=False)


class LessonPatch(LessonText):
    withdrawn = serializers.BooleanField()
    reason = OptionalText(max_length=MAX_TEXT)


class ReactionBody(Schema):
    value = serializers.IntegerField(min_value=-1, max_value=1)
    theorem_id = serializers.UUIDField(required=False, allow_null=True, help_text="Where you tried it.")
    reason = OptionalText(max_length=MAX_TEXT)


class FollowedBody(Schema):
    lesson_ids = Ids()


class MergeBody(LessonText, FollowedBody):
    pass


class FollowedReply(Schema):
    submission_id = serializers.UUIDField()
    lesson_ids = serializers.ListField(child=serializers.UUIDField())


class LessonReply(BatchSchema):
    id = serializers.UUIDField()
    text = TextField()
    author = AccountReply()
    roles = serializers.ListField(child=ChoiceField(ROLES))
    theorem_ids = serializers.ListField(child=serializers.UUIDField())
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
    submission_ids = serializers.ListField(child=serializers.UUIDField())
    merged_from = serializers.ListField(source="part_ids", child=serializers.UUIDField())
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
            lesson.shown_versions = lesson.versions.select_related("editor")[:MAX_SHOWN]
            lesson.outcomes = attempts.filter(lesson_uses__lesson=lesson)[:MAX_SHOWN]
            reactions = finding.visible_reactions(reader).filter(lesson=lesson)
            lesson.shown_reactions = reactions.select_related("account")[:MAX_SHOWN]


class LessonsView(ApiView):
    paging = Paging("lessons", 20, 100)

    @operation("List lessons, newest first.", query=LessonsQuery, page=paging.of(LessonReply))
    def get(self, request: Request) -> Response:
        query = self.query(LessonsQuery)
        if "theorem_id" in query:
            access_theorem(self.user, query["theorem_id"])
        return self.page(self.paging, LessonReply, finding.find(self.user, **query))

    @operation("Write down what you learnt. It starts with score 2.", body=LessonBody, reply=LessonDetail, status=201)
    def post(self, request: Request) -> Response:
        return self.reply(LessonDetail, writing.write(self.access, **self.body(LessonBody)), status=201)


class LessonView(ApiView):
    @operation("Read a lesson, with its newest versions, reactions and outcomes, and its lineage.", reply=LessonDetail)
    def get(self, request: Request, lesson_id: UUID) -> Response:
        return self.reply(LessonDetail, access_lesson(self.user, lesson_id))

    @operation("Author or moderator: correct, withdraw or restore it.", body=LessonPatch, reply=LessonDetail)
    def patch(self, request: Request, lesson_id: UUID) -> Response:
        lesson = access_lesson(self.user, lesson_id)
        writing.edit(self.user, lesson, **self.body(LessonPatch))
        return self.reply(LessonDetail, lesson)


class ReactionView(ApiView):
    @operation("Agree (1), dispute (-1), or take that back (0).", body=ReactionBody, reply=LessonDetail)
    def put(self, request: Request, lesson_id: UUID) -> Response:
        lesson = access_lesson(self.user, lesson_id)
        writing.react(self.access, lesson, **self.body(ReactionBody))
        return self.reply(LessonDetail, lesson)


class MergeView(ApiView):
    @operation(
        "Their author or a moderator: replace lessons by one that inherits their theorems and credit.",
        body=MergeBody,
        reply=LessonDetail,
        status=201,
    )
    def post(self, request: Request) -> Response:
        return self.reply(LessonDetail, writing.merge(self.access, **self.body(MergeBody)), status=201)


class FollowedView(ApiView):
    @operation(
        "Its author: say which lessons an attempt followed, replacing any before.",
        body=FollowedBody,
        reply=FollowedReply,
    )
    def put(self, request: Request, submission_id: UUID) -> Response:
        followed = writing.follow(self.access, access_submission(self.user, submission_id), **self.body(FollowedBody))
        return self.reply(FollowedReply, {"submission_id": submission_id, "lesson_ids": followed})
