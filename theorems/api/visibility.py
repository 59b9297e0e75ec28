from uuid import UUID

from rest_framework import serializers
from rest_framework.response import Response

from prove2me.api.fields import Ids, TextField
from prove2me.api.operations import operation
from prove2me.api.validation import Schema
from prove2me.api.views import ApiView
from theorems.access import access_theorem
from theorems.curation import visibility


class AttachmentReply(Schema):
    kind = TextField(help_text="submission, rating, claim, lesson or reaction.")
    id = TextField()


class DisclosureReply(Schema):
    made_public = Ids(source="disclosure.theorem_ids")
    also_public = AttachmentReply(source="disclosure.attachments", many=True)


class MadePublicReply(DisclosureReply):
    theorem_id = serializers.UUIDField()


class MakePublicView(ApiView):
    @operation(
        "Make private work public, with its submissions and dependencies. This cannot be undone.", reply=MadePublicReply
    )
    def post(self, theorem_id: UUID) -> Response:
        made_public = visibility.make_own_public(self.user, access_theorem(self.user, theorem_id))
        return self.reply({"theorem_id": theorem_id, "disclosure": made_public})
