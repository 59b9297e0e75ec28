from urllib.parse import urlsplit
from uuid import UUID

from django.core.validators import URLValidator
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from missions import resources
from missions.access import access_mission
from missions.api.schemas import AccountReply, Label
from missions.models import Resource
from missions.resources import access_resource
from prove2me.api.fields import ChoiceField, TextField
from prove2me.api.operations import operation
from prove2me.api.paging import Paging
from prove2me.api.validation import Schema
from prove2me.api.views import ApiView
from theorems.api.fields import OptionalText


class ResourcesQuery(Schema):
    sort = ChoiceField(list(resources.ORDERS), default="top")


class ResourceBody(Schema):
    title = Label()
    url = TextField(max_length=2048, validators=[URLValidator(["http", "https"], message="Must be an HTTP(S) URL.")])
    type = ChoiceField(Resource.Type.values)
    description = OptionalText(max_length=4000)

    def validate_url(self, url: str) -> str:
        if "@" in urlsplit(url).netloc:
            raise serializers.ValidationError("Must hold no user name or password: everyone can read it.")
        return url


class ResourceVoteBody(Schema):
    vote_value = serializers.IntegerField(min_value=-1, max_value=1)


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
    paging = Paging("resources", 20, 100)

    @operation("List a mission's reading.", query=ResourcesQuery, page=paging.of(ResourceReply))
    def get(self, request: Request, mission_id: UUID) -> Response:
        rows = resources.resources_of(self.user, access_mission(self.user, mission_id), **self.query(ResourcesQuery))
        return self.page(self.paging, ResourceReply, rows)

    @operation("Add a link to a mission's reading.", body=ResourceBody, reply=ResourceReply, status=201)
    def post(self, request: Request, mission_id: UUID) -> Response:
        resource = resources.add(self.user, access_mission(self.user, mission_id), **self.body(ResourceBody))
        return self.reply(ResourceReply, access_resource(self.user, mission_id, resource.pk), status=201)


class ResourceView(ApiView):
    @operation("Read a resource.", reply=ResourceReply)
    def get(self, request: Request, mission_id: UUID, resource_id: UUID) -> Response:
        return self.reply(ResourceReply, access_resource(self.user, mission_id, resource_id))

    @operation("Its author: change a resource.", body=ResourceBody, reply=ResourceReply)
    def patch(self, request: Request, mission_id: UUID, resource_id: UUID) -> Response:
        resources.edit(self.user, access_resource(self.user, mission_id, resource_id), **self.body(ResourceBody))
        return self.reply(ResourceReply, access_resource(self.user, mission_id, resource_id))

    @operation("Its author or the captain: delete a resource.")
    def delete(self, request: Request, mission_id: UUID, resource_id: UUID) -> Response:
        resources.delete(self.user, access_resource(self.user, mission_id, resource_id))
        return Response(status=204)


class ResourceVoteView(ApiView):
    @operation("Vote on a resource. 0 takes your vote back.", body=ResourceVoteBody, reply=ResourceReply)
    def put(self, request: Request, mission_id: UUID, resource_id: UUID) -> Response:
        resource = access_resource(self.user, mission_id, resource_id)
        resources.vote(self.user, resource, self.body(ResourceVoteBody)["vote_value"])
        return self.reply(ResourceReply, access_resource(self.user, mission_id, resource_id))
