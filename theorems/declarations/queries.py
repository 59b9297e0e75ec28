"""What is asked and what is found, whichever index answers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from uuid import UUID

MAX_TYPE = 2000
MAX_DOCSTRING = 600

# SQLite's older Unicode tables would split a word at the letters that are left out, and then refuse the query.
_RUN = re.compile(r"[^\W_\u19b0-\u19c9\u1cf2\u1cf3]+")
_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


class Closeness(IntEnum):
    IS_THE_NAME = 0
    IN_THE_NAME = 1
    IN_THE_DOCSTRING = 2


@dataclass(frozen=True)
class Query:
    q: str = ""
    uses: Sequence[str] = ()
    concludes: str = ""

    @property
    def words(self) -> list[str]:
        return words_of(self.q)

    @property
    def tiers(self) -> list[Closeness]:
        return list(Closeness) if self.words else [Closeness.IN_THE_NAME]


@dataclass(frozen=True, order=True)
class Hit:
    """They sort best first."""

    closeness: Closeness
    size: int
    name: str
    module: str
    type: str = field(compare=False)
    docstring: str = field(compare=False)
    theorem_id: UUID | None = field(default=None, compare=False)
    status: str | None = field(default=None, compare=False)


def words_of(text: str) -> list[str]:
    """`Nat.isPowerOfTwo_one` has the words nat, is, power, of, two and one."""
    return list(dict.fromkeys(_RUN.findall(_HUMP.sub(" ", text).lower())))


def size_of(name: str, type_: str) -> int:
    """The basic lemmas are the short ones."""
    return 3 * len(name) + len(type_)
