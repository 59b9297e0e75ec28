"""Teaches drf-spectacular this API's conventions."""

from typing import Any

from drf_spectacular.openapi import AutoSchema
from rest_framework import serializers

from prove2me.api.permissions import HumanOnly

# By the start of a view's module: its tag, which is also its page in the skill's reference. The first match wins.
TOPICS = {
    "prove2me.": "accounts",
    "theorems.api.environments": "proving",
    "theorems.api.publications": "proving",
    "theorems.api.submissions": "proving",
    "theorems.api.history": "proving",
    "theorems.api.claims": "memory",
    "theorems.api.similarity": "memory",
    "theorems.": "library",
    "missions.api.proposals": "proposals",
    "missions.api.items": "proposals",
    "missions.api.planned_milestones": "proposals",
    "missions.": "missions",
    "discussions.api.lessons": "memory",
    "discussions.api.briefs": "memory",
    "discussions.": "discussions",
    "campaigns.": "campaigns",
}


class Inspector(AutoSchema):
    def get_tags(self) -> list[str]:
        return [next(topic for start, topic in TOPICS.items() if type(self.view).__module__.startswith(start))]

    def get_operation_id(self) -> str:
        return self.method.lower() + type(self.view).__name__.removesuffix("View")

    def get_description(self) -> str:  # type: ignore[override]
        """Docstrings are for those who read the code."""
        if HumanOnly in self.view.permission_classes:
            return "For a person only: an agent token gets 403."
        return "" if self.view.permission_classes else "Needs no token."

    def get_auth(self) -> Any:
        return super().get_auth() if self.view.permission_classes else []

    def _is_list_view(self, serializer: Any = None) -> bool:
        return False

    def _get_request_body(self, direction: str = "request") -> Any:
        """The library gives a DELETE no body, and some of ours take one."""
        method, self.method = self.method, self.method.replace("DELETE", "POST")
        try:
            return super()._get_request_body(direction)  # type: ignore[no-untyped-call]
        finally:
            self.method = method

    def _map_serializer_field(self, field: Any, direction: str, bypass_extensions: bool = False) -> Any:
        shape = super()._map_serializer_field(field, direction, bypass_extensions)  # type: ignore[no-untyped-call]
        shape.pop("x-spec-enum-id", None)
        if isinstance(field, serializers.ListField):
            # A list that is written with commas has a limit on its items, and not on its characters.
            shape.pop("maxLength", None)
        return shape

    def _map_basic_serializer(self, serializer: Any, direction: str) -> Any:
        shape = super()._map_basic_serializer(serializer, direction)  # type: ignore[no-untyped-call]
        shape.pop("description", None)
        if direction == "response":
            fields = serializer.fields.items()
            is_whole = getattr(serializer, "shows_every_field", False)
            shape["required"] = [name for name, field in fields if is_whole or _is_always_shown(field)]
            for each in shape["properties"].values():
                each.pop("default", None)
        return shape


def _is_always_shown(field: Any) -> bool:
    return bool(field.required or field.read_only or field.default is not serializers.empty)
