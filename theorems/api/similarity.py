from typing import Annotated, Any, NotRequired, TypedDict
from uuid import UUID

from rest_framework import serializers
from rest_framework.response import Response

from prove2me.api import budget
from prove2me.api.fields import ChoiceField, ClampedIntegerField, TextField
from prove2me.api.operations import operation
from prove2me.api.validation import Schema
from prove2me.api.views import ApiView
from theorems.access import access_theorem, visible_theorems
from theorems.api.fields import sizes_of
from theorems.api.theorems import CompactTheorem
from theorems.search import similarity
from theorems.search.filters import THEOREM_STATUSES

LEFT_OUT = "These theorems are so large that the less similar ones were left out."


class SimilarQuery(TypedDict):
    status: NotRequired[Annotated[str, ChoiceField([status.value for status in THEOREM_STATUSES])]]
    limit: Annotated[int, ClampedIntegerField(min_value=1, ceiling=50, default=10)]


class Why(Schema):
    constants = serializers.ListField(child=TextField(), help_text="The rarest constants that both statements use.")
    words = serializers.ListField(child=TextField(), help_text="The rarest words in both names or titles.")
    neighbour_of = serializers.UUIDField(allow_null=True, help_text="A proof links it to this theorem.")


class SimilarTheorem(CompactTheorem):
    score = serializers.FloatField(source="match.score")
    why = Why(source="match")


class SimilarReply(Schema):
    theorem_id = serializers.UUIDField()
    theorems = SimilarTheorem(many=True)


class SimilarView(ApiView):
    @operation("Find theorems like this one in its environment, best first.", reply=SimilarReply)
    def get(self, theorem_id: UUID, query: SimilarQuery) -> Response:
        theorem = access_theorem(self.user, theorem_id)
        statuses = [query["status"]] if "status" in query else THEOREM_STATUSES
        matches = similarity.best(self.user, similarity.ranking(self.user, theorem), query["limit"], statuses)
        sizes = sizes_of([match.id for match in matches])
        kept = budget.fitting(sizes[match.id] for match in matches)
        extra: dict[str, Any] = {"warning": LEFT_OUT} if matches[kept:] else {}
        rows: dict[UUID, Any] = visible_theorems(self.user).in_bulk([match.id for match in matches[:kept]])
        for match in (shown := [each for each in matches if each.id in rows]):
            rows[match.id].match = match
        return self.reply({"theorem_id": theorem_id, "theorems": [rows[match.id] for match in shown]}, **extra)
