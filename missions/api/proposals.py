from collections.abc import Sequence
from typing import Any
from uuid import UUID

from django.db.models import prefetch_related_objects
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from missions import campaigning
from missions.access import access_proposal, own_proposals
from missions.api.items import DigestBody, ItemReply
from missions.api.schemas import VISIBILITIES, Label, PitchBody, PitchReply
from missions.models import Proposal, Review
from missions.proposals import drafting, launching
from missions.proposals.items import MAX_ITEMS
from prove2me import waiting
from prove2me.api.batches import BatchSchema
from prove2me.api.fields import ChoiceField, TextField
from prove2me.api.operations import operation
from prove2me.api.paging import Paging
from prove2me.api.permissions import HumanOnly
from prove2me.api.validation import Schema
from prove2me.api.views import ApiView
from prove2me.errors import Invalid
from theorems.api.fields import MAX_PROSE, OptionalText, WaitQuery
from theorems.environments import registry

STAGES = {"editable": Proposal.EDITABLE, "review": (Proposal.Status.IN_REVIEW,)}
FROM_THE_TEMPLATE = ("mission_type", "env", "field_ids")


class ProposalsQuery(Schema):
    stage = ChoiceField(list(STAGES), required=False)


class ProposalPlacement(Schema):
    visibility = ChoiceField(VISIBILITIES, required=False)
    campaign_id = serializers.UUIDField(required=False, allow_null=True)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if "visibility" in attrs:
            attrs["is_private"] = attrs.pop("visibility") == "private"
        return attrs


class ProposalBody(PitchBody, ProposalPlacement):
    env = OptionalText()


class CampaignProposalBody(ProposalPlacement):
    name = Label(required=False)
    description = OptionalText(max_length=MAX_PROSE)


class ProposalPatch(PitchBody, ProposalPlacement):
    main_item_id = serializers.UUIDField(source="goal_id", allow_null=True)
    item_order = serializers.ListField(child=serializers.UUIDField(), max_length=MAX_ITEMS)


class FlagReply(Schema):
    slug = TextField()
    name = TextField()


class FlagDetail(FlagReply):
    template_statement = TextField()


class ReviewReply(Schema):
    decision = ChoiceField(Review.Decision.values)
    report = TextField()
    reviewer = TextField(source="reviewer.username")
    created_at = serializers.DateTimeField()


class ProposalReply(BatchSchema, PitchReply):
    status = ChoiceField(Proposal.Status.values)
    publishing = serializers.BooleanField(source="is_publishing")
    main_item_id = serializers.UUIDField(source="goal_id", allow_null=True)
    item_order = serializers.ListField(child=serializers.UUIDField())
    items = ItemReply(many=True)
    campaign_id = serializers.UUIDField(allow_null=True)
    campaign = FlagReply(source="described_flag", allow_null=True)
    submitted_at = serializers.DateTimeField(allow_null=True)
    mission_id = serializers.UUIDField(source="mission.id", allow_null=True)

    def prepare(self, rows: Sequence[Any]) -> None:
        of_items = ("items__publication", "items__theorem__audits__reviewer")
        prefetch_related_objects(rows, "fields", "environment", "mission", *of_items)
        flags = campaigning.campaigns.describe_flags({each.campaign_id for each in rows if each.campaign_id})
        for proposal in rows:
            proposal.described_flag = flags.get(proposal.campaign_id)


class ProposalDetail(ProposalReply):
    campaign = FlagDetail(source="described_flag", allow_null=True)
    reviews = ReviewReply(many=True)
    digest = TextField()

    def prepare(self, rows: Sequence[Any]) -> None:
        super().prepare(rows)
        prefetch_related_objects(rows, "reviews__reviewer")


class ProposalsView(ApiView):
    paging = Paging("proposals", 20, 100)

    @operation("List your proposals, newest first.", query=ProposalsQuery, page=paging.of(ProposalReply))
    def get(self, request: Request) -> Response:
        rows = own_proposals(self.user).order_by("-created_at")
        if stage := self.query(ProposalsQuery).get("stage"):
            rows = rows.filter(status__in=STAGES[stage])
        return self.page(self.paging, ProposalReply, rows)

    @operation(
        "Start a proposal: an empty one, or with `campaign_id` one from that campaign's template.",
        body=(ProposalBody, CampaignProposalBody),
        reply=ProposalDetail,
        status=201,
    )
    def post(self, request: Request) -> Response:
        if not self.body(ProposalPlacement).get("campaign_id"):
            body = self.body(ProposalBody)
            proposal = drafting.create(self.user, registry.find(body.pop("env", None)), **body)
        elif sent := [key for key in FROM_THE_TEMPLATE if key in request.data]:
            raise Invalid("set_by_campaign", f"The campaign's template sets {', '.join(sent)}: leave that out.")
        else:
            proposal = drafting.create_for_campaign(self.user, **self.body(CampaignProposalBody))
        return self.reply(ProposalDetail, proposal, status=201)


class ProposalView(ApiView):
    @operation("Read your proposal, with its reviews.", query=WaitQuery, reply=ProposalDetail)
    def get(self, request: Request, proposal_id: UUID) -> Response:
        self.query(WaitQuery)
        proposal = access_proposal(self.user, proposal_id)
        reply = self.reply(ProposalDetail, proposal)
        return waiting.hold(reply, proposal.pk) if proposal.is_publishing else reply

    @operation("Change your proposal. `main_item_id` is its goal.", body=ProposalPatch, reply=ProposalDetail)
    def patch(self, request: Request, proposal_id: UUID) -> Response:
        proposal = access_proposal(self.user, proposal_id)
        drafting.edit(proposal, **self.body(ProposalPatch))
        return self.reply(ProposalDetail, proposal)


class SubmitView(ApiView):
    permission_classes = [HumanOnly]

    @operation("Publish its drafts, all or none, and hand it in.", body=DigestBody, reply=ProposalDetail, status=202)
    def post(self, request: Request, proposal_id: UUID) -> Response:
        proposal = access_proposal(self.user, proposal_id)
        launching.submit(proposal, self.body(DigestBody).get("digest"))
        return self.reply(ProposalDetail, proposal, status=202)


class CheckView(ApiView):
    @operation(
        "Compile its drafts without publishing them. Once `publishing` is false, each that failed has an `outcome`.",
        reply=ProposalDetail,
        status=202,
    )
    def post(self, request: Request, proposal_id: UUID) -> Response:
        proposal = access_proposal(self.user, proposal_id)
        launching.check(proposal)
        return self.reply(ProposalDetail, proposal, status=202)
