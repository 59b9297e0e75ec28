"""What a check of the host found. `doctor` prints them all, and other commands stop at one that failed."""

from dataclasses import dataclass
from enum import StrEnum

from prove2me.errors import StartupError


class State(StrEnum):
    OK = "ok"
    WARNING = "warning"
    FAILED = "FAILED"


@dataclass(frozen=True)
class Finding:
    subject: str
    state: State
    text: str
    fix: str = ""

    def __str__(self) -> str:
        return f"{self.text}: {self.fix}." if self.fix else self.text


def require(*findings: Finding) -> None:
    if failed := [str(each) for each in findings if each.state == State.FAILED]:
        raise StartupError("\n".join(failed))
