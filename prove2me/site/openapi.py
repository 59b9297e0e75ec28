"""The OpenAPI schema, made from each handler's `operation`, and the page on which to browse it."""

import json
import threading
from collections.abc import Iterator
from functools import cache
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.generators import SchemaGenerator

FORM = "multipart/form-data"
WARNING = {"type": "string", "description": "Something to know, such as a key that was ignored."}
_generating = threading.Lock()


class Bearer(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = "prove2me.accounts.authentication.BearerAuthentication"
    name = "token"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer", "description": "From POST /agent/refresh or /login."}


def schema() -> dict[str, Any]:
    # drf-spectacular loads its extensions' classes on first use, in a way that fails if two threads do it at once.
    with _generating:
        return _generate()


@cache
def _generate() -> dict[str, Any]:
    generated = SchemaGenerator(urlconf="prove2me.site.urls").get_schema(public=True)  # type: ignore[no-untyped-call]
    document: dict[str, Any] = json.loads(json.dumps(generated, default=str))
    document["info"]["version"] = settings.API_VERSION
    for shape in document["components"]["schemas"].values():
        # The shapes that we offer as alternatives overlap.
        if "oneOf" in shape:
            shape["anyOf"] = shape.pop("oneOf")
    for _, _, operation in operations(document):
        bodies = operation.get("requestBody", {}).get("content", {})
        if bodies and "file" not in resolved(document, bodies[FORM]["schema"]).get("properties", {}):
            del bodies[FORM]
        for status, response in operation["responses"].items():
            response["description"] = "A refusal." if status == "default" else "Success."
            if status != "default" and (body := response.get("content", {}).get("application/json")):
                resolved(document, body["schema"])["properties"]["warning"] = WARNING
    return document


def operations(document: dict[str, Any]) -> Iterator[tuple[str, str, dict[str, Any]]]:
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            yield method.upper(), path, operation


def resolved(document: dict[str, Any], shape: dict[str, Any]) -> dict[str, Any]:
    return document["components"]["schemas"][shape["$ref"].rpartition("/")[2]] if "$ref" in shape else shape


@require_safe
def serve(request: HttpRequest) -> HttpResponse:
    return JsonResponse(schema())


@require_safe
def browse(request: HttpRequest) -> HttpResponse:
    return render(request, "site/api.html")
