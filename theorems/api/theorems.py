from typing import Any
from uuid import UUID

from django.db.models import Prefetch, prefetch_related_objects
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from prove2me.api.fields import ChoiceField, TextField
from prove2me.api.validation import Schema
from prove2me.api.views import ApiView
from theorems.access import access_theorem
from theorems.models import Audit, Module, Theorem


class AuditReply(Schema):
    audit_id = serializers.UUIDField(source="id")
    reviewer_id = serializers.UUIDField()
    reviewer_username = TextField(source="reviewer.username")
    decision = ChoiceField(Audit.Decision.values)
    comment = TextField()
    created_at = serializers.DateTimeField()


class CompactTheorem(Schema):
    """Older clients ask for definitions here too, and get their code as `definition`."""

    theorem_id = serializers.UUIDField(source="id")
    theorem_name = TextField(source="name")
    theorem_title = TextField(source="title")
    status = ChoiceField(Theorem.Status.values)
    preamble = TextField()
    formal_statement = TextField()

    def to_representation(self, instance: Theorem) -> dict[str, Any]:
        shown = super().to_representation(instance)
        return shown | {"preamble": "", "definition": instance.preamble} if instance.is_definition else shown


class Metadata(Schema):
    natural_language_statement = TextField(source="description")
    source = TextField()  # type: ignore[assignment]
    tags = serializers.ListField(child=TextField())
    vote_count = serializers.IntegerField()
    visibility = ChoiceField(["public", "private"])
    mathlib_rev = TextField(source="environment.revision")
    env_display_name = TextField(source="environment.display_name")
    created_by = serializers.UUIDField(source="creator_id")
    created_by_username = TextField(source="creator.username")
    created_at = serializers.DateTimeField()
    deprecated_at = serializers.DateTimeField(allow_null=True)


class Detail(Metadata):
    deprecated_by = serializers.UUIDField(source="deprecated_by_id", allow_null=True)
    readback = TextField()
    audits = AuditReply(many=True)
    module = TextField(source="module_name")
    checked_statement = TextField(source="module.checked_statement")
    has_metaprograms = serializers.BooleanField(source="module.has_metaprograms")

    def to_representation(self, instance: Theorem) -> dict[str, Any]:
        light_module = Prefetch("module", Module.objects.only("checked_statement", "has_metaprograms"))
        prefetch_related_objects([instance], light_module, "audits__reviewer")
        return super().to_representation(instance)


class TheoremDetail(CompactTheorem, Detail):
    pass


class TheoremView(ApiView):
    def get(self, request: Request, theorem_id: UUID) -> Response:
        return self.reply(TheoremDetail, access_theorem(self.user, theorem_id))
