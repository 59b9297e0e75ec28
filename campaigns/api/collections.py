from typing import Annotated, Any, NotRequired, TypedDict
from uuid import UUID

from rest_framework import serializers
from rest_framework.response import Response

from campaigns import collections
from campaigns.collections import access_collection
from campaigns.models import Collection, Suggestion
from missions import catalogue, leaderboards
from missions.api.leaderboards import LeaderboardQuery, LeaderboardReply
from prove2me.api.fields import ChoiceField, Label, TextField
from prove2me.api.operations import operation
from prove2me.api.paging import paging
from prove2me.api.privacy import VISIBILITIES
from prove2me.api.validation import Schema
from prove2me.api.views import ApiView
from theorems.api.fields import AccountReply, OptionalText, Prose


class CollectionPatch(TypedDict):
    name: Annotated[str, Label()]
    description: NotRequired[Prose]


class CollectionBody(CollectionPatch, total=False):
    owner_id: UUID | None


class ListingsQuery(TypedDict):
    status: Annotated[str, ChoiceField(catalogue.STATUSES, default="all")]


class ListingBody(TypedDict):
    mission_id: UUID


class SuggestionBody(ListingBody, total=False):
    reason: Annotated[str, OptionalText(max_length=2000)]


class DecisionBody(TypedDict):
    decision: Annotated[str, ChoiceField([Suggestion.Status.ACCEPTED.value, Suggestion.Status.DECLINED.value])]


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
    pagination_class = paging("collections", 20, 100)

    @operation("List collections, those with the most open missions first.", page=CollectionReply)
    def get(self) -> Response:
        return self.page(collections.counted())

    @operation("Moderators: create a collection.", reply=CollectionDetail, status=201)
    def post(self, body: CollectionBody) -> Response:
        return self.reply(collections.create(self.user, **body))


class CollectionView(ApiView):
    @operation("Read a collection, and what you may do to it.", reply=CollectionDetail)
    def get(self, slug: str) -> Response:
        return self.reply(access_collection(slug))

    @operation("Owner: rename or describe a collection. The slug stays.", reply=CollectionDetail)
    def patch(self, slug: str, body: CollectionPatch) -> Response:
        collection = access_collection(slug)
        collections.edit(self.user, collection, **body)
        return self.reply(collection)

    @operation("Owner: delete a collection. Its missions stay.")
    def delete(self, slug: str) -> None:
        collections.delete(self.user, access_collection(slug))


class ListingsView(ApiView):
    pagination_class = paging("missions", 20, 100)

    @operation("List a collection's missions, in the order added.", page=ListingReply)
    def get(self, slug: str, query: ListingsQuery) -> Response:
        missions = collections.missions_of(access_collection(slug), **query)
        return self.page(missions)

    @operation("Editors: add a public mission. Repeating is harmless.")
    def post(self, slug: str, body: ListingBody) -> None:
        collections.add(self.user, access_collection(slug), **body)


class ListingView(ApiView):
    @operation("Editors: take a mission out.")
    def delete(self, slug: str, mission_id: UUID) -> None:
        collections.remove(self.user, access_collection(slug), mission_id)


class CollectionLeaderboardView(ApiView):
    @operation("Rank the contributors to its missions.", reply=LeaderboardReply)
    def get(self, slug: str, query: LeaderboardQuery) -> Response:
        missions = collections.missions_of(access_collection(slug))
        return self.reply(leaderboards.leaderboard(self.user, missions, **query))


class SuggestionsView(ApiView):
    pagination_class = paging("suggestions", 20, 100)

    @operation("List suggestions. Editors get the pending ones, and others their own.", page=SuggestionReply)
    def get(self, slug: str) -> Response:
        return self.page(collections.suggestions(self.user, access_collection(slug)))

    @operation(
        "Suggest a mission. If you did before, you get that suggestion back.", reply=SuggestionReply, status=(201, 200)
    )
    def post(self, slug: str, body: SuggestionBody) -> Response:
        suggestion, is_new = collections.suggest(self.user, access_collection(slug), **body)
        return self.reply(suggestion, status=201 if is_new else 200)


class SuggestionView(ApiView):
    @operation(
        "Editors: decide. Accepting adds the mission, for all who suggested it. 409 against an earlier decision."
    )
    def patch(self, slug: str, suggestion_id: UUID, body: DecisionBody) -> None:
        collections.decide(self.user, access_collection(slug), suggestion_id, **body)


class EditorsView(ApiView):
    pagination_class = paging("editors", 20, 100)

    @operation("Owner: list the other editors.", page=EditorReply)
    def get(self, slug: str) -> Response:
        return self.page(collections.editors(self.user, access_collection(slug)))


class EditorView(ApiView):
    @operation("Owner: make an account an editor.")
    def put(self, slug: str, user_id: UUID) -> None:
        collections.set_editor(self.user, access_collection(slug), user_id, appointed=True)

    @operation("Owner: dismiss an editor.")
    def delete(self, slug: str, user_id: UUID) -> None:
        collections.set_editor(self.user, access_collection(slug), user_id, appointed=False)
