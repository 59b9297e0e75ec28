"""Gives every failure, inside a view or outside, the API's error form."""

from typing import Any

from django.conf import settings
from django.core.exceptions import PermissionDenied, TooManyFieldsSent, TooManyFilesSent
from django.http import Http404, HttpRequest, HttpResponse
from rest_framework import exceptions
from rest_framework.renderers import JSONRenderer
from rest_framework.response import Response

from prove2me.api.validation import refusal
from prove2me.errors import ApiError, Forbidden, Invalid, NotFound, TooLarge, Unauthorized


def as_api_error(exception: Exception) -> ApiError | None:
    """None for an exception that is our fault."""
    match exception:
        case ApiError():
            return exception
        case Http404() | exceptions.NotFound():
            return NotFound()
        case PermissionDenied():
            return Forbidden("forbidden", "You may not do this: ask its owner or a moderator.")
        case TooManyFieldsSent() | TooManyFilesSent():
            return TooLarge(
                "too_many_fields",
                f"A form or a query may hold {settings.DATA_UPLOAD_MAX_NUMBER_FIELDS} fields "
                f"and {settings.DATA_UPLOAD_MAX_NUMBER_FILES} files: send fewer.",
            )
        case exceptions.ValidationError():
            return refusal(exception.detail)
        case exceptions.NotAuthenticated():
            return Unauthorized(
                "not_authenticated",
                "This route needs `Authorization: Bearer <access token>`: get one from POST /login or /agent/refresh.",
            )
        case exceptions.UnsupportedMediaType():
            return ApiError(
                415,
                "unsupported_media_type",
                "The body's Content-Type is not supported: send application/json, or multipart/form-data for a file.",
            )
        case exceptions.APIException():
            return ApiError(exception.status_code, str(exception.get_codes()), str(exception.detail))
    return None


def exception_handler(exception: Exception, context: dict[str, Any]) -> Response | None:
    """DRF's EXCEPTION_HANDLER."""
    if isinstance(exception, exceptions.MethodNotAllowed):
        method, allowed = context["request"].method, ", ".join(context["view"].allowed_methods)
        exception = ApiError(405, "method_not_allowed", f"This route does not take {method}: use one of {allowed}.")
    error = as_api_error(exception)
    return Response(error.body, error.status, headers=headers_for(error)) if error else None


def headers_for(error: ApiError) -> dict[str, str]:
    if error.status == 401:
        return {"WWW-Authenticate": "Bearer"}
    if "retry_after" in error.extra:
        return {"Retry-After": str(error.extra["retry_after"])}
    return {}


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    return reply(
        as_api_error(exception)
        or Invalid(
            "bad_request",
            "The request is malformed, or names a host that this server does not answer to: "
            "check it, or have the operator set PROVE2ME_PUBLIC_URL.",
        )
    )


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return reply(NotFound())


def server_error(request: HttpRequest) -> HttpResponse:
    return reply(
        ApiError(500, "server_error", "The server failed and has logged why: try again, then tell its operator.")
    )


def reply(error: ApiError) -> HttpResponse:
    # Byte for byte as DRF writes it: a malformed id must get the reply of an absent one.
    body = JSONRenderer().render(error.body)
    return HttpResponse(body, JSONRenderer.media_type, error.status, headers=headers_for(error))
