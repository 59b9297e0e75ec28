"""Reads what a library or a definition declares, for search. No verdict rests on it."""

import json
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lean_worker.diagnostics import storable
from lean_worker.errors import ServiceFault
from lean_worker.installation import JOB, LEAN, Installation
from lean_worker.limits import Limits

# It is run by Lean's interpreter, so it is no part of the judge's programs or of their version.
SCRIPT = Path(__file__).with_name("scripts") / "Declarations.lean"
# It runs at a low priority, and so crawls on a busy host.
RUN_SECONDS = 24 * 3600
# Every compiled file that a process touches counts towards its memory limit, so each reads only so many declarations.
PER_RUN = 20_000
# Of one definition. A page of results may read a hundred.
MAX_KEPT_CHARACTERS = 100_000


@dataclass(frozen=True)
class Declared:
    name: str
    uses: list[str]
    """The constants in its type."""
    concludes: str
    """The constant at the head of its type, after the binders. Empty if there is none."""
    type: str
    docstring: str = ""
    module: str = ""


def kept(printed: Iterable[dict[str, Any]]) -> Iterator[Declared]:
    """The first of what the checker has printed of a definition, in a form that can be stored."""
    room = MAX_KEPT_CHARACTERS
    for each in printed:
        name, concludes, type_ = (storable(each[key]) for key in ("name", "concludes", "type"))
        uses = [storable(name) for name in each["uses"]]
        if (room := room - sum(map(len, [name, concludes, type_, *uses]))) < 0:
            return
        yield Declared(name, uses, concludes, type_)


def read(installation: Installation, limits: Limits, left_out: Collection[str]) -> Iterator[Declared]:
    """From the modules that the checker holds, except those under the roots in `left_out`."""
    files = {"roots": "\n".join(installation.roots), "left_out": "\n".join(left_out)}
    files[SCRIPT.name] = SCRIPT.read_text("utf-8")
    command = [LEAN, "--run", f"{JOB}/{SCRIPT.name}", f"{JOB}/roots", f"{JOB}/left_out", str(PER_RUN)]
    starts = ["0"]
    while starts:
        output = installation.run([*command, starts.pop()], files, limits, RUN_SECONDS)
        if output.status:
            raise ServiceFault(
                f"Lean stopped with status {output.status} while it read the library: {output.last_words}"
            )
        for line in output.result.split(b"\n"):
            if line.startswith(b"{"):
                yield Declared(**json.loads(line))
            elif line.startswith(b"next "):
                starts.append(line.removeprefix(b"next ").decode())
