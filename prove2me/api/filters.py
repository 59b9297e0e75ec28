"""The base of every `filterset_class`."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import django_filters
from django.db.models import QuerySet
from rest_framework import serializers

from prove2me.api.fields import ChoiceField, CommaList, TextField
from prove2me.api.validation import Schema, filled, validated


class FilterSet(django_filters.FilterSet):  # type: ignore[misc]
    """DRF checks the values first: Django's forms would pass over a bad boolean, and not list the good choices."""

    def __init__(self, data: Mapping[str, Any], queryset: QuerySet[Any] | None = None, **options: Any) -> None:
        super().__init__(self.parse(data), queryset, **options)

    @classmethod
    def parse(cls, data: Mapping[str, Any]) -> dict[str, Any]:
        return validated(cls.query(), filled(data))

    @classmethod
    @cache
    def query(cls) -> type[Schema]:
        return type(cls.__name__, (Schema,), {name: _field_of(each) for name, each in cls.base_filters.items()})


class ChoicesFilter(django_filters.BaseCSVFilter, django_filters.ChoiceFilter):  # type: ignore[misc]
    """Several choices, with commas between them."""


class TextsFilter(django_filters.BaseCSVFilter, django_filters.CharFilter):  # type: ignore[misc]
    """Several texts, with commas between them."""

    def __init__(self, *, max_items: int, **options: Any) -> None:
        super().__init__(**options)
        self.max_items = max_items


def _field_of(declared: Any) -> serializers.Field[Any, Any, Any, Any]:
    """A filter's `initial` is its default."""
    extra = declared.extra
    default = extra.get("initial", serializers.empty)
    options = {"required": False, "help_text": extra.get("help_text"), "default": default}
    is_list = isinstance(declared, django_filters.BaseCSVFilter)
    own = {} if is_list else options
    if isinstance(declared, django_filters.BooleanFilter):
        return serializers.BooleanField(**options)
    if "choices" in extra:
        field: Any = ChoiceField([value for value, _ in extra["choices"]], **own)
    else:
        field = TextField(max_length=extra.get("max_length"), **own)
    return CommaList(child=field, max_items=getattr(declared, "max_items", None), **options) if is_list else field
