"""Checks input with a serializer, and words the refusal."""

from collections.abc import Iterator, Mapping
from functools import cache
from itertools import islice
from typing import Any

from rest_framework import serializers
from rest_framework.settings import api_settings

from prove2me.errors import Invalid

MAX_FAULTS_SHOWN = 100
EMPTY_PATCH = ("empty_body", "Nothing to change")


class Schema(serializers.Serializer[Any]):
    """The shape of a body, a query or a reply."""


@cache
def fields_of(schema: type[Schema]) -> dict[str, Any]:
    return dict(schema().fields)


def filled(query: Mapping[str, Any]) -> dict[str, Any]:
    """An empty query parameter counts as absent."""
    return {name: value for name, value in query.items() if value != ""}


def require_object(data: object) -> Mapping[str, Any]:
    if not isinstance(data, Mapping):
        raise Invalid("invalid_body", "Expected a JSON object: send the values by name, between { and }.")
    return data


def validated(schema: type[Schema], data: object, *, patch: bool = False) -> dict[str, Any]:
    """The validated values. Unknown keys are ignored, but a `patch` must hold known keys only, and at least one."""
    data = require_object(data)
    serializer = schema(data=data, partial=patch)
    if not patch:
        # Many clients send what they have not set as null.
        optional = {name for name, field in serializer.fields.items() if not (field.required or field.allow_null)}
        if unset := {name for name in optional if name in data and data[name] is None}:
            serializer.initial_data = {name: value for name, value in data.items() if name not in unset}
    else:
        allowed = list(serializer.fields)
        unknown = [key for key in data if key not in allowed]
        if unknown or not data:
            code, cause = ("unknown_keys", f"Cannot change {', '.join(unknown)}") if unknown else EMPTY_PATCH
            raise Invalid(code, f"{cause}: the allowed keys are {', '.join(allowed)}.", allowed=allowed)
    if not serializer.is_valid():
        raise refusal(serializer.errors)
    return dict(serializer.validated_data)


def refusal(detail: object) -> Invalid:
    """DRF's nested errors as one message, with `fields` giving the messages by dotted path."""
    fields: dict[str, list[str]] = {}
    sentences = []
    for path, message in islice(_flatten(detail, ()), MAX_FAULTS_SHOWN):
        name = ".".join(path)
        sentences.append(f"{name}: {message}" if name else message)
        if name:
            fields.setdefault(name, []).append(message)
    return Invalid("invalid", " ".join(sentences), fields=fields)


def _flatten(detail: object, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], str]]:
    if isinstance(detail, Mapping):
        for key, inner in detail.items():
            yield from _flatten(inner, path if key == api_settings.NON_FIELD_ERRORS_KEY else (*path, str(key)))
    elif isinstance(detail, list):
        for index, inner in enumerate(detail):
            yield from _flatten(inner, path if isinstance(inner, str) else (*path, str(index)))
    else:
        yield path, str(detail)
