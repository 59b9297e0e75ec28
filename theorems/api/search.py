from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import Annotated, Any, ClassVar, Literal, NotRequired, TypedDict

from rest_framework import serializers
from rest_framework.response import Response

from prove2me.api import budget
from prove2me.api.fields import ChoiceField, ClampedIntegerField, Ids, TextField
from prove2me.api.inputs import validate
from prove2me.api.operations import described_as, operation
from prove2me.api.paging import Paging, paging
from prove2me.api.validation import Schema
from prove2me.api.views import ApiView
from theorems.access import visible_theorems
from theorems.api.fields import sizes_of
from theorems.api.theorems import CompactDefinition, CompactTheorem, DefinitionReply, TheoremReply
from theorems.environments import registry
from theorems.models import Environment, Theorem
from theorems.search import tags, text_search
from theorems.search.filters import DefinitionFilter, EntryFilter, TheoremFilter
from theorems.search.tags import MAX_TAG

MAX_QUERY = 160
MAX_WORDS = 8
MAX_BATCH = 10
BATCH_PAGING = paging("searches", 10, 50)


class QueryField(TextField):
    def __init__(self, **options: Any) -> None:
        super().__init__(max_length=MAX_QUERY, **options)

    def to_internal_value(self, data: object) -> str:
        text = super().to_internal_value(data)
        if len(text.split()) > MAX_WORDS:
            raise serializers.ValidationError(f"Use at most {MAX_WORDS} words; repeat q for several searches.")
        return text


class Batch(TypedDict):
    q: Annotated[list[str], serializers.ListField(child=QueryField(), max_length=MAX_BATCH)]


class SearchQuery(TypedDict):
    q: NotRequired[Annotated[str, QueryField(help_text=f"Repeat it, up to {MAX_BATCH} times, for a batch.")]]
    sort: Annotated[str, ChoiceField(list(text_search.ORDERS), default="relevance")]
    view: NotRequired[Literal["full", "compact"]]
    env: NotRequired[Annotated[str, TextField(help_text="A mathlib_rev, or `all`.")]]


class SearchReply(Schema):
    q = TextField()
    total = serializers.IntegerField()
    ids = Ids()


class Results(budget.Shortened):
    total = serializers.IntegerField(required=False, help_text="For a single search.")
    searches = SearchReply(many=True, required=False, help_text="For a batch.")


class TheoremResults(Results):
    theorems = serializers.ListField(child=described_as("FoundTheorem", TheoremReply, CompactTheorem))


class DefinitionResults(Results):
    definitions = serializers.ListField(child=described_as("FoundDefinition", DefinitionReply, CompactDefinition))


class TagsQuery(TypedDict):
    q: Annotated[str, TextField(max_length=MAX_TAG, default="")]
    limit: Annotated[int, ClampedIntegerField(min_value=1, ceiling=200, default=20)]


class TagReply(Schema):
    name = TextField()
    count = serializers.IntegerField()


class TagsReply(Schema):
    tags = TagReply(many=True)


class SearchView(ApiView):
    """It pages by itself, since a batch has a page for each search."""

    filterset_class: ClassVar[type[EntryFilter]]
    pagination_class: ClassVar[type[Paging]]
    views: ClassVar[dict[str, type[Schema]]]

    def results(self, query: SearchQuery) -> Response:
        # A project has an environment of its own.
        env = query.get("env", "all" if self.request.query_params.get("project_id") else None)
        environments = list(Environment.objects.only("pk")) if env == "all" else [registry.find(env)]
        scope = text_search.Scope(self.user, environments, self.filterset_class, self.request.query_params)
        texts = validate(Batch, {"q": [text for text in self.request.query_params.getlist("q") if text.strip()]})["q"]
        if scope.filterset.data.keys() & {"theorem_name", "definition_name"} or not texts:
            texts = [""]
        is_batch = len(texts) > 1
        limit, offset = (BATCH_PAGING if is_batch else self.pagination_class).bounds(self.request)
        searches = [text_search.search(scope, text, sort=query["sort"], limit=limit, offset=offset) for text in texts]
        sizes = sizes_of([pk for found in searches for pk in found.ids])
        # All searches of a batch stop at the same rank, so that one offset goes on with all of them.
        ranks = [sum(sizes.pop(pk, 0) for pk in rank) for rank in zip_longest(*(found.ids for found in searches))]
        kept = budget.fitting(ranks)
        searches = [replace(found, ids=found.ids[:kept]) for found in searches]
        schema = self.views[query.get("view", "compact" if is_batch else "full")]
        counts = {"searches": SearchReply(searches, many=True).data} if is_batch else {"total": searches[0].total}
        onward = budget.onward(offset + kept) if kept < len(ranks) else {}
        return Response({self.pagination_class.key: schema(self._rows(searches), many=True).data, **counts, **onward})

    def _rows(self, searches: Sequence[text_search.Found]) -> list[Theorem]:
        ids = dict.fromkeys(pk for found in searches for pk in found.ids)
        theorems = visible_theorems(self.user).select_related("environment", "creator").defer("environment__roots")
        rows = theorems.in_bulk(ids)
        return [rows[pk] for pk in ids if pk in rows]


class TheoremsView(SearchView):
    filterset_class = TheoremFilter
    views = {"full": TheoremReply, "compact": CompactTheorem}
    pagination_class = paging("theorems", 50, 200)

    @operation("Search or list theorems.", reply=TheoremResults)
    def get(self, query: SearchQuery) -> Response:
        return self.results(query)


class DefinitionsView(SearchView):
    filterset_class = DefinitionFilter
    views = {"full": DefinitionReply, "compact": CompactDefinition}
    pagination_class = paging("definitions", 50, 200)

    @operation("Search or list definitions.", reply=DefinitionResults)
    def get(self, query: SearchQuery) -> Response:
        return self.results(query)


class TagsView(ApiView):
    @operation("List tags that start with `q`, most used first.", reply=TagsReply)
    def get(self, query: TagsQuery) -> Response:
        found = tags.most_used(self.user, query["q"], query["limit"])
        return self.reply({"tags": [{"name": name, "count": count} for name, count in found]})
