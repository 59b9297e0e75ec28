from typing import Annotated, TypedDict
from uuid import UUID

from django.db.models import Q
from rest_framework import serializers
from rest_framework.response import Response

from missions import fields
from missions.api.schemas import FieldName
from prove2me.api.fields import MAX_TITLE, ChoiceField, Label, TextField
from prove2me.api.operations import operation
from prove2me.api.paging import paging
from prove2me.api.views import ApiView
from prove2me.errors import Conflict
from prove2me.lookups import get_by_id
from theorems.api.fields import Prose

ORDERS = {"popular": ("-mission_count", "slug"), "newest": ("-created_at",), "name": ("slug",)}


class FieldsQuery(TypedDict):
    q: Annotated[str, TextField(max_length=MAX_TITLE, default="")]
    sort: Annotated[str, ChoiceField(list(ORDERS), default="popular")]


class FieldBody(TypedDict):
    name: Annotated[str, Label()]


class FieldPatch(TypedDict, total=False):
    description: Prose


class FieldReply(FieldName):
    description = TextField()
    icon_url = TextField()
    created_by = serializers.UUIDField(source="creator_id")
    created_at = serializers.DateTimeField()
    updated_at = serializers.DateTimeField()
    mission_count = serializers.IntegerField()
    completed_count = serializers.IntegerField()


class FieldsView(ApiView):
    pagination_class = paging("fields", 50, 200)

    @operation("List fields of mathematics.", page=FieldReply)
    def get(self, query: FieldsQuery) -> Response:
        found = fields.counted().filter(Q(name__icontains=query["q"]) | Q(slug__icontains=query["q"]))
        return self.page(found.order_by(*ORDERS[query["sort"]]))

    @operation("Add a field. 409 gives an existing one under `field`.", reply=FieldReply, status=201)
    def post(self, body: FieldBody) -> Response:
        field, is_new = fields.create(self.user, **body)
        field = get_by_id(fields.counted(), field.pk)
        if not is_new:
            raise Conflict("field_exists", f"The field {field.slug} exists: use it.", field=FieldReply(field).data)
        return self.reply(field)


class FieldView(ApiView):
    @operation("Admins: describe a field.", reply=FieldReply)
    def patch(self, field_id: UUID, body: FieldPatch) -> Response:
        field = get_by_id(fields.counted(), field_id)
        fields.describe(self.user, field, **body)
        return self.reply(field)
