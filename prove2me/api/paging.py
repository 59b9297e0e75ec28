"""`limit` and `offset`."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

from django.db.models import Model, QuerySet
from rest_framework import serializers

from prove2me.api.fields import ClampedIntegerField
from prove2me.api.validation import Schema

Row = TypeVar("Row", bound=Model)

MAX_OFFSET = 2**31 - 1


class Pagination(Schema):
    limit = serializers.IntegerField()
    offset = serializers.IntegerField()
    total = serializers.IntegerField()


@dataclass(frozen=True)
class Page:
    query: type[Schema]
    reply: type[Schema]


@dataclass(frozen=True)
class Paging:
    """How one route pages: the reply's key for the rows, and the default and the largest `limit`."""

    key: str
    default: int
    maximum: int
    boxed: bool = False

    @cached_property
    def schema(self) -> type[Schema]:
        class PageQuery(Schema):
            limit = ClampedIntegerField(min_value=1, ceiling=self.maximum, default=self.default)
            offset = serializers.IntegerField(min_value=0, max_value=MAX_OFFSET, default=0)

        return PageQuery

    def of(self, row: type[Schema], *ids: str, name: str = "", **extra: Any) -> Page:
        """Describes a page of such rows, with these further `ids` and `extra` fields, for `operation`."""
        counts = {"pagination": Pagination()} if self.boxed else {"total": serializers.IntegerField()}
        fields = {self.key: row(many=True), **counts, **{key: serializers.UUIDField() for key in ids}, **extra}
        return Page(self.schema, type(f"{name or row.__name__.removesuffix('Reply')}Page", (Schema,), fields))

    def counts(self, total: int, limit: int, offset: int) -> dict[str, Any]:
        return {"pagination": {"limit": limit, "offset": offset, "total": total}} if self.boxed else {"total": total}


def window(rows: QuerySet[Row], limit: int, offset: int) -> QuerySet[Row]:
    """One page of `rows`. The id breaks ties, so that pages neither repeat nor skip a row."""
    order = rows.query.order_by or rows.model._meta.ordering or ()
    return rows.order_by(*order, "pk")[offset : offset + limit]
