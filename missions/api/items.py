from collections.abc import Mapping
from typing import Annotated, Any, Literal, TypedDict
from uuid import UUID

from rest_framework import serializers
from rest_framework.response import Response

from missions.access import access_own_proposal
from missions.api.schemas import in_private_proposal
from missions.models import ProposalItem
from missions.proposals import items
from prove2me.api.fields import MAX_TITLE, ChoiceField, TextField
from prove2me.api.inputs import Key, checked_by, validate
from prove2me.api.operations import operation
from prove2me.api.permissions import HumanOnly
from prove2me.api.validation import Schema
from prove2me.api.views import ApiView
from prove2me.lookups import get_by_id
from theorems.access import access_theorem
from theorems.api.fields import MAX_PROSE, DiagnosticReply, FindingReply, OptionalText, Prose, Source, Tags, Title
from theorems.api.publications import ProblemBody
from theorems.models import Publication


class KindBody(TypedDict):
    kind: Annotated[str, ChoiceField(ProposalItem.Kind.values)]


class ReferenceBody(TypedDict):
    theorem_id: Annotated[UUID, serializers.UUIDField(help_text="Of a theorem, or a definition's id.")]


class ReadbackBody(TypedDict, total=False):
    readback: Prose
    readback_model: Annotated[str, OptionalText(max_length=MAX_TITLE)]


class TheoremDraft(ProblemBody, ReadbackBody):
    pass


def _require_definition(values: Mapping[str, Any], serializer: Schema) -> None:
    if serializer.initial_data.get("preamble"):
        raise serializers.ValidationError(
            {"preamble": "A definition has no preamble: put this at the top of its code."}
        )
    for column, key in (("name", "definition_name"), ("preamble", "definition")):
        if not values.get(column, serializer.partial):
            raise serializers.ValidationError({key: "This field is required."})


@checked_by(_require_definition)
class DefinitionDraft(ReadbackBody, total=False):
    """Takes a theorem's keys too."""

    name: Annotated[str, Key("theorem_name"), Key("definition_name")]
    title: Annotated[Title, Key("definition_title", OptionalText(max_length=MAX_TITLE))]
    preamble: Annotated[str, Key("formal_statement", TextField(allow_blank=True)), Key("definition")]
    description: Annotated[str, Key("natural_language_statement", OptionalText(max_length=MAX_PROSE))]
    source: Source
    tags: Tags


class TheoremItem(TheoremDraft):
    kind: Literal["theorem"]


@checked_by(_require_definition)
class DefinitionItem(DefinitionDraft):
    kind: Literal["definition"]


class ReferenceItem(ReferenceBody):
    kind: Literal["reference"]


class DigestBody(TypedDict, total=False):
    digest: Annotated[str, TextField(help_text="The `digest` that was read. If it has changed since, this is refused.")]


class ItemConfirmBody(DigestBody, total=False):
    version: Annotated[int, serializers.IntegerField(help_text="The item's version when it was read.")]


class OutcomeReply(Schema):
    job_id = serializers.UUIDField(source="id")
    status = ChoiceField(Publication.Status.values)
    error_code = TextField()
    error_message = TextField()
    retryable = serializers.BooleanField()
    diagnostics = DiagnosticReply(many=True)


class ItemFlagReply(Schema):
    comment = TextField()
    reviewer = TextField(source="reviewer.username")
    text_changed = serializers.BooleanField()
    created_at = serializers.DateTimeField()


class ItemReply(Schema):
    id = serializers.UUIDField()
    kind = ChoiceField(ProposalItem.Kind.values)
    theorem_id = serializers.UUIDField(allow_null=True)
    version = serializers.IntegerField()
    digest = TextField()
    confirmed = serializers.BooleanField(source="is_confirmed")
    theorem_name = TextField(source="text.name")
    theorem_title = TextField(source="text.title")
    preamble = TextField(source="text.preamble")
    formal_statement = TextField(source="text.formal_statement")
    definition_name = TextField(required=False)
    definition_title = TextField(required=False)
    definition = TextField(required=False)
    natural_language_statement = TextField(source="text.description")
    source = TextField(source="text.source")  # type: ignore[assignment]
    tags = serializers.ListField(source="text.tags", child=TextField())
    readback = TextField(source="current_readback")
    readback_model = TextField(source="text.readback_model")
    readback_stale = serializers.BooleanField(source="readback_is_stale")
    outcome = OutcomeReply(source="publication", allow_null=True)
    flags = ItemFlagReply(many=True)
    findings = FindingReply(many=True)

    def to_representation(self, instance: ProposalItem) -> dict[str, Any]:
        shown = super().to_representation(instance)
        if instance.is_definition:
            text = instance.text
            shown |= {"definition_name": text.name, "definition_title": text.title, "definition": text.preamble}
            shown |= {"preamble": "", "formal_statement": text.preamble}
        return shown


def _kind_sent(view: ApiView, sent: Mapping[str, Any]) -> type:
    shapes = {"theorem": TheoremItem, "definition": DefinitionItem, "reference": ReferenceItem}
    return shapes[validate(KindBody, sent)["kind"]]


def _kind_stored(view: ApiView, sent: Mapping[str, Any]) -> type:
    item = get_by_id(access_own_proposal(view.user, view.kwargs["proposal_id"]).items.all(), view.kwargs["item_id"])
    return DefinitionDraft if item.is_definition else TheoremDraft


class ItemsView(ApiView):
    @operation(
        "Add a draft, or a reference to published work. A draft of the same name is overwritten.",
        reply=ItemReply,
        status=(201, 200),
        choose=_kind_sent,
        private_if=in_private_proposal,
    )
    def post(self, proposal_id: UUID, body: TheoremItem | DefinitionItem | ReferenceItem) -> Response:
        proposal = access_own_proposal(self.user, proposal_id)
        if body["kind"] == "reference":
            return self.reply(items.add_reference(proposal, access_theorem(self.user, body["theorem_id"])))
        item, is_new = items.put_draft(proposal, **body)
        return self.reply(item, status=201 if is_new else 200)


class ItemView(ApiView):
    @operation("Edit a draft, which clears its confirmation.", reply=ItemReply, choose=_kind_stored)
    def patch(self, proposal_id: UUID, item_id: UUID, body: TheoremDraft | DefinitionDraft) -> Response:
        proposal = access_own_proposal(self.user, proposal_id)
        return self.reply(items.edit_draft(proposal, item_id, **body))

    @operation("Remove an item, also from the order, the goal and the milestones.")
    def delete(self, proposal_id: UUID, item_id: UUID) -> None:
        items.remove(access_own_proposal(self.user, proposal_id), item_id)


class ItemConfirmView(ApiView):
    permission_classes = [HumanOnly]

    @operation("Confirm that an item says what it should.", reply=ItemReply, private_if=in_private_proposal)
    def post(self, proposal_id: UUID, item_id: UUID, body: ItemConfirmBody) -> Response:
        proposal = access_own_proposal(self.user, proposal_id)
        items.confirm(proposal, {item_id: body.get("digest")}, body.get("version"))
        return self.reply(get_by_id(proposal.items.all(), item_id))

    @operation("Take back your confirmation of an item.", reply=ItemReply)
    def delete(self, proposal_id: UUID, item_id: UUID) -> Response:
        proposal = access_own_proposal(self.user, proposal_id)
        items.unconfirm(proposal, item_id)
        return self.reply(get_by_id(proposal.items.all(), item_id))
