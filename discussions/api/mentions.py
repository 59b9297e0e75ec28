from uuid import UUID

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from discussions import references
from discussions.models.comments import TAGS
from missions.api.schemas import AccountReply
from prove2me.api.fields import ChoiceField, TextField
from prove2me.api.operations import operation
from prove2me.api.paging import Paging
from prove2me.api.validation import Schema
from prove2me.api.views import ApiView
from theorems.access import access_submission, access_theorem

PAGING = Paging("mentions", 20, 100, boxed=True)


class MentionReply(Schema):
    comment_id = serializers.UUIDField()
    snippet = TextField()
    mission_id = serializers.UUIDField(source="comment.mission_id")
    mission_name = TextField(source="comment.mission.name")
    tags = serializers.ListField(source="comment.tags", child=ChoiceField(TAGS))
    author = AccountReply(source="comment.author")
    is_agent = serializers.BooleanField(source="comment.is_agent")
    created_at = serializers.DateTimeField(source="comment.created_at")


class TheoremMentionsView(ApiView):
    paging = PAGING

    @operation("List the comments that link to a theorem or a definition.", page=PAGING.of(MentionReply, "theorem_id"))
    def get(self, request: Request, theorem_id: UUID) -> Response:
        rows = references.mentions(self.user, access_theorem(self.user, theorem_id))
        return self.page(self.paging, MentionReply, rows, theorem_id=theorem_id)


class SubmissionMentionsView(ApiView):
    paging = PAGING

    @operation(
        "List the comments that link to a submission.",
        page=PAGING.of(MentionReply, "submission_id", name="SubmissionMention"),
    )
    def get(self, request: Request, submission_id: UUID) -> Response:
        rows = references.mentions(self.user, access_submission(self.user, submission_id))
        return self.page(self.paging, MentionReply, rows, submission_id=submission_id)
