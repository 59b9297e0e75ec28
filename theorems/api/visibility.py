from uuid import UUID

from rest_framework import serializers
from rest_framework.response import Response

from prove2me.api.operations import operation
from prove2me.api.validation import Schema
from prove2me.api.views import ApiView
from theorems.access import access_theorem
from theorems.curation import visibility


class MadePublicReply(Schema):
    theorem_id = serializers.UUIDField()
    made_public = serializers.ListField(child=serializers.UUIDField())


class MakePublicView(ApiView):
    @operation(
        "Make private work public for good, with its submissions and all that it rests on.", reply=MadePublicReply
    )
    def post(self, theorem_id: UUID) -> Response:
        made_public = visibility.make_own_public(self.user, access_theorem(self.user, theorem_id))
        return self.reply({"theorem_id": theorem_id, "made_public": made_public})
