"""Runs the tools of lean/Tools/Workbench. The file's own code can forge what they say, so nothing rests on it."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from lean_worker import outlines
from lean_worker.diagnostics import bounded, storable
from lean_worker.errors import Rejection
from lean_worker.judge import Judge, Published
from lean_worker.limits import MIB
from lean_worker.outlines import Outline
from lean_worker.sources import Imports

MAX_HOLES = 1000
MAX_RESULT_BYTES = 32 * MIB
FINDING_SECONDS = 30


@dataclass(frozen=True)
class Hole:
    line: int
    column: int
    lemmas: list[str]
    reason: str
    """Why it stays, if it does."""


@dataclass(frozen=True)
class Finding:
    kind: str
    message: str
    proof: str = ""
    counterexample: str = ""


MESSAGES = {
    "trivial": "A stock tactic proves the statement. Check that it says all that you meant.",
    "false": "The statement is false.",
    "vacuous": "The hypotheses cannot all hold, so the statement says nothing.",
}


@contextmanager
def distrusting() -> Iterator[None]:
    """Around code that reads what a tool said."""
    try:
        yield
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError):
        raise Rejection("damaged", "the file wrote over Lean's output.") from None


def _run(
    judge: Judge, source: str, imports: Imports, tool: str, theorem: str | None = None, *, screen: bool = False
) -> bytes:
    said = judge.run_tool(source, imports, {"name": tool, "theorem": theorem}, screen=screen)
    if len(said) > MAX_RESULT_BYTES:
        raise Rejection("too_large", f"The file's statements take over {MAX_RESULT_BYTES // MIB} MiB: split it up.")
    return said


def _ask(judge: Judge, source: str, imports: Imports, tool: str, theorem: str | None = None) -> Any:
    said = _run(judge, source, imports, tool, theorem)
    with distrusting():
        return json.loads(said)


def extract(judge: Judge, source: str, imports: Imports, target: str | None = None) -> tuple[str, list[Hole]]:
    """The file with its holes as lemmas, which are named after `target`, and what became of each hole."""
    said = _ask(judge, source, imports, "extract", target)
    with distrusting():
        code = str(said["code"])
        if len(code.encode()) > judge.limits.source_bytes:
            raise Rejection("too_large", f"With its lemmas the file is over {judge.limits.source_bytes} bytes.")
        return storable(code, len(code)), [_hole(**each) for each in said["holes"][:MAX_HOLES]]


def _hole(line: int, column: int, lemmas: list[str], reason: str, **place: object) -> Hole:
    return Hole(bounded(line), bounded(column), [storable(name) for name in lemmas[:MAX_HOLES]], storable(reason))


def outline(judge: Judge, source: str, imports: Imports, *, screen: bool = False) -> Outline:
    """With `screen`, a metaprogram is refused before it runs, as in a publication."""
    said = _run(judge, source, imports, "outline", screen=screen)
    with distrusting():
        found = outlines.read(Outline, said)
        places = [place for each in found.commands for place in (each.start, each.stop)]
        if places != sorted(map(bounded, places)):
            raise ValueError("commands overlap")
        return found


def findings(judge: Judge, problem: Published, imports: Imports) -> list[Finding]:
    """Signs that a problem, which has just passed with these imports, is not what its author meant."""
    dropped = [each.message for each in problem.diagnostics if each.kind == "droppedHypothesis"]
    found = [Finding("dropped_hypothesis", message) for message in dropped]
    draft = problem.frozen.draft
    itself = imports.adding(problem.key, problem.frozen, imports.direct).only([problem.key])
    with suppress(Rejection), judge.within(FINDING_SECONDS):
        for each in _ask(judge, f"import {draft.module}\n", itself, "findings", draft.theorem)[:1]:
            with distrusting():
                kind, export = each["kind"], each["export"].encode()
                finding = Finding(kind, MESSAGES[kind], storable(each["proof"]), storable(each["counterexample"]))
            if problem.key not in judge.confirm(export, itself, problem.key, disproof=kind == "false"):
                found.append(finding)
    return found
