"""The milestones of a proposal, which are marks on its items."""

from typing import Annotated, Any, TypedDict
from uuid import UUID

from rest_framework import serializers
from rest_framework.response import Response

from missions.access import access_own_proposal, access_proposal
from missions.api.schemas import in_private_proposal
from missions.models import Proposal
from missions.proposals import items
from prove2me.api.fields import Label, RequiredText, TextField
from prove2me.api.operations import operation
from prove2me.api.validation import Schema
from prove2me.api.views import ApiView
from prove2me.errors import NotFound
from theorems.api.fields import MAX_PROSE


class PlannedMilestonePatch(TypedDict):
    milestone_title: Annotated[str, Label()]
    milestone_description: Annotated[str, RequiredText(max_length=MAX_PROSE)]


class PlannedMilestoneBody(PlannedMilestonePatch):
    item_id: UUID


class PlannedMilestoneReply(Schema):
    item_id = serializers.UUIDField(source="item.id")
    title = TextField(source="item.milestone_title")
    milestone_title = TextField(source="item.milestone_title")
    milestone_description = TextField(source="item.milestone_description")
    sort_order = serializers.IntegerField()
    theorem_id = serializers.UUIDField(source="item.theorem_id", allow_null=True)


class PlannedMilestonesReply(Schema):
    proposal_id = serializers.UUIDField()
    milestones = PlannedMilestoneReply(many=True)
    total = serializers.IntegerField()


def _numbered(proposal: Proposal) -> list[dict[str, Any]]:
    return [{"item": item, "sort_order": place} for place, item in enumerate(items.milestones(proposal))]


def _one(proposal: Proposal, item_id: UUID) -> dict[str, Any]:
    for milestone in _numbered(proposal):
        if milestone["item"].pk == item_id:
            return milestone
    raise NotFound


class PlannedMilestonesView(ApiView):
    @operation("List a proposal's milestones, in item order.", reply=PlannedMilestonesReply)
    def get(self, proposal_id: UUID) -> Response:
        rows = _numbered(access_proposal(self.user, proposal_id))
        return self.reply({"proposal_id": proposal_id, "milestones": rows, "total": len(rows)})

    @operation(
        "Make a theorem item a milestone. It cannot be the goal.",
        reply=PlannedMilestoneReply,
        status=(201, 200),
        private_if=in_private_proposal,
    )
    def post(self, proposal_id: UUID, body: PlannedMilestoneBody) -> Response:
        proposal = access_own_proposal(self.user, proposal_id)
        is_new = items.put_milestone(proposal, **body)
        return self.reply(_one(proposal, body["item_id"]), status=201 if is_new else 200)


class PlannedMilestoneView(ApiView):
    @operation("Reword a proposal's milestone.", reply=PlannedMilestoneReply)
    def patch(self, proposal_id: UUID, item_id: UUID, body: PlannedMilestonePatch) -> Response:
        proposal = access_own_proposal(self.user, proposal_id)
        items.edit_milestone(proposal, item_id, **body)
        return self.reply(_one(proposal, item_id))

    @operation("Remove a proposal's milestone. The item stays.")
    def delete(self, proposal_id: UUID, item_id: UUID) -> None:
        items.remove_milestone(access_own_proposal(self.user, proposal_id), item_id)
