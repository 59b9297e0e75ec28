from uuid import UUID

from rest_framework import serializers
from rest_framework.response import Response

from discussions import references
from discussions.models.comments import TAGS
from prove2me.api.fields import ChoiceField, TextField
from prove2me.api.operations import operation
from prove2me.api.paging import paging
from prove2me.api.validation import Schema
from prove2me.api.views import ApiView
from theorems.access import access_submission, access_theorem
from theorems.api.fields import AccountReply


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
    pagination_class = paging("mentions", 20, 100, parent="theorem_id")

    @operation("List the comments that link to a theorem or a definition.", page=MentionReply)
    def get(self, theorem_id: UUID) -> Response:
        rows = references.mentions(self.user, access_theorem(self.user, theorem_id))
        return self.page(rows)


class SubmissionMentionsView(ApiView):
    pagination_class = paging("mentions", 20, 100, parent="submission_id", name="SubmissionMention")

    @operation("List the comments that link to a submission.", page=MentionReply)
    def get(self, submission_id: UUID) -> Response:
        rows = references.mentions(self.user, access_submission(self.user, submission_id))
        return self.page(rows)
