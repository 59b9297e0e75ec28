from typing import Annotated, NotRequired, TypedDict
from uuid import UUID

from rest_framework import serializers
from rest_framework.response import Response

from prove2me.api.fields import ChoiceField, CommaList, TextField
from prove2me.api.inputs import Key, many
from prove2me.api.operations import operation
from prove2me.api.paging import paging
from prove2me.api.validation import Schema
from prove2me.api.views import ApiView
from theorems.access import access_theorem
from theorems.api.fields import DECLARATION_BYTES, Reason
from theorems.api.theorems import TheoremReply
from theorems.curation import bookmarks, ratings, votes
from theorems.models import Theorem
from theorems.models.curation import MAX_SCORE

# A full page of a list.
MAX_TARGETS = 200


class VoteBody(TypedDict):
    target_type: Annotated[str, ChoiceField(votes.TARGET_TYPES)]
    target_id: str
    value: Annotated[int, Key("vote_value", ChoiceField([1, -1]))]


class VotesQuery(TypedDict):
    target_type: Annotated[str, ChoiceField(votes.TARGET_TYPES)]
    target_ids: Annotated[list[UUID], CommaList(child=serializers.UUIDField(), max_items=MAX_TARGETS)]


class VoteReply(Schema):
    id = serializers.UUIDField()
    target_type = ChoiceField(votes.TARGET_TYPES)
    target_id = serializers.UUIDField()
    vote_value = serializers.IntegerField(source="value")


class CastReply(Schema):
    vote = VoteReply(allow_null=True)
    action = ChoiceField([action.value for action in votes.Action])


class VotesReply(Schema):
    votes = VoteReply(many=True)


class TheoremBody(TypedDict):
    theorem_id: str


class Opinion(TheoremBody):
    score: Annotated[int, serializers.IntegerField(min_value=0, max_value=MAX_SCORE)]
    reasoning: NotRequired[Reason]


class RateBody(TypedDict):
    ratings: Annotated[list[Opinion], many(Opinion, allow_empty=False, max_length=MAX_TARGETS)]


class RatingReply(Schema):
    theorem_id = serializers.UUIDField()
    score = serializers.IntegerField()
    reasoning = TextField()
    rated_at = serializers.DateTimeField()


class RatingsReply(Schema):
    ratings = RatingReply(many=True)


class SavedQuery(TypedDict, total=False):
    status: Annotated[str, ChoiceField(Theorem.Status.values)]


class SavedTheorem(TheoremReply):
    saved_at = serializers.DateTimeField()


class SavedReply(Schema):
    saved = serializers.BooleanField()
    theorem_id = serializers.UUIDField()


class RemovedReply(Schema):
    removed = serializers.BooleanField()
    theorem_id = serializers.UUIDField()


class VotesView(ApiView):
    @operation("Read your own votes on these targets.", reply=VotesReply)
    def get(self, query: VotesQuery) -> Response:
        return self.reply({"votes": votes.own(self.user, **query)})

    @operation("Vote. The same vote again takes it back.", reply=CastReply, status=(201, 200))
    def post(self, body: VoteBody) -> Response:
        vote, action = votes.cast(self.user, **body)
        status = 201 if action == votes.Action.CREATED else 200
        return self.reply({"vote": vote, "action": action}, status=status)


class RateView(ApiView):
    @operation("Rate how interesting theorems are. A later rating replaces yours.", reply=RatingsReply)
    def post(self, body: RateBody) -> Response:
        sent = body["ratings"]
        stored = ratings.rate(
            self.user, [(each["theorem_id"], each["score"], each.get("reasoning", "")) for each in sent]
        )
        return self.reply({"ratings": stored})


class SavedView(ApiView):
    pagination_class = paging("saved", 50, 200, weight=DECLARATION_BYTES)

    @operation("List the theorems that you saved.", page=SavedTheorem)
    def get(self, query: SavedQuery) -> Response:
        saved = bookmarks.saved(self.user).filter(**query)
        rows = saved.select_related("environment", "creator").defer("environment__roots")
        return self.page(rows)

    @operation("Save a theorem. Repeating is harmless.", reply=SavedReply, status=(201, 200))
    def post(self, body: TheoremBody) -> Response:
        theorem = access_theorem(self.user, **body)
        is_new = bookmarks.save(self.user, theorem)
        return self.reply({"saved": True, "theorem_id": theorem.pk}, status=201 if is_new else 200)

    @operation("Take a theorem off your saved list.", reply=RemovedReply)
    def delete(self, body: TheoremBody) -> Response:
        theorem = access_theorem(self.user, **body)
        bookmarks.remove(self.user, theorem)
        return self.reply({"removed": True, "theorem_id": theorem.pk})
