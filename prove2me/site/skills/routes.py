"""Writes the routes of each reference page from the OpenAPI schema, so that the two cannot differ."""

from collections import defaultdict
from functools import cache
from typing import Any

from prove2me.site import openapi

Shape = dict[str, Any]

# What any reply may have is said once, on the page of conventions.
UNLISTED = {"warning"}
# A bound this large only keeps a number within the database's.
LARGEST_SHOWN = 10**6


@cache
def by_topic() -> dict[str, str]:
    topics: dict[str, TopicReference] = defaultdict(TopicReference)
    for method, path, operation in openapi.operations(openapi.schema()):
        topics[operation["tags"][0]].add(method, path, operation)
    return {topic: page.text() for topic, page in topics.items()}


class TopicReference:
    def __init__(self) -> None:
        self.routes: list[str] = []
        self.replies: dict[str, str] = {}

    def text(self) -> str:
        replies = "\n".join(f"- **{name}**: {keys}" for name, keys in self.replies.items())
        return "\n\n".join(["## Routes", "A `?` marks what may be left out.", *self.routes, "## Replies", replies])

    def add(self, method: str, path: str, operation: Shape) -> None:
        lines = [f"### `{method} {path}`", "", f"{operation['summary']} {operation.get('description', '')}".strip(), ""]
        if query := [each for each in operation.get("parameters", []) if each["in"] == "query"]:
            described = (_input(each["name"], each["schema"] | each, each.get("required", False)) for each in query)
            lines.append(f"- Query: {', '.join(described)}")
        if body := operation.get("requestBody"):
            shape = _resolved(body["content"]["application/json"]["schema"])
            for number, each in enumerate(shape.get("anyOf", [shape])):
                lines.append(f"- {'Or' if number else 'Body'}: {_inputs(_resolved(each))}")
        for status, response in operation["responses"].items():
            if status != "default":
                kinds = response.get("content", {}).items()
                gives = (self._type(each["schema"]) if kind == "application/json" else kind for kind, each in kinds)
                lines.append(f"- {status}: {' or '.join(gives) or 'no body'}")
        self.routes.append("\n".join(lines))

    def _type(self, shape: Shape) -> str:
        """For a reply. Plain values get no type: their names tell enough."""
        if "$ref" in shape and "properties" in _resolved(shape):
            name = shape["$ref"].rpartition("/")[2].removesuffix("Reply")
            if name not in self.replies:
                self.replies[name] = ""
                self.replies[name] = self._keys(_resolved(shape))
            return f"**{name}**"
        shape = _resolved(shape)
        if "items" in shape:
            return f"list of {self._type(shape['items'])}".removesuffix(" of ")
        alternatives = shape.get("anyOf") or shape.get("oneOf") or shape.get("allOf") or []
        return " or ".join(filter(None, map(self._type, alternatives)))

    def _keys(self, shape: Shape) -> str:
        return ", ".join(
            _noted(name, name in shape["required"], [self._type(each), each.get("description", "")])
            for name, each in shape["properties"].items()
            if name not in UNLISTED
        )


def _resolved(shape: Shape) -> Shape:
    return openapi.resolved(openapi.schema(), shape)


def _inputs(shape: Shape) -> str:
    return ", ".join(
        _input(name, each, name in shape.get("required", [])) for name, each in shape["properties"].items()
    )


def _input(name: str, shape: Shape, is_required: bool) -> str:
    notes = []
    inner = _resolved(shape.get("items", shape))
    if "items" in shape:
        notes.append(f"a list of objects with {_inputs(inner)}" if "properties" in inner else "a list")
    if "enum" in inner:
        notes.append(" | ".join(f"`{each}`" for each in inner["enum"] if each not in ("", None)))
    if shape.get("type") == "boolean":
        notes.append("true or false")
    most = shape.get("maxLength") or shape.get("maxItems") or shape.get("maximum")
    if most and most < LARGEST_SHOWN:
        notes.append(f"{shape['minimum']} to {most}" if "minimum" in shape else f"up to {most}")
    if shape.get("default"):
        notes.append(f"default {shape['default']}")
    return _noted(name, is_required, [*notes, shape.get("description", "")])


def _noted(name: str, is_required: bool, notes: list[str]) -> str:
    text = "; ".join(note.removesuffix(".") for note in notes if note)
    return f"`{name}`{'' if is_required else '?'}{f' ({text})' if text else ''}"
