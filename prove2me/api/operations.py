"""One declaration for each handler, from which its request is parsed and its OpenAPI schema is made."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import wraps
from typing import Any, TypeVar, cast, get_args, get_type_hints

from django.http import HttpResponseBase
from drf_spectacular.utils import PolymorphicProxySerializer, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from prove2me.api import privacy
from prove2me.api.inputs import schema_of, validate
from prove2me.api.parts import Part, sent_body, stray_body
from prove2me.api.validation import Schema, filled

Handler = TypeVar("Handler", bound=Callable[..., HttpResponseBase | None])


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
    choose: Callable[[Any, Mapping[str, Any]], type] | None = None,
    shown_as: Sequence[type] = (),
    private_if: Callable[[Any, Any], bool] = lambda view, body: False,
) -> Callable[[Handler], Handler]:
    """Gives a handler its parameters `query` and `body`, parsed by their types: see `inputs`.

    The reply is one `reply`, or a `page` of such rows, or one of the media types in `files`. Returning None gives 204.
    The first `status` is the usual one. If `body` is a union, `choose(view, sent)` says which member was meant.
    A handler that takes part of its body unchecked names in `shown_as` the shapes that it checks that part against.
    A write refuses to be asked for privacy unless its body has `Privacy`, or `private_if(view, body)` is true.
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
            sent = sent_body(request) if body else {} if declared.is_read else stray_body(request)
            shape = choose(view, sent) if choose else body
            if query:
                arguments["query"] = validate(query, filled(request.query_params))
            if parsed_as := body if shown_as else shape:
                arguments["body"] = validate(parsed_as, sent, patch=request.method == "PATCH")
            in_query = Part("query parameters", request.query_params, declared.queries(view))
            in_body = Part("keys", sent, [schema_of(shape)] if shape else [])
            is_chosen = privacy.is_chosen([in_query, in_body])
            if not declared.is_read:
                privacy.honour([in_query, in_body], lambda: is_chosen or private_if(view, arguments.get("body")))
            response = handler(view, **arguments) or Response(status=204)
            in_query.warn(response)
            in_body.warn(response)
            return response

        vars(run)["operation"] = declared
        return cast(Handler, run)

    return declare


def any_of(name: str, shapes: Sequence[type[Schema]]) -> Any:
    """For the OpenAPI schema: one of these shapes."""
    return PolymorphicProxySerializer(name, list(shapes), resource_type_field_name=None, many=False)


def described_as(name: str, *shapes: type[Schema]) -> serializers.JSONField:
    """A field of a reply that its view fills with one of these shapes."""
    field: type[serializers.JSONField] = type(name, (serializers.JSONField,), {})
    return extend_schema_field(any_of(name, shapes))(field)()
