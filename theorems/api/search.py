from collections.abc import Collection, Sequence
from typing import Any, ClassVar

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from prove2me.api.fields import ChoiceField, ClampedIntegerField, TextField
from prove2me.api.operations import described_as, operation
from prove2me.api.paging import Paging
from prove2me.api.validation import Schema, validate
from prove2me.api.views import ApiView
from theorems.access import visible_theorems
from theorems.api.fields import MAX_TAG, MAX_TAGS, CommaList
from theorems.api.theorems import CompactDefinition, CompactTheorem, DefinitionReply, TheoremReply
from theorems.environments import registry
from theorems.models import Environment, Theorem
from theorems.search import tags, text_search

MAX_QUERY = 160
MAX_WORDS = 8
MAX_BATCH = 10
MAX_NAME = 300


class QueryField(TextField):
    def __init__(self, **options: Any) -> None:
        super().__init__(max_length=MAX_QUERY, **options)

    def to_internal_value(self, data: object) -> str:
        text = super().to_internal_value(data)
        if len(text.split()) > MAX_WORDS:
            raise serializers.ValidationError(f"Use at most {MAX_WORDS} words; repeat q for several searches.")
        return text


class Batch(Schema):
    q = serializers.ListField(child=QueryField(), max_length=MAX_BATCH)


class SearchQuery(Schema):
    q = QueryField(required=False, help_text=f"Repeat it, up to {MAX_BATCH} times, for a batch.")
    tags = CommaList(child=TextField(max_length=MAX_TAG), max_length=MAX_TAGS, default=list)
    sort = ChoiceField(list(text_search.ORDERS), default="relevance")
    view = ChoiceField(["full", "compact"], required=False)
    env = TextField(required=False, help_text="A mathlib_rev, or `all`.")
    include_deprecated = serializers.BooleanField(default=False)
    module = TextField(max_length=MAX_NAME, default="")


class TheoremsQuery(SearchQuery):
    status = ChoiceField(Theorem.Status.values, required=False)
    theorem_name = TextField(source="name", max_length=MAX_NAME, default="")


class DefinitionsQuery(SearchQuery):
    definition_name = TextField(source="name", max_length=MAX_NAME, default="")


class SearchReply(Schema):
    q = TextField()
    total = serializers.IntegerField()
    ids = serializers.ListField(child=serializers.UUIDField())


class Results(Schema):
    total = serializers.IntegerField(required=False, help_text="For a single search.")
    searches = SearchReply(many=True, required=False, help_text="For a batch.")


class TheoremResults(Results):
    theorems = serializers.ListField(child=described_as("FoundTheorem", TheoremReply, CompactTheorem))


class DefinitionResults(Results):
    definitions = serializers.ListField(child=described_as("FoundDefinition", DefinitionReply, CompactDefinition))


class TagsQuery(Schema):
    q = TextField(max_length=MAX_TAG, default="")
    limit = ClampedIntegerField(min_value=1, ceiling=200, default=20)


class TagReply(Schema):
    name = TextField()
    count = serializers.IntegerField()


class TagsReply(Schema):
    tags = TagReply(many=True)


class SearchView(ApiView):
    parameters: ClassVar[type[SearchQuery]]
    statuses: ClassVar[Collection[str]]
    views: ClassVar[dict[str, type[Schema]]]
    paging: ClassVar[Paging]
    batch_paging: ClassVar[Paging]

    def results(self, request: Request) -> Response:
        query = self.query(self.parameters)
        texts = validate(Batch, {"q": [text for text in request.query_params.getlist("q") if text.strip()]})["q"]
        if query["name"] or not texts:
            texts = [""]
        is_batch = len(texts) > 1
        bounds = self.query((self.batch_paging if is_batch else self.paging).schema)
        scope = self._scope(query)
        searches = [text_search.search(scope, text, sort=query["sort"], **bounds) for text in texts]
        schema = self.views[query.get("view", "compact" if is_batch else "full")]
        counts = {"searches": SearchReply(searches, many=True).data} if is_batch else {"total": searches[0].total}
        return Response({self.paging.key: schema(self._rows(searches), many=True).data, **counts})

    def _scope(self, query: dict[str, Any]) -> text_search.Scope:
        env = query.get("env")
        return text_search.Scope(
            self.user,
            list(Environment.objects.only("pk")) if env == "all" else [registry.find(env)],
            statuses=[query["status"]] if "status" in query else self.statuses,
            **{key: query[key] for key in ("tags", "name", "module", "include_deprecated")},
        )

    def _rows(self, searches: Sequence[text_search.Found]) -> list[Theorem]:
        ids = dict.fromkeys(pk for found in searches for pk in found.ids)
        theorems = visible_theorems(self.user).select_related("environment", "creator").defer("environment__roots")
        rows = theorems.in_bulk(ids)
        return [rows[pk] for pk in ids if pk in rows]


class TheoremsView(SearchView):
    parameters = TheoremsQuery
    statuses = text_search.THEOREM_STATUSES
    views = {"full": TheoremReply, "compact": CompactTheorem}
    paging = Paging("theorems", 50, 200)
    batch_paging = Paging("theorems", 10, 50)

    @operation("Search or list theorems.", query=(parameters, paging.schema), reply=TheoremResults)
    def get(self, request: Request) -> Response:
        return self.results(request)


class DefinitionsView(SearchView):
    parameters = DefinitionsQuery
    statuses = [Theorem.Status.DEFINITION]
    views = {"full": DefinitionReply, "compact": CompactDefinition}
    paging = Paging("definitions", 50, 200)
    batch_paging = Paging("definitions", 10, 50)

    @operation("Search or list definitions.", query=(parameters, paging.schema), reply=DefinitionResults)
    def get(self, request: Request) -> Response:
        return self.results(request)


class TagsView(ApiView):
    @operation("List tags that start with `q`, most used first.", query=TagsQuery, reply=TagsReply)
    def get(self, request: Request) -> Response:
        query = self.query(TagsQuery)
        found = tags.most_used(self.user, query["q"], query["limit"])
        return self.reply(TagsReply, {"tags": [{"name": name, "count": count} for name, count in found]})
