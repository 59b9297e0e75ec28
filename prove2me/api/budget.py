"""A list's byte budget. A count of rows bounds nothing when one row can hold a megabyte of Lean."""

from collections.abc import Iterable
from functools import reduce
from itertools import accumulate, takewhile
from operator import add
from typing import Any

from django.db.models import Expression, Func, IntegerField
from rest_framework import serializers
from rest_framework.renderers import JSONRenderer

from prove2me.api.validation import Schema

MAX_LIST_BYTES = 4 * 2**20


class Shortened(Schema):
    next_offset = serializers.IntegerField(required=False)


def text_bytes(*columns: str) -> Expression:
    """PostgreSQL knows this without reading the texts."""
    template = "COALESCE(octet_length(%(expressions)s), 0)"
    return reduce(add, (Func(column, template=template, output_field=IntegerField()) for column in columns))


def fitting(sizes: Iterable[int]) -> int:
    """How many rows of these sizes fit. The first always does, so that a client gets on."""
    return max(1, sum(1 for _ in takewhile(lambda total: total <= MAX_LIST_BYTES, accumulate(sizes))))


def onward(offset: int) -> dict[str, Any]:
    """For a reply that stops before this offset."""
    warning = f"This page was cut short at about {MAX_LIST_BYTES // 2**20} MiB: go on with offset={offset}."
    return {"next_offset": offset, "warning": warning}


def shorten(reply: dict[str, Any], key: str, offset: int, due: int = 0) -> None:
    """Cuts the rows under `key` down to the budget. `due` is how many the page has, if not all were loaded."""
    rows = reply[key]
    reply[key] = rows[: fitting(len(JSONRenderer().render(row)) for row in rows)]
    if len(reply[key]) < max(due, len(rows)):
        reply |= onward(offset + len(reply[key]))
