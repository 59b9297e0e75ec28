"""A request's body and its query string, and the keys in them that the route does not read."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from django.http import HttpResponseBase, QueryDict
from rest_framework.exceptions import APIException
from rest_framework.request import Request
from rest_framework.response import Response

from prove2me.api.validation import Schema, fields_of, require_object
from prove2me.errors import ApiError

MAX_NAMED = 20
MAX_NAME = 100


def sent_body(request: Request) -> Mapping[str, Any]:
    # As a plain dict, or DRF would read a form's missing boolean as false and its empty text as missing.
    return require_object(request.data.dict() if isinstance(request.data, QueryDict) else request.data)


def stray_body(request: Request) -> Mapping[str, Any]:
    """Of a route that takes none, and so does not mind one that it cannot read."""
    with suppress(ApiError, APIException):
        return sent_body(request)
    return {}


class Part:
    def __init__(self, noun: str, sent: Mapping[str, Any], schemas: Sequence[type[Schema]]) -> None:
        self.noun, self.sent = noun, sent
        self.known = {name: field for schema in schemas for name, field in fields_of(schema).items()}
        self.unknown = list(_unknown(sent, self.known))

    def warn(self, response: HttpResponseBase) -> None:
        if self.unknown and isinstance(response, Response) and isinstance(response.data, dict):
            names = [*dict.fromkeys(key[:MAX_NAME] for key, _ in self.unknown)]
            named = ", ".join(names[:MAX_NAMED]) + (" and more" if names[MAX_NAMED:] else "")
            warning = f"Ignored unknown {self.noun}: {named}. This route takes: {', '.join(self.known) or 'none'}."
            response.data["warning"] = f"{response.data.get('warning', '')} {warning}".lstrip()


def _unknown(sent: object, known: Mapping[str, Any]) -> Iterator[tuple[str, object]]:
    """Keys with their values, from the objects in a list too."""
    for key, value in sent.items() if isinstance(sent, Mapping) else ():
        if key not in known:
            yield key, value
        elif isinstance(value, list) and isinstance(child := getattr(known[key], "child", None), Schema):
            yield from (found for each in value for found in _unknown(each, fields_of(type(child))))
