"""Helpers for a write that changes only the columns that it was given."""

from collections.abc import Mapping
from typing import TypeVar

from django.db.models import Model

Value = TypeVar("Value")


def given(**values: Value | None) -> dict[str, Value]:
    return {name: value for name, value in values.items() if value is not None}


def assign(row: Model, values: Mapping[str, object]) -> list[str]:
    """Gives the columns' names, for `update_fields`."""
    for name, value in values.items():
        setattr(row, name, value)
    return list(values)
