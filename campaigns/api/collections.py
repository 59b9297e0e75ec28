from typing import Any
from uuid import UUID

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from campaigns import collections
from campaigns.collections import access_collection
from campaigns.models import Collection, Suggestion
from missions import catalogue
from missions.api.leaderboards import LeaderboardQuery, LeaderboardReply, LeaderboardView
from missions.api.schemas import VISIBILITIES, AccountReply, Label
from prove2me.api.fields import ChoiceField, TextField
from prove2me.api.operations import operation
from prove2me.api.paging import Paging
from prove2me.api.validation import Schema
from prove2me.api.views import ApiView
from theorems.api.fields import MAX_PROSE, OptionalText


class CollectionPatch(Schema):
    name = Label()
    description = OptionalText(max_length=MAX_PROSE)


class CollectionBody(CollectionPatch):
    owner_id = serializers.UUIDField(required=False, allow_null=True)


class ListingsQuery(Schema):
    status = ChoiceField(catalogue.STATUSES, default="all")


class ListingBody(Schema):
    mission_id = serializers.UUIDField()


class SuggestionBody(ListingBody):
    reason = OptionalText(max_length=2000)


class DecisionBody(Schema):
    decision = ChoiceField([Suggestion.Status.ACCEPTED.value, Suggestion.Status.DECLINED.value])


class CollectionReply(Schema):
    id = serializers.UUIDField()
    slug = TextField()
    name = TextField()
    description = TextField()
    owner_id = serializers.UUIDField()
    open_mission_count = serializers.IntegerField()
    created_at = serializers.DateTimeField()


class Permissions(Schema):
    is_owner = serializers.BooleanField()
    can_manage_missions = serializers.BooleanField()

    def get_attribute(self, instance: Collection) -> dict[str, Any]:
        reader = self.context["request"].user
        return {
            "is_owner": collections.owns(reader, instance),
            "can_manage_missions": collections.edits(reader, instance),
        }


class CollectionDetail(CollectionReply):
    permissions = Permissions()


class ListedMission(Schema):
    name = TextField()
    description = TextField()
    visibility = ChoiceField(VISIBILITIES)


class ListingReply(Schema):
    mission_id = serializers.UUIDField(source="id")
    missions = ListedMission(source="*")


class SuggestionReply(Schema):
    id = serializers.UUIDField()
    status = ChoiceField(Suggestion.Status.values)
    mission_id = serializers.UUIDField()
    mission_name = TextField(source="mission.name")
    reason = TextField()
    author = AccountReply()
    created_at = serializers.DateTimeField()


class EditorReply(Schema):
    user_id = serializers.UUIDField(source="id")
    username = TextField()


class CollectionsView(ApiView):
    paging = Paging("collections", 20, 100)

    @operation("List collections, those with the most open missions first.", page=paging.of(CollectionReply))
    def get(self, request: Request) -> Response:
        return self.page(self.paging, CollectionReply, collections.counted())

    @operation("Moderators: create a collection.", body=CollectionBody, reply=CollectionDetail, status=201)
    def post(self, request: Request) -> Response:
        return self.reply(CollectionDetail, collections.create(self.user, **self.body(CollectionBody)), status=201)


class CollectionView(ApiView):
    @operation("Read a collection, and what you may do to it.", reply=CollectionDetail)
    def get(self, request: Request, slug: str) -> Response:
        return self.reply(CollectionDetail, access_collection(slug))

    @operation("Owner: rename or describe it. The slug stays.", body=CollectionPatch, reply=CollectionDetail)
    def patch(self, request: Request, slug: str) -> Response:
        collection = access_collection(slug)
        collections.edit(self.user, collection, **self.body(CollectionPatch))
        return self.reply(CollectionDetail, collection)

    @operation("Owner: delete it. Its missions stay.")
    def delete(self, request: Request, slug: str) -> Response:
        collections.delete(self.user, access_collection(slug))
        return Response(status=204)


class ListingsView(ApiView):
    paging = Paging("missions", 20, 100)

    @operation("List its missions, in the order added.", query=ListingsQuery, page=paging.of(ListingReply))
    def get(self, request: Request, slug: str) -> Response:
        missions = collections.missions_of(access_collection(slug), **self.query(ListingsQuery))
        return self.page(self.paging, ListingReply, missions)

    @operation("Editors: add a public mission. Repeating is harmless.", body=ListingBody)
    def post(self, request: Request, slug: str) -> Response:
        collections.add(self.user, access_collection(slug), **self.body(ListingBody))
        return Response(status=204)


class ListingView(ApiView):
    @operation("Editors: take a mission out.")
    def delete(self, request: Request, slug: str, mission_id: UUID) -> Response:
        collections.remove(self.user, access_collection(slug), mission_id)
        return Response(status=204)


class CollectionLeaderboardView(LeaderboardView):
    @operation("Rank who did the work in its missions.", query=LeaderboardQuery, reply=LeaderboardReply)
    def get(self, request: Request, slug: str) -> Response:
        return self.leaderboard(collections.missions_of(access_collection(slug)))


class SuggestionsView(ApiView):
    paging = Paging("suggestions", 20, 100)

    @operation("For editors the pending suggestions, and for others their own.", page=paging.of(SuggestionReply))
    def get(self, request: Request, slug: str) -> Response:
        return self.page(self.paging, SuggestionReply, collections.suggestions(self.user, access_collection(slug)))

    @operation(
        "Suggest a mission. A repeat gives the first suggestion as it stands.",
        body=SuggestionBody,
        reply=SuggestionReply,
        status=(201, 200),
    )
    def post(self, request: Request, slug: str) -> Response:
        suggestion, is_new = collections.suggest(self.user, access_collection(slug), **self.body(SuggestionBody))
        return self.reply(SuggestionReply, suggestion, status=201 if is_new else 200)


class SuggestionView(ApiView):
    @operation(
        "Editors: decide. Accepting adds the mission, for all who suggested it. 409 against an earlier decision.",
        body=DecisionBody,
    )
    def patch(self, request: Request, slug: str, suggestion_id: UUID) -> Response:
        collections.decide(self.user, access_collection(slug), suggestion_id, **self.body(DecisionBody))
        return Response(status=204)


class EditorsView(ApiView):
    paging = Paging("editors", 20, 100)

    @operation("Owner: list the other editors.", page=paging.of(EditorReply))
    def get(self, request: Request, slug: str) -> Response:
        return self.page(self.paging, EditorReply, collections.editors(self.user, access_collection(slug)))


class EditorView(ApiView):
    @operation("Owner: make an account an editor.")
    def put(self, request: Request, slug: str, user_id: UUID) -> Response:
        collections.set_editor(self.user, access_collection(slug), user_id, appointed=True)
        return Response(status=204)

    @operation("Owner: dismiss an editor.")
    def delete(self, request: Request, slug: str, user_id: UUID) -> Response:
        collections.set_editor(self.user, access_collection(slug), user_id, appointed=False)
        return Response(status=204)
