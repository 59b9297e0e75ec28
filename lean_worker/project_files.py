"""Compiles one file of a Lake project in a sandbox. The other end is lean/Tools/Project/Build.lean."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from lean_worker import diagnostics, messages, names, outlines, timing
from lean_worker.errors import Rejection
from lean_worker.installation import JOB
from lean_worker.judge import Judge
from lean_worker.module_cache import ModuleCache
from lean_worker.sandbox.base import LimitExceeded
from lean_worker.steps import COMPILED_FILES
from lean_worker.workbench import distrusting

FILE = "File.lean"

Ranges = Sequence[tuple[int, int]]
"""Of bytes."""


@dataclass(frozen=True)
class Built:
    files: dict[str, bytes]
    outline: bytes
    """A `ProjectOutline`, as JSON that has been read once."""


@timing.step("compile")
def build(
    judge: Judge,
    text: str,
    module: str,
    options: Mapping[str, str],
    cache: ModuleCache,
    imports: Mapping[str, str],
    screened: Ranges = (),
) -> Built:
    """`imports` has the key in `cache` of each module of the project that the file imports, directly or not.

    A command that touches what is `screened` must pass the screen for metaprograms before it runs.
    """
    # Nobody reads their warnings here, and they are slow. But a file can test for a warning.
    if "#guard_msgs" not in text:
        options = {name: value for name, value in options.items() if "linter." not in name} | {"linter.all": "false"}
    with closing(judge.spares.start()) as process:
        (process.folder / FILE).write_bytes(text.encode())
        for name, key in imports.items():
            cache.link_one(key, Path(process.folder, "imports", *names.parts_of(name)))
        process.send(["build"])
        file = {"file": f"{JOB}/{FILE}", "module": module, "screened": screened}
        process.send(file | {"options": [*options.items()], "project": [*imports]})
        try:
            output = process.finish(judge.limits.seconds)
        except LimitExceeded as exceeded:
            raise messages.over_limit(exceeded.resource, judge.limits) from None
    said = diagnostics.from_output(bytes(output.messages), f"{JOB}/{FILE}")
    if diagnostics.errors(said):
        raise Rejection("compile_error", "", said)
    if not output.result:
        raise Rejection("compile_error", f"Lean stopped with status {output.status}. {output.last_words}".strip())
    files = output.files()
    with distrusting():
        outlines.read(outlines.ProjectOutline, outline := bytes(files["outline.json"]))
    return Built({name: bytes(files[name]) for name in COMPILED_FILES if name in files}, outline)
