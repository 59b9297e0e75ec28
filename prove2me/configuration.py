"""Reads settings. A slip is refused by name, since the default that it would leave in force may be an open one."""

import io
import os
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any, TypeVar

import environ
from django.core.exceptions import ImproperlyConfigured
from dotenv.parser import Binding, parse_stream

from prove2me.errors import StartupError

Value = TypeVar("Value")

PREFIX = "PROVE2ME_"
SWITCH = dict.fromkeys(["true", "yes", "on", "1"], True) | dict.fromkeys(["false", "no", "off", "0"], False)


def lines_of(file: Path) -> list[Binding]:
    return list(parse_stream(io.StringIO(file.read_text("utf-8-sig")))) if file.exists() else []


class Reader:
    """Of the environment, into which the file's lines go unless it has their names already."""

    def __init__(self, file: Path) -> None:
        self._file = file
        values = {}
        for line in lines_of(file):
            if line.error or (line.key and line.value is None):
                raise StartupError(f"{file} has a line that is not NAME=value, at or after line {line.original.line}.")
            if line.key and line.value is not None:
                values[line.key] = line.value
        self._unread = set(values)
        os.environ.update({name: value for name, value in values.items() if name not in os.environ})

    def require_all_read(self) -> None:
        if unknown := sorted(name for name in self._unread if name.startswith(PREFIX)):
            raise StartupError(f"{unknown[0]} is no setting that {self._file} can hold: see docs/settings.md.")

    def _parsed(self, name: str, default: str, parse: Callable[[str], Value], wanted: str) -> Value:
        self._unread.discard(name)
        try:
            return parse(os.environ.get(name, default))
        except (ValueError, KeyError, ImproperlyConfigured):
            # Without the value, which may hold a password.
            raise StartupError(f"{name} must be {wanted}.") from None

    def text(self, name: str, default: str = "") -> str:
        return self._parsed(name, default, str, "text")

    def number(self, name: str, default: int = 0) -> int:
        return self._parsed(name, str(default), int, "a whole number, with no unit")

    def switch(self, name: str, *, default: bool) -> bool:
        return self._parsed(name, str(default), lambda text: SWITCH[text.lower()], "true or false")

    def items(self, name: str, default: str = "") -> list[str]:
        return self.text(name, default).replace(",", " ").split()

    def choice(self, name: str, default: str, choices: Collection[str]) -> str:
        folded = {each.lower(): each for each in choices}
        return self._parsed(name, default, lambda text: folded[text.lower()], f"one of {', '.join(choices)}")

    def database(self, name: str) -> dict[str, Any]:
        if not self.text(name).startswith(("postgres://", "postgresql://")):
            raise StartupError(f"{name} must be an address like postgres://user:password@host/name.")
        return dict(self._parsed(name, "", environ.Env.db_url_config, "an address with its password percent-encoded"))

    def mail(self, name: str) -> dict[str, Any]:
        wanted = "an address like smtp+tls://user:password@host:587"
        return dict(self._parsed(name, "consolemail://", environ.Env.email_url_config, wanted))
