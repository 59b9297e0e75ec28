"""Holds every reply that a test gets to the OpenAPI schema, in which no key may then be missing or undeclared."""

import copy
import json
import re
from functools import cache

import jsonschema_rs
from django.urls import Resolver404, resolve

from prove2me.site import openapi

API = "/api/v1"


def operation_of(method, path):
    try:
        route = resolve(path).route
    except Resolver404:
        return None
    template = re.sub(r"<\w+:(\w+)>", r"{\1}", f"/{route}").removeprefix(API)
    return openapi.schema()["paths"].get(template, {}).get(method.lower()) if path.startswith(API) else None


@cache
def _closed_components():
    components = copy.deepcopy(openapi.schema()["components"])
    for name, shape in components["schemas"].items():
        if "properties" in shape and name != "Refusal":
            shape["additionalProperties"] = False
    return components


@cache
def _validator(reference):
    return jsonschema_rs.Draft202012Validator(
        {"$ref": reference, "components": _closed_components()}, validate_formats=True
    )


def check(method, path, status, content_type, content):
    if not (operation := operation_of(method, path)):
        return
    responses = operation["responses"]
    declared = responses["default"] if status >= 400 else responses.get(str(status))
    assert declared, f"{method} {path} does not declare {status}"
    if status == 204:
        return
    media_type = content_type.partition(";")[0]
    assert media_type in declared["content"], f"{method} {path} does not declare {media_type}"
    if media_type == "application/json":
        _validator(declared["content"][media_type]["schema"]["$ref"]).validate(json.loads(content))


def check_live(reply):
    """An event hook for httpx."""
    request = reply.request
    check(request.method, request.url.path, reply.status_code, reply.headers.get("Content-Type", ""), reply.read())
