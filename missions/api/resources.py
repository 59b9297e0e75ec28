from typing import Annotated, Any, NotRequired, TypedDict
from urllib.parse import urlsplit
from uuid import UUID

from django.core.validators import URLValidator
from rest_framework import serializers
from rest_framework.response import Response

from missions import resources
from missions.access import access_mission
from missions.api.schemas import in_private_mission
from missions.models import Resource
from missions.resources import access_resource
from prove2me.api.fields import ChoiceField, Label, TextField
from prove2me.api.operations import operation
from prove2me.api.paging import paging
from prove2me.api.validation import Schema
from prove2me.api.views import ApiView
from theorems.api.fields import AccountReply, OptionalText


class ResourcesQuery(TypedDict):
    sort: Annotated[str, ChoiceField(list(resources.ORDERS), default="top")]


class LinkField(TextField):
    def __init__(self) -> None:
        super().__init__(
            max_length=2048, validators=[URLValidator(["http", "https"], message="Must be an HTTP(S) URL.")]
        )

    def run_validation(self, data: Any = serializers.empty) -> Any:
        url = super().run_validation(data)
        if "@" in urlsplit(url).netloc:
            raise serializers.ValidationError("Must not contain a user name or password: everyone can read it.")
        return url


class ResourceBody(TypedDict):
    title: Annotated[str, Label()]
    url: Annotated[str, LinkField()]
    type: Annotated[str, ChoiceField(Resource.Type.values)]
    description: NotRequired[Annotated[str, OptionalText(max_length=4000)]]


class ResourceVoteBody(TypedDict):
    vote_value: Annotated[int, serializers.IntegerField(min_value=-1, max_value=1)]


class ResourceReply(Schema):
    id = serializers.UUIDField()
    mission_id = serializers.UUIDField()
    title = TextField()
    url = TextField()
    type = ChoiceField(Resource.Type.values)
    description = TextField()
    author = AccountReply()
    vote_count = serializers.IntegerField()
    my_vote = serializers.IntegerField()
    created_at = serializers.DateTimeField()


class ResourcesView(ApiView):
    pagination_class = paging("resources", 20, 100)

    @operation("List a mission's reading.", page=ResourceReply)
    def get(self, mission_id: UUID, query: ResourcesQuery) -> Response:
        rows = resources.resources_of(self.user, access_mission(self.user, mission_id), **query)
        return self.page(rows)

    @operation("Add a link to a mission's resources.", reply=ResourceReply, status=201, private_if=in_private_mission)
    def post(self, mission_id: UUID, body: ResourceBody) -> Response:
        resource = resources.add(self.user, access_mission(self.user, mission_id), **body)
        return self.reply(access_resource(self.user, mission_id, resource.pk))


class ResourceView(ApiView):
    @operation("Read a resource.", reply=ResourceReply)
    def get(self, mission_id: UUID, resource_id: UUID) -> Response:
        return self.reply(access_resource(self.user, mission_id, resource_id))

    @operation("Its author: change a resource.", reply=ResourceReply)
    def patch(self, mission_id: UUID, resource_id: UUID, body: ResourceBody) -> Response:
        resources.edit(self.user, access_resource(self.user, mission_id, resource_id), **body)
        return self.reply(access_resource(self.user, mission_id, resource_id))

    @operation("Its author or the captain: delete a resource.")
    def delete(self, mission_id: UUID, resource_id: UUID) -> None:
        resources.delete(self.user, access_resource(self.user, mission_id, resource_id))


class ResourceVoteView(ApiView):
    @operation("Vote on a resource. 0 takes your vote back.", reply=ResourceReply)
    def put(self, mission_id: UUID, resource_id: UUID, body: ResourceVoteBody) -> Response:
        resource = access_resource(self.user, mission_id, resource_id)
        resources.vote(self.user, resource, body["vote_value"])
        return self.reply(access_resource(self.user, mission_id, resource_id))
