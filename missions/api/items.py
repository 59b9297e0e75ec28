from typing import Any
from uuid import UUID

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from missions.access import access_proposal
from missions.models import ProposalItem
from missions.proposals import items
from prove2me.api.fields import ChoiceField, TextField
from prove2me.api.operations import operation
from prove2me.api.permissions import HumanOnly
from prove2me.api.validation import Schema
from prove2me.api.views import ApiView
from prove2me.lookups import get_by_id
from theorems.access import access_theorem
from theorems.api.fields import MAX_PROSE, MAX_SOURCE, MAX_TITLE, DiagnosticReply, OptionalText, TagsField
from theorems.api.publications import ProblemBody
from theorems.models import Publication


class KindBody(Schema):
    kind = ChoiceField(ProposalItem.Kind.values)


class ReferenceBody(Schema):
    theorem_id = serializers.UUIDField(help_text="Of a theorem, or a definition's id.")


class ReadbackBody(Schema):
    readback = OptionalText(max_length=MAX_PROSE)
    readback_model = OptionalText(max_length=MAX_TITLE)


class TheoremDraft(ProblemBody, ReadbackBody):
    pass


class DefinitionDraft(ReadbackBody):
    """Takes a theorem's keys too. Where both are sent, the later field wins, which is the definition's own."""

    theorem_name = TextField(source="name", required=False)
    definition_name = TextField(source="name", required=False)
    theorem_title = OptionalText(source="title", max_length=MAX_TITLE)
    definition_title = OptionalText(source="title", max_length=MAX_TITLE)
    formal_statement = TextField(source="preamble", required=False, allow_blank=True)
    definition = TextField(source="preamble", required=False)
    natural_language_statement = OptionalText(source="description", max_length=MAX_PROSE)
    source = OptionalText(max_length=MAX_SOURCE)  # type: ignore[assignment]
    tags = TagsField()

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if self.initial_data.get("preamble"):
            raise serializers.ValidationError({"preamble": "A definition has none: put this at the top of its code."})
        for column, key in (("name", "definition_name"), ("preamble", "definition")):
            if not attrs.get(column, self.partial):
                raise serializers.ValidationError({key: "This field is required."})
        return attrs


class TheoremItem(TheoremDraft):
    kind = ChoiceField([ProposalItem.Kind.THEOREM.value])


class DefinitionItem(DefinitionDraft):
    kind = ChoiceField([ProposalItem.Kind.DEFINITION.value])


class ReferenceItem(ReferenceBody):
    kind = ChoiceField([ProposalItem.Kind.REFERENCE.value])


DRAFTS: dict[str, type[Schema]] = {
    ProposalItem.Kind.THEOREM: TheoremDraft,
    ProposalItem.Kind.DEFINITION: DefinitionDraft,
}


class DigestBody(Schema):
    digest = TextField(
        required=False, help_text="The `digest` that was read. If it has changed since, this is refused."
    )


class ItemConfirmBody(DigestBody):
    version = serializers.IntegerField(required=False, help_text="The item's version when it was read.")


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

    def to_representation(self, instance: ProposalItem) -> dict[str, Any]:
        shown = super().to_representation(instance)
        if instance.is_definition:
            text = instance.text
            shown |= {"definition_name": text.name, "definition_title": text.title, "definition": text.preamble}
            shown |= {"preamble": "", "formal_statement": text.preamble}
        return shown


class ItemsView(ApiView):
    @operation(
        "Add a draft, or a reference to published work. A draft of the same name is overwritten.",
        body=(TheoremItem, DefinitionItem, ReferenceItem),
        reply=ItemReply,
        status=(201, 200),
    )
    def post(self, request: Request, proposal_id: UUID) -> Response:
        proposal = access_proposal(self.user, proposal_id)
        kind = self.body(KindBody)["kind"]
        if kind in DRAFTS:
            item, is_new = items.put_draft(proposal, kind, **self.body(DRAFTS[kind]))
        else:
            item, is_new = items.add_reference(proposal, access_theorem(self.user, **self.body(ReferenceBody))), True
        return self.reply(ItemReply, item, status=201 if is_new else 200)


class ItemView(ApiView):
    @operation("Edit a draft, which clears its confirmation.", body=(TheoremDraft, DefinitionDraft), reply=ItemReply)
    def patch(self, request: Request, proposal_id: UUID, item_id: UUID) -> Response:
        proposal = access_proposal(self.user, proposal_id)
        schema = DefinitionDraft if get_by_id(proposal.items.all(), item_id).is_definition else TheoremDraft
        return self.reply(ItemReply, items.edit_draft(proposal, item_id, **self.body(schema)))

    @operation("Remove an item, also from the order, the goal and the milestones.")
    def delete(self, request: Request, proposal_id: UUID, item_id: UUID) -> Response:
        items.remove(access_proposal(self.user, proposal_id), item_id)
        return Response(status=204)


class ItemConfirmView(ApiView):
    permission_classes = [HumanOnly]

    @operation("Vouch that an item says what it should.", body=ItemConfirmBody, reply=ItemReply)
    def post(self, request: Request, proposal_id: UUID, item_id: UUID) -> Response:
        proposal = access_proposal(self.user, proposal_id)
        body = self.body(ItemConfirmBody)
        items.confirm(proposal, {item_id: body.get("digest")}, body.get("version"))
        return self.reply(ItemReply, get_by_id(proposal.items.all(), item_id))
