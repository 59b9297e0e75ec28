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

    def counts(self, total: int, limit: int, offset: int) -> dict[str, Any]:
        return {"pagination": {"limit": limit, "offset": offset, "total": total}} if self.boxed else {"total": total}


def window(rows: QuerySet[Row], limit: int, offset: int) -> QuerySet[Row]:
    """One page of `rows`. The id breaks ties, so that pages neither repeat nor skip a row."""
    order = rows.query.order_by or rows.model._meta.ordering or ()
    return rows.order_by(*order, "pk")[offset : offset + limit]
