from typing import Annotated, TypedDict
from uuid import UUID

from rest_framework import serializers
from rest_framework.response import Response

from prove2me.api.fields import Ids
from prove2me.api.operations import operation
from prove2me.api.validation import Schema
from prove2me.api.views import ApiView
from prove2me.teams.access import access_team
from theorems.access import access_theorem
from theorems.curation import sharing

CASCADE = "Also share your other private work that rests on it, and the missions and projects that hold any."


class ShareBody(TypedDict):
    team_id: UUID
    cascade: Annotated[bool, serializers.BooleanField(default=False, help_text=CASCADE)]


class SharedReply(Schema):
    theorem_id = serializers.UUIDField()
    shared = Ids()


class ShareView(ApiView):
    @operation(
        "Give your private work to your team, with its submissions and dependencies. This cannot be undone.",
        reply=SharedReply,
    )
    def post(self, theorem_id: UUID, body: ShareBody) -> Response:
        theorem, team = access_theorem(self.user, theorem_id), access_team(self.user, body["team_id"])
        shared = sharing.share(self.user, theorem, team, cascade=body["cascade"])
        return self.reply({"theorem_id": theorem_id, "shared": shared})
