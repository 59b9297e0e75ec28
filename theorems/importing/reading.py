"""Asks Lean's parser what a file imports and what it looks like. A wrong answer only makes the judge refuse it."""

import inspect
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from django.conf import settings

from lean_worker import names
from lean_worker.checker import Checker
from lean_worker.errors import Rejection
from lean_worker.sandbox.base import LimitExceeded
from prove2me.errors import Invalid
from theorems.environments import judges
from theorems.models import Environment

T = TypeVar("T")


@dataclass(frozen=True)
class Reader:
    checker: Checker

    def platform_imports(self, text: str) -> list[str]:
        """Empty if the header has an error, which the judge will report."""
        imported = (each["parts"] for each in self._ask(self.checker.read_header, text).get("imports", []))
        return list(dict.fromkeys(".".join(parts) for parts in imported if parts[0] in names.PLATFORM_ROOTS))

    def module_docstring(self, text: str) -> str:
        found = next((each for each in self._ask(self.checker.read_tokens, text) if each.startswith("/-!")), "")
        return inspect.cleandoc(found.removeprefix("/-!").removesuffix("-/")).strip()

    def negates_anything(self, text: str) -> bool:
        return not {"¬", "≠", "Not", "False"}.isdisjoint(
            word.partition(".")[0] for word in self._ask(self.checker.read_tokens, text)
        )

    def states_a_negation(self, text: str, name: str) -> bool:
        """Whether it has `NAME : ¬ …`, as a disproof does, perhaps with universes or parentheses."""
        last, in_universes = ["", ""], False
        for word in self._ask(self.checker.read_tokens, text):
            if word in ("¬", "Not") and last == [name.rpartition(".")[2], ":"]:
                return True
            if word == ".{" or in_universes:
                in_universes = word != "}"
            elif word != "(":
                last = [last[1], word.rpartition(".")[2]]
        return False

    def _ask(self, read: Callable[[str], T], text: str) -> T:
        self.checker.start()
        try:
            return read(text)
        except (Rejection, LimitExceeded) as fault:
            raise Invalid("unreadable", "Lean's parser crashed or ran into a limit on it: split it up.") from fault


@contextmanager
def reader_for(environment: Environment) -> Iterator[Reader]:
    """It loads no library, so it starts at once."""
    installation = replace(judges.bare_installation(environment), roots=["Init"])
    (cache := settings.DATA_DIR / "cache").mkdir(exist_ok=True)
    with (
        tempfile.TemporaryDirectory(dir=cache) as folder,
        closing(Checker(installation, judges.limits(), Path(folder))) as checker,
    ):
        yield Reader(checker)
