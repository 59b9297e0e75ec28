import re
import sys
from typing import TextIO

CONTROL = re.compile(r"[\0-\x08\x0b-\x1f\x7f-\x9f]")


class Failure(Exception):
    """Ends the command with this sentence and the status 1."""


def say(text: str, stream: TextIO | None = None) -> None:
    """Names and messages come from colleagues' files, so they must not steer the terminal."""
    stream = stream or sys.stdout
    encoding = stream.encoding or "utf-8"
    print(CONTROL.sub("", text).encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)


def note(text: str) -> None:
    """Progress and failures, which are no part of the result."""
    say(text, sys.stderr)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
