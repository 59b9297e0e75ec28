"""Fields and shapes that several of this app's routes share."""

from typing import Annotated, NotRequired, TypedDict
from uuid import UUID

from rest_framework import serializers

from missions.access import access_mission, access_proposal
from missions.models import Mission
from prove2me.api.fields import ChoiceField, Ids, Label, TextField
from prove2me.api.privacy import VISIBILITIES
from prove2me.api.validation import Schema
from prove2me.api.views import ApiView
from theorems.api.fields import Prose

MAX_FIELDS = 50


class FieldName(Schema):
    id = serializers.UUIDField()
    slug = TextField()
    name = TextField()


class PitchText(TypedDict):
    name: Annotated[str, Label()]
    description: NotRequired[Prose]
    mission_type: Annotated[str, ChoiceField(Mission.Type.values)]


class PitchBody(PitchText):
    field_ids: NotRequired[Annotated[list[UUID], Ids(max_length=MAX_FIELDS)]]


class PitchReply(Schema):
    id = serializers.UUIDField()
    name = TextField()
    description = TextField()
    mission_type = ChoiceField(Mission.Type.values)
    fields = FieldName(many=True)  # type: ignore[assignment]
    env = TextField(source="environment.revision")
    visibility = ChoiceField(VISIBILITIES)
    team_id = serializers.UUIDField(allow_null=True)
    created_at = serializers.DateTimeField()


def in_private_mission(view: ApiView, body: object) -> bool:
    return access_mission(view.user, view.kwargs["mission_id"]).is_private


def in_private_proposal(view: ApiView, body: object) -> bool:
    return access_proposal(view.user, view.kwargs["proposal_id"]).is_private
