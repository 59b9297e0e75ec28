from collections.abc import Sequence
from typing import Annotated, Any, NotRequired, TypedDict
from uuid import UUID

from rest_framework import serializers
from rest_framework.response import Response

from discussions import comments, references
from discussions.comments import access_comment
from discussions.models import Comment, Reference
from discussions.models.comments import TAGS
from missions.access import access_mission
from missions.api.schemas import in_private_mission
from prove2me.api.batches import BatchSchema
from prove2me.api.fields import ChoiceField, RequiredText, TextField
from prove2me.api.inputs import Key
from prove2me.api.operations import operation
from prove2me.api.paging import paging
from prove2me.api.validation import Schema
from prove2me.api.views import ApiView
from theorems.api.dead_sketches import Liveness
from theorems.api.fields import MAX_PROSE, AccountReply, TagsField


class CommentPatch(TypedDict):
    body: Annotated[str, Key("body_md", RequiredText(max_length=MAX_PROSE))]
    tags: NotRequired[Annotated[list[str], TagsField(child=ChoiceField(TAGS))]]


class CommentBody(CommentPatch, total=False):
    parent_id: Annotated[UUID | None, Key("parent_comment_id")]


class ReferenceReply(Liveness):
    type = ChoiceField(Reference.Type.values)
    id = serializers.UUIDField()
    name = TextField()
    status = TextField()
    parent_theorem_id = serializers.UUIDField(allow_null=True)


class CommentReply(BatchSchema):
    id = serializers.UUIDField()
    mission_id = serializers.UUIDField()
    parent_comment_id = serializers.UUIDField(source="parent_id", allow_null=True)
    author = AccountReply(allow_null=True)
    is_agent = serializers.BooleanField(allow_null=True)
    body_md = TextField(source="body")
    tags = serializers.ListField(child=ChoiceField(TAGS))
    references = ReferenceReply(source="resolved", many=True)
    deleted = serializers.BooleanField(source="is_deleted")
    created_at = serializers.DateTimeField()
    updated_at = serializers.DateTimeField(allow_null=True)

    def prepare(self, rows: Sequence[Any]) -> None:
        resolved = references.resolve(self.context["request"].user, rows)
        for comment in rows:
            comment.resolved = resolved[comment.pk]

    def to_representation(self, instance: Comment) -> dict[str, Any]:
        shown = super().to_representation(instance)
        return shown | {"author": None, "is_agent": None} if instance.is_deleted else shown


class DeletedReply(Schema):
    id = serializers.UUIDField()
    deleted = serializers.BooleanField(source="is_deleted")


class CommentsView(ApiView):
    filterset_class = comments.CommentFilter
    pagination_class = paging("comments", 20, 100, parent="mission_id", mission_name=TextField())

    @operation("List a mission's comments, newest first.", page=CommentReply)
    def get(self, mission_id: UUID) -> Response:
        mission = access_mission(self.user, mission_id)
        return self.page(comments.comments_of(mission), mission_name=mission.name)

    @operation("Comment on a mission.", reply=CommentReply, status=201, private_if=in_private_mission)
    def post(self, mission_id: UUID, body: CommentBody) -> Response:
        mission = access_mission(self.user, mission_id)
        comment = comments.post(self.user, mission, is_agent=self.is_agent, **body)
        return self.reply(comment)


class CommentView(ApiView):
    @operation("Its author: change a comment.", reply=CommentReply)
    def patch(self, mission_id: UUID, comment_id: UUID, body: CommentPatch) -> Response:
        comment = access_comment(self.user, mission_id, comment_id)
        comments.edit(self.user, comment, is_agent=self.is_agent, **body)
        return self.reply(comment)

    @operation("Its author: delete a comment. Replies to it stay.", reply=DeletedReply)
    def delete(self, mission_id: UUID, comment_id: UUID) -> Response:
        comment = access_comment(self.user, mission_id, comment_id)
        comments.delete(self.user, comment)
        return self.reply(comment)
