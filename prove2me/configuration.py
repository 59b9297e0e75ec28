"""Reads settings. A typo is refused by name, since the default that it would leave in force may be an open one."""

import difflib
import io
import os
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import parse_qsl, unquote, urlsplit

from dotenv.parser import Binding, parse_stream

from prove2me.errors import StartupError

Value = TypeVar("Value")

PREFIX = "PROVE2ME_"
HOME = "PROVE2ME_HOME"
SWITCH = dict.fromkeys(["true", "yes", "on", "1"], True) | dict.fromkeys(["false", "no", "off", "0"], False)
STARTTLS, TLS_AT_ONCE = {"EMAIL_USE_TLS": True}, {"EMAIL_USE_SSL": True}
MAIL_ENCRYPTION = {"smtp": {}, "smtp+tls": STARTTLS, "smtps": STARTTLS, "smtp+ssl": TLS_AT_ONCE}


def lines_of(file: Path) -> list[Binding]:
    content = file.read_bytes() if file.exists() else b""
    try:
        # UTF-16 without a byte order mark would pass for UTF-8, with a NUL after each letter.
        text = content.replace(b"\0", b"\xff").decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise StartupError(f"{file} is not UTF-8 text, at line {line}: save it as UTF-8.") from None
    return list(parse_stream(io.StringIO(text, newline=None)))


class Reader:
    """Of the environment, into which the file's lines go unless it has their names already."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self._in_file: dict[str, str] = {}
        self._read: set[str] = set()
        for line in lines_of(file):
            if line.error or (line.key and line.value is None) or "=" in (line.key or ""):
                raise StartupError(f"{file} has a line that is not NAME=value, at or after line {line.original.line}.")
            if line.key and line.value is not None:
                self._in_file[line.key] = line.value
        os.environ.update({name: value for name, value in self._in_file.items() if name not in os.environ})

    def require_all_read(self) -> None:
        """The file holds only settings. The environment is shared, so only a near miss is refused there."""
        for name in sorted(self._in_file.keys() - self._read):
            raise StartupError(f"{_visible(name)} is no setting that {self._file} can hold: {self._advice(name)}")
        ours = [name for name in self._read if name.startswith(PREFIX)]
        for name in sorted(os.environ.keys() - self._read - {HOME}):
            if difflib.get_close_matches(name.upper(), [*ours, HOME], cutoff=0.9):
                raise StartupError(f"{_visible(name)}, in the environment, is no setting: {self._advice(name)}")

    def _advice(self, name: str) -> str:
        if name == HOME:
            return "set it in the environment."
        meant = difflib.get_close_matches(name.upper(), [*self._read, HOME], n=1, cutoff=0.7)
        return f"did you mean {meant[0]}?" if meant else "see docs/settings.md."

    def _parsed(self, name: str, default: str, parse: Callable[[str], Value], wanted: str) -> Value:
        self._read.add(name)
        try:
            return parse(os.environ.get(name, default))
        except (ValueError, KeyError):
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
        wanted = "an address like postgres://user:password@host/name, with its password percent-encoded"
        return self._parsed(name, "", _database_settings, wanted)

    def mail(self, name: str) -> dict[str, Any]:
        wanted = "an address like smtp+tls://user:password@host:587, with no query"
        return self._parsed(name, "consolemail://", _mail_settings, wanted)


def _database_settings(address: str) -> dict[str, Any]:
    url = urlsplit(address)
    if url.scheme not in ("postgres", "postgresql"):
        raise ValueError(url.scheme)
    parts = {"NAME": url.path[1:], "USER": url.username, "PASSWORD": url.password, "HOST": url.hostname}
    return _unquoted(parts) | {"PORT": url.port or "", "OPTIONS": dict(parse_qsl(url.query))}


def _mail_settings(address: str) -> dict[str, Any]:
    url = urlsplit(address)
    if url.scheme == "consolemail":
        return {"EMAIL_BACKEND": "django.core.mail.backends.console.EmailBackend"}
    if url.query or not url.hostname:
        raise ValueError(url.scheme)
    parts = {"EMAIL_HOST": url.hostname, "EMAIL_HOST_USER": url.username, "EMAIL_HOST_PASSWORD": url.password}
    port, encryption = url.port or (465 if url.scheme == "smtps" else None), MAIL_ENCRYPTION[url.scheme]
    # A server on port 465 says nothing before TLS, so it cannot be asked for STARTTLS.
    return _unquoted(parts) | {"EMAIL_PORT": port} | (TLS_AT_ONCE if port == 465 else encryption)


def _unquoted(parts: dict[str, str | None]) -> dict[str, Any]:
    return {name: unquote(part or "") for name, part in parts.items()}


def _visible(name: str) -> str:
    """A byte order mark or a look-alike letter is written as its code."""
    return name.encode("unicode_escape").decode()
