"""From the file of a reduction to the definitions, lemmas and sketch that it becomes."""

import hashlib
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from django.conf import settings

from lean_worker import names
from lean_worker.errors import Rejection
from lean_worker.outlines import Outline, Theorem
from prove2me.errors import ApiError
from theorems.publications import publishing
from theorems.publications.publishing import Publishable
from theorems.workbench.reduction_files import Files


@dataclass(frozen=True)
class Split:
    definitions: Publishable | None
    lemmas: list[tuple[Publishable, list[str]]]
    """Each with the witnesses of what it, and the definitions that it needs, mean in the file."""
    sketch: str


def split(code: str, outline: Outline, target: str, described: Mapping[str, Any], owner: str = "") -> Split:
    """`described` has the descriptive fields of lemmas, by name. Private work names its `owner`."""
    theorems = {number: each.theorem for number, each in enumerate(outline.commands) if each.theorem}
    lemmas = {number: each for number, each in theorems.items() if each.is_open and each.name != "solution"}
    files = Files(code, outline)
    _require_reducible(outline, files, lemmas, described)
    moved = files.needs(lemmas)
    try:
        definitions = _definitions(outline, files, moved, target, owner) if moved else None
        shared = [definitions.module_name] if definitions else []
        problems = []
        for number, lemma in lemmas.items():
            needed = files.needs([number])
            preamble, statement = files.statement(number, *((shared, moved) if needed else ()))
            description = outline.commands[number].description or f"A step in a proof of `{target}`."
            fields = {"description": description, "preamble": preamble} | described.get(lemma.name, {})
            witnesses = [outline.commands[each].witness for each in sorted({*needed, number})]
            problems.append((publishing.problem(lemma.name, statement, **fields), witnesses))
        sketch = files.remainder({*moved, *lemmas}, [*shared, *(each.module_name for each, _ in problems)])
        publishing.require_size(sketch)
    except ApiError as error:
        raise Rejection(error.code, error.message) from None
    return Split(definitions, problems, sketch)


def _require_reducible(
    outline: Outline, files: Files, lemmas: Mapping[int, Theorem], described: Collection[str]
) -> None:
    def refuse(code: str, reason: str, culprits: Collection[str]) -> None:
        if culprits:
            raise Rejection(code, reason.format(", ".join(sorted(culprits)[:20])))

    def named(numbers: Collection[int]) -> list[str]:
        return [f"`{lemmas[number].name}`" for number in numbers]

    if outline.is_module:
        raise Rejection("module", "A file that starts with `module` cannot be split: leave that keyword out.")
    if len(lemmas) > settings.MAX_UNFINISHED_JOBS:
        raise Rejection("too_many_lemmas", f"A reduction may have {settings.MAX_UNFINISHED_JOBS} lemmas.")
    refuse(
        "sorry",
        "in a reduction it must be the whole proof of a lemma, and is not in the declaration at {}. "
        "Send the file to POST /check with `extract`, and reduce what that gives.",
        [
            f"line {each.line}"
            for number, each in enumerate(outline.commands)
            if each.has_sorry and number not in lemmas
        ],
    )
    solutions = [number for number, each in enumerate(outline.commands) if "solution" in each.names]
    if not solutions:
        raise Rejection("no_solution", "the file declares no top-level `solution`.")
    refuse(
        "unused_lemma",
        "`solution` does not use {}: remove what it does not need.",
        named(lemmas.keys() - files.needs(solutions)),
    )
    refuse(
        "open_dependency",
        "The statement of another lemma needs {}, which is not proved: make that a hypothesis there.",
        named(lemmas.keys() & files.needs(lemmas)),
    )
    refuse(
        "unknown_lemma",
        "`lemmas` describes {}, but the file has no theorem of that full name whose proof is `sorry`.",
        [f"`{name}`" for name in set(described) - {each.name for each in lemmas.values()}],
    )
    modules = [names.theorem_module(each.name) for each in lemmas.values()]
    refuse(
        "name_taken", "Two lemmas would both be {}: rename one.", {each for each in modules if modules.count(each) > 1}
    )


def _definitions(outline: Outline, files: Files, moved: Collection[int], target: str, owner: str) -> Publishable:
    """Their name ends in a digest of their text, so the same text finds them again, and no other takes the name."""
    code = files.module(moved)
    declared = [found[0] for number in sorted(moved) if (found := outline.commands[number].names)]
    stem = re.sub(r"\W+", "_", declared[0] if declared else target, flags=re.ASCII).strip("_")[:100]
    digest = hashlib.sha256((owner + code).encode()).hexdigest()[:8]
    description = f"What the lemmas of a proof of `{target}` need for their statements."
    return publishing.definition(f"{stem or 'definitions'}_{digest}", code, description=description)
