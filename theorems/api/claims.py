from typing import Annotated, NotRequired, TypedDict
from uuid import UUID

from rest_framework import serializers
from rest_framework.response import Response

from prove2me.api.fields import EpochField, TextField
from prove2me.api.operations import operation
from prove2me.api.validation import Schema
from prove2me.api.views import ApiView
from prove2me.errors import Conflict
from theorems import claims
from theorems.access import access_theorem
from theorems.api.fields import Agent, OptionalText


class HolderBody(TypedDict, total=False):
    agent: Agent


class ClaimBody(HolderBody):
    minutes: Annotated[int, serializers.IntegerField(min_value=1, max_value=240, default=30)]
    note: NotRequired[Annotated[str, OptionalText(max_length=500)]]


class ClaimReply(Schema):
    theorem_id = serializers.UUIDField()
    user_id = serializers.UUIDField(source="account_id")
    username = TextField(source="account.username")
    agent = TextField()
    note = TextField()
    expires_at = EpochField()


class ClaimView(ApiView):
    @operation(
        "Say that you are working on an Open theorem, or renew that. 409 gives someone else's under `claim`.",
        reply=ClaimReply,
        private_if=lambda view, body: access_theorem(view.user, view.kwargs["theorem_id"]).is_private,
    )
    def put(self, theorem_id: UUID, body: ClaimBody) -> Response:
        try:
            claim = claims.take_claim(self.user, access_theorem(self.user, theorem_id), **body)
        except claims.Taken as taken:
            who = "Another agent of your account" if taken.claim.account == self.user else "Someone else"
            advice = f"{who} is working on this: pick another theorem, or submit without a claim."
            raise Conflict("claimed", advice, claim=ClaimReply(taken.claim).data) from None
        return self.reply(claim)

    @operation("Release your claim. With `agent`, only if that agent holds it.")
    def delete(self, theorem_id: UUID, query: HolderBody, body: HolderBody) -> None:
        # Many HTTP libraries cannot send a body with a DELETE.
        claims.release(self.user, access_theorem(self.user, theorem_id), **query | body)
