from collections.abc import Mapping, Sequence
from typing import Annotated, Any, NotRequired, TypedDict, final
from uuid import UUID

from django.db.models import Sum, prefetch_related_objects
from rest_framework import serializers
from rest_framework.response import Response

from missions import campaigning
from missions.access import access_own_proposal, access_proposal, own_proposals
from missions.api.items import DigestBody, ItemReply
from missions.api.schemas import PitchBody, PitchReply, in_private_proposal
from missions.models import Proposal, Review
from missions.proposals import drafting, launching
from missions.proposals.items import MAX_ITEMS
from prove2me import waiting
from prove2me.api.batches import BatchSchema
from prove2me.api.budget import text_bytes
from prove2me.api.fields import ChoiceField, Ids, Label, TextField
from prove2me.api.inputs import Key, validate
from prove2me.api.operations import operation
from prove2me.api.paging import paging
from prove2me.api.permissions import HumanOnly
from prove2me.api.privacy import Privacy
from prove2me.api.validation import Schema
from prove2me.api.views import ApiView
from prove2me.errors import Invalid
from theorems.api.fields import LONG_TEXTS, OptionalText, Prose, WaitQuery
from theorems.environments import registry

STAGES = {"editable": Proposal.EDITABLE, "review": (Proposal.Status.IN_REVIEW,)}
ITEM_TEXTS = [f"{holder}__{text}" for holder in ("items", "items__theorem") for text in LONG_TEXTS]
FROM_THE_TEMPLATE = ("mission_type", "env", "field_ids")


class ProposalsQuery(TypedDict, total=False):
    stage: Annotated[str, ChoiceField(list(STAGES))]


class ProposalPlacement(Privacy, total=False):
    campaign_id: UUID | None


class Pitch(PitchBody, ProposalPlacement):
    pass


@final
class ProposalBody(TypedDict):
    pitch: Pitch
    env: NotRequired[Annotated[str, OptionalText()]]


@final
class CampaignProposalBody(Privacy):
    campaign_id: UUID
    name: NotRequired[Annotated[str, Label()]]
    description: NotRequired[Prose]


class ProposalPatch(Pitch, total=False):
    goal_id: Annotated[UUID | None, Key("main_item_id")]
    item_order: Annotated[list[UUID], Ids(max_length=MAX_ITEMS)]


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
    item_order = Ids()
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


def _start_chosen(view: ApiView, sent: Mapping[str, Any]) -> type:
    if not validate(ProposalPlacement, sent).get("campaign_id"):
        return ProposalBody
    if fixed := [key for key in FROM_THE_TEMPLATE if key in sent]:
        raise Invalid("set_by_campaign", f"The campaign's template sets {', '.join(fixed)}: leave that out.")
    return CampaignProposalBody


class ProposalsView(ApiView):
    pagination_class = paging("proposals", 20, 100, weight=Sum(text_bytes(*ITEM_TEXTS)))

    @operation("List your proposals, newest first.", page=ProposalReply)
    def get(self, query: ProposalsQuery) -> Response:
        rows = own_proposals(self.user).order_by("-created_at")
        if stage := query.get("stage"):
            rows = rows.filter(status__in=STAGES[stage])
        return self.page(rows)

    @operation(
        "Start a proposal: an empty one, or with `campaign_id` one from that campaign's template.",
        choose=_start_chosen,
        reply=ProposalDetail,
        status=201,
    )
    def post(self, body: ProposalBody | CampaignProposalBody) -> Response:
        if "pitch" in body:
            return self.reply(drafting.create(self.user, registry.find(body.get("env")), **body["pitch"]))
        return self.reply(drafting.create_for_campaign(self.user, **body))


class ProposalView(ApiView):
    @operation("Read a proposal of yours or of your team, with its reviews.", reply=ProposalDetail)
    def get(self, proposal_id: UUID, query: WaitQuery) -> Response:
        proposal = access_proposal(self.user, proposal_id)
        reply = self.reply(proposal)
        return waiting.hold(reply, proposal.pk) if proposal.is_publishing else reply

    @operation("Change your proposal. `main_item_id` is its goal.", reply=ProposalDetail)
    def patch(self, proposal_id: UUID, body: ProposalPatch) -> Response:
        proposal = access_own_proposal(self.user, proposal_id)
        drafting.edit(proposal, **body)
        return self.reply(proposal)


class SubmitView(ApiView):
    permission_classes = [HumanOnly]

    @operation(
        "Submit a proposal. Its drafts are published together or not at all.",
        reply=ProposalDetail,
        status=202,
        private_if=in_private_proposal,
    )
    def post(self, proposal_id: UUID, body: DigestBody) -> Response:
        proposal = access_own_proposal(self.user, proposal_id)
        launching.submit(proposal, body.get("digest"))
        return self.reply(proposal)


class CheckView(ApiView):
    @operation(
        "Compile its drafts without publishing them. Once `publishing` is false, each that failed has an `outcome`.",
        reply=ProposalDetail,
        status=202,
        private_if=in_private_proposal,
    )
    def post(self, proposal_id: UUID) -> Response:
        proposal = access_own_proposal(self.user, proposal_id)
        launching.check(proposal)
        return self.reply(proposal)

    @operation("Stop the judge's work on its drafts, and publish none. 409 unless `publishing`.", reply=ProposalDetail)
    def delete(self, proposal_id: UUID) -> Response:
        proposal = access_own_proposal(self.user, proposal_id)
        launching.stop(proposal)
        return self.reply(proposal)
