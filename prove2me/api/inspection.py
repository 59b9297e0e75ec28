"""Teaches drf-spectacular this API's conventions."""

from typing import Any, cast

from drf_spectacular.openapi import AutoSchema
from drf_spectacular.types import OpenApiTypes
from rest_framework import serializers

from prove2me.api.fields import TextField
from prove2me.api.inputs import schema_of
from prove2me.api.operations import Operation, any_of
from prove2me.api.permissions import HumanOnly
from prove2me.api.validation import Schema
from prove2me.api.views import ApiView

# By the start of a view's module: its tag, which is also its page in the skill's reference. The first match wins.
TOPICS = {
    "prove2me.teams.": "teams",
    "theorems.api.sharing": "teams",
    "prove2me.": "accounts",
    "theorems.api.environments": "proving",
    "theorems.api.publications": "proving",
    "theorems.api.submissions": "proving",
    "theorems.api.checks": "proving",
    "theorems.api.reductions": "proving",
    "theorems.api.history": "proving",
    "theorems.api.claims": "memory",
    "theorems.api.similarity": "memory",
    "theorems.": "library",
    "missions.api.proposals": "proposals",
    "missions.api.items": "proposals",
    "missions.api.planned_milestones": "proposals",
    "missions.": "missions",
    "projects.": "projects",
    "discussions.api.lessons": "memory",
    "discussions.api.briefs": "memory",
    "discussions.": "discussions",
    "campaigns.": "campaigns",
}


class Refusal(Schema):
    """Some codes come with further keys, such as `fields`."""

    error = TextField(help_text="A sentence that names the cause and the fix.")
    code = TextField()


class Inspector(AutoSchema):
    """Reads each handler's `@operation`. It overrides only public methods."""

    def get_operation(self, path: str, path_regex: str, path_prefix: str, method: str, registry: Any) -> Any:
        self.declared: Operation = getattr(self.view, method.lower()).operation
        self.subject = type(self.view).__name__.removesuffix("View")
        described = super().get_operation(path, path_regex, path_prefix, method, registry)
        if described and method == "DELETE" and self.declared.bodies:
            # The library gives a DELETE no body, and some of ours take one.
            as_post = super().get_operation(path, path_regex, path_prefix, "POST", registry) or {}
            described["requestBody"] = as_post["requestBody"]
        return described

    def get_summary(self) -> str:
        return self.declared.summary

    def get_tags(self) -> list[str]:
        return [next(topic for start, topic in TOPICS.items() if type(self.view).__module__.startswith(start))]

    def get_operation_id(self) -> str:
        return self.method.lower() + self.subject

    def get_description(self) -> str:  # type: ignore[override]
        """Docstrings are for those who read the code."""
        if any(isinstance(each, HumanOnly) and self.method in each.methods for each in self.view.get_permissions()):
            return "For a person only: an agent token gets 403."
        return "" if self.view.permission_classes else "Needs no token."

    def get_auth(self) -> Any:
        return super().get_auth() if self.view.permission_classes else []

    def get_override_parameters(self) -> list[Any]:
        return self.declared.queries(self.view)

    def get_request_serializer(self) -> Any:
        bodies = [schema_of(each) for each in self.declared.bodies]
        name = self.subject.title() + self.method.title()
        return any_of(name, bodies) if len(bodies) > 1 else next(iter(bodies), None)

    def get_response_serializers(self) -> Any:
        declared, paging = self.declared, cast(ApiView, self.view).pagination_class
        reply = paging.reply(declared.page) if declared.page and paging else declared.reply
        responses: dict[Any, Any] = {(200, kind): OpenApiTypes.BINARY for kind in declared.files}
        responses |= {(status, "application/json"): reply for status in declared.statuses if reply}
        return (responses or {204: None}) | {"default": Refusal}

    def resolve_serializer(self, serializer: Any, direction: Any, bypass_extensions: bool = False) -> Any:
        component = super().resolve_serializer(serializer, direction, bypass_extensions)
        if component and "properties" in (shape := component.schema or {}):
            shape.pop("description", None)
            if direction == "response":
                fields = (serializer() if isinstance(serializer, type) else serializer).fields
                is_whole = getattr(serializer, "shows_every_field", False)
                shape["required"] = [name for name, field in fields.items() if is_whole or _is_always_shown(field)]
                for each in shape["properties"].values():
                    each.pop("default", None)
        return component


def _is_always_shown(field: Any) -> bool:
    return bool(field.required or field.read_only or field.default is not serializers.empty)
