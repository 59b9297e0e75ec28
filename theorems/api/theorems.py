from typing import Annotated, Any, TypedDict
from uuid import UUID

from django.db.models import prefetch_related_objects
from rest_framework import serializers
from rest_framework.response import Response

from prove2me.api.fields import ChoiceField, TextField
from prove2me.api.operations import operation
from prove2me.api.paging import paging
from prove2me.api.validation import Schema
from prove2me.api.views import ApiView
from theorems import claims, origins
from theorems.access import access_definition, access_theorem, visible_descriptions
from theorems.api import guidelines
from theorems.api.claims import ClaimReply
from theorems.api.fields import AccountReply, Description, Reason, Source, TagsField, Title
from theorems.curation import editing, ratings, removal
from theorems.models import Audit, Claim, Theorem
from theorems.models.modules import light_module


class TextRead(Schema):
    theorem_title = TextField(source="title")
    natural_language_statement = TextField(source="description")
    source = TextField()  # type: ignore[assignment]

    def get_attribute(self, instance: Audit) -> Audit | None:
        return instance if instance.text_changed else None


class AuditReply(Schema):
    audit_id = serializers.UUIDField(source="id")
    reviewer_id = serializers.UUIDField()
    reviewer_username = TextField(source="reviewer.username")
    decision = ChoiceField(Audit.Decision.values)
    comment = TextField()
    text_changed = serializers.BooleanField(help_text="The title, description or source has changed since.")
    text_read = TextRead(allow_null=True, help_text="What the moderator read, if it has changed since.")
    created_at = serializers.DateTimeField()


class CompactTheorem(Schema):
    """Older clients ask for definitions here too, and get their code as `definition`."""

    theorem_id = serializers.UUIDField(source="id")
    theorem_name = TextField(source="name")
    theorem_title = TextField(source="title")
    status = ChoiceField(Theorem.Status.values)
    preamble = TextField()
    formal_statement = TextField()
    definition = TextField(required=False)

    def to_representation(self, instance: Theorem) -> dict[str, Any]:
        shown = super().to_representation(instance)
        is_definition = instance.status == Theorem.Status.DEFINITION
        return shown | {"preamble": "", "definition": instance.preamble} if is_definition else shown


class Metadata(Schema):
    natural_language_statement = TextField(source="description")
    source = TextField()  # type: ignore[assignment]
    tags = serializers.ListField(child=TextField())
    vote_count = serializers.IntegerField()
    visibility = ChoiceField(["public", "private"])
    team_id = serializers.UUIDField(allow_null=True)
    mathlib_rev = TextField(source="environment.revision")
    env_display_name = TextField(source="environment.display_name")
    created_by = serializers.UUIDField(source="creator_id")
    created_by_username = TextField(source="creator.username")
    created_at = serializers.DateTimeField()
    deprecated_at = serializers.DateTimeField(allow_null=True)
    outdated = serializers.BooleanField(source="is_outdated", help_text="Private work that it imports was replaced.")


class RatingSummary(Schema):
    mean = serializers.FloatField(allow_null=True)
    count = serializers.IntegerField()

    def get_attribute(self, instance: Theorem) -> dict[str, Any]:
        return ratings.summary(instance)


class OriginReply(Schema):
    project_id = serializers.UUIDField()
    project_name = TextField()
    file = TextField()
    line = serializers.IntegerField()

    def get_attribute(self, instance: Theorem) -> origins.Origin | None:
        return origins.projects.origin(self.context["request"].user, instance)


class Detail(Metadata):
    origin = OriginReply(allow_null=True, help_text="Where it stands in a pushed project.")
    deprecated_by = serializers.UUIDField(source="deprecated_by_id", allow_null=True)
    replaced_at = serializers.DateTimeField(allow_null=True, help_text="When it last got new Lean, or new imports.")
    recompile_error = TextField(help_text="Lean's message, if it is outdated and no longer compiles.")
    readback = TextField()
    audits = AuditReply(many=True)
    rating = RatingSummary()
    module = TextField(source="module_name")
    checked_statement = TextField(source="module.checked_statement")
    has_metaprograms = serializers.BooleanField(source="module.has_metaprograms")

    def to_representation(self, instance: Theorem) -> dict[str, Any]:
        prefetch_related_objects([instance], light_module(), "audits__reviewer")
        return super().to_representation(instance)


class TheoremReply(CompactTheorem, Metadata):
    pass


class CurrentClaim(ClaimReply):
    def get_attribute(self, instance: Theorem) -> Claim | None:
        return claims.claim_on(instance)


class TheoremDetail(CompactTheorem, Detail):
    claimed_by = CurrentClaim(allow_null=True)


class EditedTheorem(TheoremDetail):
    guidelines = TextField(required=False)


class CompactDefinition(Schema):
    definition_id = serializers.UUIDField(source="id")
    definition_name = TextField(source="name")
    definition_title = TextField(source="title")
    definition = TextField(source="preamble")


class DefinitionReply(CompactDefinition, Metadata):
    pass


class DefinitionDetail(CompactDefinition, Detail):
    pass


class TheoremPatch(TypedDict, total=False):
    description: Description
    title: Title
    source: Source
    tags: Annotated[list[str], TagsField(allow_null=False)]
    deprecated: bool
    reason: Reason


class DeleteQuery(TypedDict, total=False):
    cascade: bool


class DeletedWork(Schema):
    deleted = serializers.ListField(child=serializers.UUIDField())


class VersionReply(Schema):
    id = serializers.UUIDField()
    content = TextField()
    reason = TextField()
    created_at = serializers.DateTimeField()
    is_original = serializers.BooleanField()
    editor = AccountReply(allow_null=True)


class TheoremView(ApiView):
    @operation("Read a theorem.", reply=TheoremDetail)
    def get(self, theorem_id: UUID) -> Response:
        return self.reply(access_theorem(self.user, theorem_id))

    @operation("Edit your theorem's texts and tags, or deprecate it. This changes no Lean code.", reply=EditedTheorem)
    def patch(self, theorem_id: UUID, body: TheoremPatch) -> Response:
        theorem = access_theorem(self.user, theorem_id)
        earlier = theorem.description
        editing.edit_theorem(self.user, theorem, **body)
        reminder: dict[str, Any] = {"guidelines": guidelines.STATEMENT} if theorem.description != earlier else {}
        return self.reply(theorem, **reminder)

    @operation(
        "Delete a private theorem or definition with its submissions, and free its name. "
        "409 if other work rests on it, unless `cascade`.",
        reply=DeletedWork,
    )
    def delete(self, theorem_id: UUID, query: DeleteQuery) -> Response:
        return self.reply({"deleted": removal.delete(self.user, access_theorem(self.user, theorem_id), **query)})


class DefinitionView(ApiView):
    @operation("Read a definition.", reply=DefinitionDetail)
    def get(self, definition_id: UUID) -> Response:
        return self.reply(access_definition(self.user, definition_id))


class DescriptionVersionsView(ApiView):
    pagination_class = paging("versions", 20, 100, parent="theorem_id")

    @operation("List a description's versions, newest first. Empty until it is edited.", page=VersionReply)
    def get(self, theorem_id: UUID) -> Response:
        versions = visible_descriptions(self.user).filter(theorem=access_theorem(self.user, theorem_id))
        return self.page(versions.select_related("editor"))
