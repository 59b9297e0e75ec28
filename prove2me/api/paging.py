"""`limit` and `offset`."""

from collections.abc import Mapping
from functools import cache
from typing import Any, ClassVar, TypeVar

from django.db.models import Expression, Model, QuerySet
from rest_framework import serializers
from rest_framework.pagination import BasePagination
from rest_framework.request import Request
from rest_framework.response import Response

from prove2me.api import budget
from prove2me.api.fields import ClampedIntegerField
from prove2me.api.validation import Schema, filled, validated

Row = TypeVar("Row", bound=Model)

MAX_OFFSET = 2**31 - 1


class Pagination(Schema):
    limit = serializers.IntegerField()
    offset = serializers.IntegerField()
    total = serializers.IntegerField()


class Paging(BasePagination):
    """DRF's LimitOffsetPagination would pass over a bad `limit` or `offset`, which the hosted platform refuses."""

    key: ClassVar[str]
    default_limit: ClassVar[int]
    max_limit: ClassVar[int]
    parent: ClassVar[str]
    weight: ClassVar[Expression | None]
    name: ClassVar[str]
    extra: ClassVar[Mapping[str, Any]]

    @classmethod
    @cache
    def query(cls) -> type[Schema]:
        class PageQuery(Schema):
            limit = ClampedIntegerField(min_value=1, ceiling=cls.max_limit, default=cls.default_limit)
            offset = serializers.IntegerField(min_value=0, max_value=MAX_OFFSET, default=0)

        return PageQuery

    @classmethod
    def reply(cls, row: type[Schema]) -> type[Schema]:
        """Describes a page of such rows."""
        boxed = {"pagination": Pagination(), cls.parent: serializers.UUIDField()}
        fields = {cls.key: row(many=True), **(boxed if cls.parent else {"total": serializers.IntegerField()})}
        name = cls.name or row.__name__.removesuffix("Reply")
        return type(f"{name}Page", (budget.Shortened,), {**fields, **cls.extra})

    @classmethod
    def bounds(cls, request: Request) -> tuple[int, int]:
        values = validated(cls.query(), filled(request.query_params))
        return values["limit"], values["offset"]

    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> list[Any]:
        self.limit, self.offset = self.bounds(request)
        self.total, self.path = queryset.count(), view.kwargs
        weighed = queryset.annotate(size=self.weight).values_list("size", flat=True) if self.weight else queryset.none()
        sizes: list[Any] = list(window(weighed, self.limit, self.offset))
        self.due = len(sizes)
        return list(window(queryset, budget.fitting(sizes) if sizes else self.limit, self.offset))

    def get_paginated_response(self, data: Any) -> Response:
        reply = {self.key: data}
        budget.shorten(reply, self.key, self.offset, self.due)
        if not self.parent:
            return Response(reply | {"total": self.total})
        return Response(reply | {"pagination": Pagination(self).data, self.parent: self.path[self.parent]})


def paging(
    key: str,
    default: int,
    most: int,
    *,
    parent: str = "",
    name: str = "",
    weight: Expression | None = None,
    **extra: Any,
) -> type[Paging]:
    """A view's `pagination_class`. The reply has the rows under `key`, and `total`, and the fields in `extra`.

    With `parent`, the reply repeats that id from the path, and has `pagination` instead of `total`.
    `name` is for the OpenAPI schema, where another page has the same rows.
    Rows that hold Lean need a `weight`, their size in the database, so that those over the budget are not even loaded.
    """
    limits = {"default_limit": default, "max_limit": most, "weight": weight}
    return type("Paging", (Paging,), {"key": key, **limits, "parent": parent, "name": name, "extra": extra})


def window(rows: QuerySet[Row], limit: int, offset: int) -> QuerySet[Row]:
    return in_stable_order(rows)[offset : offset + limit]


def in_stable_order(rows: QuerySet[Row]) -> QuerySet[Row]:
    """The id breaks ties, so that pages neither repeat nor skip a row."""
    return rows.order_by(*(rows.query.order_by or rows.model._meta.ordering or ()), "pk")
