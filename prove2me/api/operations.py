"""What a handler takes and gives, for the OpenAPI schema and the skill's reference. The tests hold it to that."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import PolymorphicProxySerializer, extend_schema, extend_schema_field
from rest_framework import serializers

from prove2me.api.fields import TextField
from prove2me.api.paging import Page
from prove2me.api.validation import Schema

Handler = TypeVar("Handler", bound=Callable[..., Any])
Shapes = type[Schema] | Sequence[type[Schema]]


class Refusal(Schema):
    """Some codes come with further keys, such as `fields`."""

    error = TextField(help_text="A sentence that names the cause and the fix.")
    code = TextField()


def any_of(name: str, shapes: Shapes) -> Any:
    if not isinstance(shapes, Sequence):
        return shapes
    return PolymorphicProxySerializer(name, list(shapes), resource_type_field_name=None, many=False)


def described_as(name: str, *shapes: type[Schema]) -> serializers.JSONField:
    """A field of a reply that its view fills with one of these shapes."""
    field: type[serializers.JSONField] = extend_schema_field(any_of(name, shapes))(
        type(name, (serializers.JSONField,), {})
    )
    return field()


def operation(
    summary: str,
    *,
    query: Shapes = (),
    body: Shapes | None = None,
    reply: type[Schema] | None = None,
    page: Page | None = None,
    files: Sequence[str] = (),
    status: int | Sequence[int] = 200,
) -> Callable[[Handler], Handler]:
    """Several bodies are alternatives, and several queries add up. With no reply, page or files, it answers 204."""
    parameters = [*query] if isinstance(query, Sequence) else [query]
    if page:
        parameters, reply = [*parameters, page.query], page.reply
    responses: dict[Any, Any] = {(200, kind): OpenApiTypes.BINARY for kind in files}
    if reply:
        responses |= {
            (code, "application/json"): reply for code in (status if isinstance(status, Sequence) else [status])
        }

    def describe(handler: Handler) -> Handler:
        request = body and any_of(handler.__qualname__.replace("View.", "_").title().replace("_", ""), body)
        answers = (responses or {204: None}) | {"default": Refusal}
        return extend_schema(summary=summary, parameters=parameters, request=request, responses=answers)(handler)

    return describe
