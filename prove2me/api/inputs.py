"""A body or a query is declared as a TypedDict, so that mypy checks its use. This makes the serializer that reads it.

    class MilestoneBody(TypedDict):
        title: Annotated[str, Label()]                              # checked by this DRF field
        description: Annotated[str, Key("milestone_description")]   # sent under another name
        theorem_id: NotRequired[UUID | None]                        # may be left out, or null

A plain `str`, `bool`, `int`, `UUID` or `Literal` needs no field. A key whose type is another TypedDict groups values
that are sent side by side with the rest, so that a handler can pass them on with `**`.
"""

from collections.abc import Callable, Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, cast, get_args, get_origin, get_type_hints, is_typeddict
from uuid import UUID

from rest_framework import serializers

from prove2me.api.fields import ChoiceField, TextField
from prove2me.api.validation import Schema, validated

Values = TypeVar("Values")
Field = serializers.Field[Any, Any, Any, Any]
Check = Callable[[Mapping[str, Any], Schema], None]

PLAIN_FIELDS: dict[Any, type[Field]] = {
    str: TextField,
    bool: serializers.BooleanField,
    int: serializers.IntegerField,
    UUID: serializers.UUIDField,
}
_checks: dict[type, Check] = {}


@dataclass(frozen=True)
class Key:
    """The name under which a value is sent. A value may have several: if both are sent, the later Key wins."""

    name: str
    field: Field | None = None


def checked_by(check: Check) -> Callable[[type[Values]], type[Values]]:
    """For a rule on several keys at once, which a serializer would have in `validate`."""

    def register(shape: type[Values]) -> type[Values]:
        _checks[shape] = check
        return shape

    return register


def validate(shape: type[Values], data: object, *, patch: bool = False) -> Values:
    """A `patch` holds only the keys that were sent."""
    return cast(Values, validated(schema_of(cast(type, shape)), data, patch=patch))


def many(shape: type, **options: Any) -> Field:
    """The field for a list of objects."""
    return schema_of(shape)(many=True, **options)


@cache
def schema_of(shape: type) -> type[Schema]:
    declared = list(_declared_fields(shape))
    groups = [key for key, hint in get_type_hints(shape).items() if is_typeddict(hint)]

    def get_fields(serializer: Schema) -> dict[str, Field]:
        fields = Schema.get_fields(serializer)
        for name, template, options in declared:
            fields[name] = deepcopy(template)
            vars(fields[name]).update(options)
        return fields

    def validate(serializer: Schema, values: dict[str, Any]) -> dict[str, Any]:
        if shape in _checks:
            _checks[shape](values, serializer)
        return {group: {} for group in groups} | values

    return type(shape.__name__, (Schema,), {"get_fields": get_fields, "validate": validate})


def _declared_fields(shape: Any, group: str = "") -> Iterator[tuple[str, Field, dict[str, Any]]]:
    """Each field with its name in the request, and the options that follow from its type."""
    types = get_type_hints(shape)
    for key, hint in get_type_hints(shape, include_extras=True).items():
        if is_typeddict(hint):
            yield from _declared_fields(hint, f"{group}{key}.")
            continue
        annotated = next((each for each in (hint, *get_args(hint)) if get_origin(each) is Annotated), None)
        kinds = get_args(types[key]) if get_origin(types[key]) in (Union, UnionType) else [types[key]]
        for note in get_args(annotated)[1:] or [None]:
            name, field = (note.name, note.field) if isinstance(note, Key) else (key, note)
            field = _plain_field(kinds[0]) if field is None else field
            options: dict[str, Any] = {"allow_null": field.allow_null or NoneType in kinds}
            if name != group + key:
                options["source"] = group + key
            if key in shape.__optional_keys__:
                options["required"] = False
            else:
                assert field.required or field.default is not serializers.empty, f"{key} must be NotRequired"
            yield name, field, options


def _plain_field(kind: Any) -> Field:
    return ChoiceField(get_args(kind)) if get_origin(kind) is Literal else PLAIN_FIELDS[kind]()
