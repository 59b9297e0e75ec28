"""One declaration for each handler, from which its request is parsed and its OpenAPI schema is made."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import wraps
from typing import Any, TypeVar, cast, get_args, get_type_hints

from django.http import HttpResponseBase, QueryDict
from drf_spectacular.utils import PolymorphicProxySerializer, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from prove2me.api.inputs import schema_of, validate
from prove2me.api.validation import Schema, filled, keys_of, require_object

Handler = TypeVar("Handler", bound=Callable[..., HttpResponseBase | None])
Choose = Callable[[Any, Mapping[str, Any]], type]


@dataclass(frozen=True)
class Operation:
    summary: str
    query: type | None
    bodies: Sequence[type]
    reply: type[Schema] | None
    page: type[Schema] | None
    files: Sequence[str]
    statuses: Sequence[int]
    is_read: bool

    def queries(self, view: Any) -> list[type[Schema]]:
        """All that reads the query string. A view's `filterset_class` and `pagination_class` are for its GET."""
        readers = [view.filterset_class, view.pagination_class] if self.is_read else []
        return ([schema_of(self.query)] if self.query else []) + [each.query() for each in readers if each]


def operation(
    summary: str,
    *,
    reply: type[Schema] | None = None,
    page: type[Schema] | None = None,
    files: Sequence[str] = (),
    status: int | Sequence[int] = 200,
    choose: Choose | None = None,
    shown_as: Sequence[type] = (),
) -> Callable[[Handler], Handler]:
    """Gives a handler its parameters `query` and `body`, parsed by their types: see `inputs`.

    The reply is one `reply`, or a `page` of such rows, or one of the media types in `files`. Returning None gives 204.
    The first `status` is the usual one. If `body` is a union, `choose(view, sent)` says which member was meant.
    `shown_as` is for a handler that gets part of its body unchecked, and checks that against these shapes itself.
    """

    def declare(handler: Handler) -> Handler:
        hints = get_type_hints(handler)
        query, body = hints.get("query"), hints.get("body")
        bodies = shown_as or get_args(body) or ([body] if body else [])
        statuses = [status] if isinstance(status, int) else status
        declared = Operation(summary, query, bodies, reply, page, files, statuses, handler.__name__ == "get")

        @wraps(handler)
        def run(view: Any, request: Request, **arguments: Any) -> HttpResponseBase:
            view.operation = declared
            if query:
                arguments["query"] = validate(query, filled(request.query_params))
            if body:
                sent = sent_body(request)
                shape = choose(view, sent) if choose else body
                arguments["body"] = validate(shape, sent, patch=request.method == "PATCH")
            response = handler(view, **arguments) or Response(status=204)
            known = [name for each in declared.queries(view) for name in keys_of(each)]
            _warn(response, "query parameters", [name for name in request.query_params if name not in known], known)
            return response

        vars(run)["operation"] = declared
        return cast(Handler, run)

    return declare


def sent_body(request: Request) -> Mapping[str, Any]:
    # As a plain dict, or DRF would read a form's missing boolean as false and its empty text as missing.
    return require_object(request.data.dict() if isinstance(request.data, QueryDict) else request.data)


def _warn(response: HttpResponseBase, what: str, unknown: Sequence[str], known: Sequence[str]) -> None:
    if unknown and isinstance(response, Response) and isinstance(response.data, dict):
        warning = f"Ignored unknown {what}: {', '.join(unknown)}. This route takes: {', '.join(known) or 'none'}."
        response.data["warning"] = f"{response.data.get('warning', '')} {warning}".lstrip()


def any_of(name: str, shapes: Sequence[type[Schema]]) -> Any:
    """For the OpenAPI schema: one of these shapes."""
    return PolymorphicProxySerializer(name, list(shapes), resource_type_field_name=None, many=False)


def described_as(name: str, *shapes: type[Schema]) -> serializers.JSONField:
    """A field of a reply that its view fills with one of these shapes."""
    field: type[serializers.JSONField] = type(name, (serializers.JSONField,), {})
    return extend_schema_field(any_of(name, shapes))(field)()
