"""Request bodies. PostgreSQL stores neither NUL nor half of a surrogate pair, so neither gets past here."""

import json
import re
from collections.abc import Mapping
from typing import IO, Any, NoReturn

from rest_framework import parsers

from prove2me.errors import Invalid, TooLarge

UNSTORABLE = re.compile("[\0\ud800-\udfff]")
MAX_JSON_DEPTH = 32
MAX_JSON_VALUES = 50_000


def refuse_unstorable(value: object, where: str) -> None:
    """Look through strings, and the lists, tuples and dicts that hold them."""
    pending = [value]
    while pending:
        match pending.pop():
            case str(text) if found := UNSTORABLE.search(text):
                what = "a NUL" if found[0] == "\0" else "a lone surrogate"
                raise Invalid("invalid_character", f"{where} contains {what} (U+{ord(found[0]):04X}): remove it.")
            case dict(mapping):
                pending.extend(mapping.items())
            case [*items]:
                pending.extend(items)


def _too_deep() -> Invalid:
    return Invalid("invalid_json", f"Invalid JSON: it is nested over {MAX_JSON_DEPTH} deep. Send it flatter.")


def _refuse_sprawl(data: object) -> None:
    """Checking a value takes far longer than parsing it, so their number is capped first."""
    level, count = [data], 0
    for _ in range(MAX_JSON_DEPTH + 1):
        holders = [each.values() if isinstance(each, dict) else each for each in level if isinstance(each, dict | list)]
        if not holders:
            return
        count += sum(map(len, holders))
        if count > MAX_JSON_VALUES:
            raise TooLarge("too_many_values", f"The body holds over {MAX_JSON_VALUES} values: send less at a time.")
        level = [value for holder in holders for value in holder]
    raise _too_deep()


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a JSON value")


class JsonParser(parsers.BaseParser):
    media_type = "application/json"

    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> Any:
        try:
            data = json.loads(stream.read().decode("utf-8-sig"), parse_constant=_refuse_constant)
        except UnicodeDecodeError as error:
            raise Invalid("invalid_json", f"The body is not UTF-8 at byte {error.start}: send it as UTF-8.") from error
        except json.JSONDecodeError as error:
            raise Invalid(
                "invalid_json",
                f"Invalid JSON at position {error.pos} (line {error.lineno}, column {error.colno}): {error.msg}. "
                r"LaTeX backslashes must be doubled in JSON: write \\alpha for \alpha.",
            ) from error
        except RecursionError as error:
            raise _too_deep() from error
        except ValueError as error:
            raise Invalid("invalid_json", f"Invalid JSON ({error}): send plain, finite values.") from error
        _refuse_sprawl(data)
        refuse_unstorable(data, "The body")
        return data


class FormParser(parsers.MultiPartParser):
    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> Any:
        form = super().parse(stream, media_type, parser_context)
        refuse_unstorable(list(form.data.lists()), "The form")
        return form
