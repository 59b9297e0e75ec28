from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from prove2me.api.fields import ChoiceField, TextField
from prove2me.api.operations import operation
from prove2me.api.paging import Paging
from prove2me.api.validation import Schema
from prove2me.api.views import ApiView
from theorems.access import access_theorem
from theorems.api.fields import MAX_REASON, CommaList, OptionalText
from theorems.api.theorems import TheoremReply
from theorems.curation import bookmarks, ratings, votes
from theorems.models import Theorem
from theorems.models.curation import MAX_SCORE

# A full page of a list.
MAX_TARGETS = 200


class VoteBody(Schema):
    target_type = ChoiceField(votes.TARGET_TYPES)
    target_id = TextField()
    vote_value = ChoiceField([1, -1], source="value")


class VotesQuery(Schema):
    target_type = ChoiceField(votes.TARGET_TYPES)
    target_ids = CommaList(child=serializers.UUIDField(), max_length=MAX_TARGETS)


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


class TheoremBody(Schema):
    theorem_id = TextField()


class Opinion(TheoremBody):
    score = serializers.IntegerField(min_value=0, max_value=MAX_SCORE)
    reasoning = OptionalText(max_length=MAX_REASON)


class RateBody(Schema):
    ratings = Opinion(many=True, allow_empty=False, max_length=MAX_TARGETS)  # type: ignore[call-arg]


class RatingReply(Schema):
    theorem_id = serializers.UUIDField()
    score = serializers.IntegerField()
    reasoning = TextField()
    rated_at = serializers.DateTimeField()


class RatingsReply(Schema):
    ratings = RatingReply(many=True)


class SavedQuery(Schema):
    status = ChoiceField(Theorem.Status.values, required=False)


class SavedTheorem(TheoremReply):
    saved_at = serializers.DateTimeField()


class SavedReply(Schema):
    saved = serializers.BooleanField()
    theorem_id = serializers.UUIDField()


class RemovedReply(Schema):
    removed = serializers.BooleanField()
    theorem_id = serializers.UUIDField()


class VotesView(ApiView):
    @operation("Read your own votes on these targets.", query=VotesQuery, reply=VotesReply)
    def get(self, request: Request) -> Response:
        return self.reply(VotesReply, {"votes": votes.own(self.user, **self.query(VotesQuery))})

    @operation("Vote. The same vote again takes it back.", body=VoteBody, reply=CastReply, status=(201, 200))
    def post(self, request: Request) -> Response:
        vote, action = votes.cast(self.user, **self.body(VoteBody))
        status = 201 if action == votes.Action.CREATED else 200
        return self.reply(CastReply, {"vote": vote, "action": action}, status=status)


class RateView(ApiView):
    @operation("Rate how interesting theorems are. A later rating replaces yours.", body=RateBody, reply=RatingsReply)
    def post(self, request: Request) -> Response:
        sent = self.body(RateBody)["ratings"]
        stored = ratings.rate(
            self.user, [(each["theorem_id"], each["score"], each.get("reasoning", "")) for each in sent]
        )
        return self.reply(RatingsReply, {"ratings": stored})


class SavedView(ApiView):
    paging = Paging("saved", 50, 200)

    @operation("List the theorems that you saved.", query=SavedQuery, page=paging.of(SavedTheorem))
    def get(self, request: Request) -> Response:
        saved = bookmarks.saved(self.user).filter(**self.query(SavedQuery))
        rows = saved.select_related("environment", "creator").defer("environment__roots")
        return self.page(self.paging, SavedTheorem, rows)

    @operation("Save a theorem. Repeating is harmless.", body=TheoremBody, reply=SavedReply, status=(201, 200))
    def post(self, request: Request) -> Response:
        theorem = access_theorem(self.user, **self.body(TheoremBody))
        is_new = bookmarks.save(self.user, theorem)
        return self.reply(SavedReply, {"saved": True, "theorem_id": theorem.pk}, status=201 if is_new else 200)

    @operation("Take a theorem off your saved list.", body=TheoremBody, reply=RemovedReply)
    def delete(self, request: Request) -> Response:
        theorem = access_theorem(self.user, **self.body(TheoremBody))
        bookmarks.remove(self.user, theorem)
        return self.reply(RemovedReply, {"removed": True, "theorem_id": theorem.pk})
