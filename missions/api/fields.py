from uuid import UUID

from django.db.models import Q
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from missions import fields
from missions.api.schemas import FieldName, Label
from prove2me.api.fields import ChoiceField, TextField
from prove2me.api.operations import operation
from prove2me.api.paging import Paging
from prove2me.api.validation import Schema
from prove2me.api.views import ApiView
from prove2me.errors import Conflict
from prove2me.lookups import get_by_id
from theorems.api.fields import MAX_PROSE, MAX_TITLE, OptionalText

ORDERS = {"popular": ("-mission_count", "slug"), "newest": ("-created_at",), "name": ("slug",)}


class FieldsQuery(Schema):
    q = TextField(max_length=MAX_TITLE, default="")
    sort = ChoiceField(list(ORDERS), default="popular")


class FieldBody(Schema):
    name = Label()


class FieldPatch(Schema):
    description = OptionalText(max_length=MAX_PROSE)


class FieldReply(FieldName):
    description = TextField()
    icon_url = TextField()
    created_by = serializers.UUIDField(source="creator_id")
    created_at = serializers.DateTimeField()
    updated_at = serializers.DateTimeField()
    mission_count = serializers.IntegerField()
    completed_count = serializers.IntegerField()


class FieldsView(ApiView):
    paging = Paging("fields", 50, 200)

    @operation("List fields of mathematics.", query=FieldsQuery, page=paging.of(FieldReply))
    def get(self, request: Request) -> Response:
        query = self.query(FieldsQuery)
        found = fields.counted().filter(Q(name__icontains=query["q"]) | Q(slug__icontains=query["q"]))
        return self.page(self.paging, FieldReply, found.order_by(*ORDERS[query["sort"]]))

    @operation("Add a field. 409 gives an existing one under `field`.", body=FieldBody, reply=FieldReply, status=201)
    def post(self, request: Request) -> Response:
        field, is_new = fields.create(self.user, **self.body(FieldBody))
        field = get_by_id(fields.counted(), field.pk)
        if not is_new:
            raise Conflict("field_exists", f"The field {field.slug} exists: use it.", field=FieldReply(field).data)
        return self.reply(FieldReply, field, status=201)


class FieldView(ApiView):
    @operation("Admins: describe a field.", body=FieldPatch, reply=FieldReply)
    def patch(self, request: Request, field_id: UUID) -> Response:
        field = get_by_id(fields.counted(), field_id)
        fields.describe(self.user, field, **self.body(FieldPatch))
        return self.reply(FieldReply, field)
