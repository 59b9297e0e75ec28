"""The untrusted steps, compile and export. Outside a batch, each runs in a sandbox that serves nothing else."""

import os
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from lean_worker import diagnostics, timing
from lean_worker.diagnostics import Diagnostic
from lean_worker.errors import CRASH, Rejection, ServiceFault, Undecided
from lean_worker.installation import JOB
from lean_worker.limits import Limits
from lean_worker.messages import metaprogram
from lean_worker.module_cache import ModuleCache
from lean_worker.output import Output
from lean_worker.sandbox.base import LimitExceeded
from lean_worker.sources import Draft
from lean_worker.spares.bases import Footing, Start
from lean_worker.spares.batch import Batch, Doubt, Regular, Role
from lean_worker.spares.pool import Spares
from lean_worker.step_process import NotStarted, StepProcess

LEAN_OPTIONS = {"autoImplicit": "false"}
SOLUTION_MODULE = "Solution"

OLEAN_PARTS = ("Module.olean", "Module.olean.server", "Module.olean.private")
COMPILED_FILES = (*OLEAN_PARTS, "Module.ir", "Module.ir.sig")

# The words with which lean/Spare/Graft.lean declines a file.
REFUSALS = {"order": Start.LATE_IMPORT, "initializer": Start.INITIALIZER, "clash": Start.CLASH}

Job = Mapping[str, object]
"""Fields of `Job` in lean/Tools/Job.lean."""
Result = tuple[Output, list[Diagnostic]]
T = TypeVar("T")


class Crash(Undecided):
    """Lean failed without reporting an error in the file."""


@dataclass(frozen=True)
class Compiled:
    files: dict[str, bytes]
    diagnostics: list[Diagnostic]


@dataclass(frozen=True)
class Exported:
    export: bytes
    diagnostics: list[Diagnostic]


class Steps:
    """Runs the steps for one file against one clock."""

    def __init__(
        self, limits: Limits, spares: Spares, cache: ModuleCache, footing: Footing, batch: Batch | None
    ) -> None:
        self._limits = limits
        self._spares = spares
        self._cache = cache
        self._base, self._closure = footing.base, footing.closure
        self._role = Role.METAPROGRAMS if footing.has_metaprograms else Role.SCREENED
        self._batch = batch
        self._deadline = time.monotonic() + limits.seconds
        self.start: Start | None = None
        """How the compilation started."""

    @property
    def seconds_left(self) -> float:
        return self._deadline - time.monotonic()

    def compile_solution(self, text: str) -> Exported:
        """As plain `lean` does. The export comes from the same process, which is no less trusted than another."""
        output, messages = self._compile(Role.SOLUTION, SOLUTION_MODULE, text, {})
        return Exported(bytes(output.result), messages)

    def run_tool(self, text: str, tool: object, *, screen: bool) -> bytes:
        """One of lean/Tools/Workbench, on a file that has no errors. Once screened, it runs where publications do."""
        if screen:
            self.compile_declarative(Draft(SOLUTION_MODULE, text), screen=True)
        output, _ = self._compile(self._role if screen else Role.SOLUTION, SOLUTION_MODULE, text, {"tool": tool})
        return bytes(output.result)

    def compile_declarative(self, draft: Draft, *, screen: bool) -> Compiled:
        """Command by command. With `screen`, a metaprogram is refused before it runs."""
        statement = {"name": draft.theorem, "line": draft.statement_line} if draft.theorem else None
        job = {"publication": {"screen": screen, "statement": statement}}
        try:
            return _with_files(*self._compile(self._role, draft.module, draft.text, job))
        except Rejection as rejection:
            if found := next((each for each in rejection.diagnostics if each.kind == "metaprogram"), None):
                raise metaprogram(found) from None
            raise

    def compile_metaprograms(self, draft: Draft) -> Compiled:
        """As plain `lean` does, which runs whatever the file holds, and writes its code for importers to run."""
        self._role = Role.METAPROGRAMS
        return _with_files(*self._compile(self._role, draft.module, draft.text, {"metaprograms": True}))

    @timing.step("export")
    def export(self, compiled: Compiled) -> bytes:
        """From the very files that others will import."""
        parts = [part for part in OLEAN_PARTS if part in compiled.files]
        paths = [f"{JOB}/{part}" for part in parts]

        def lay_out(folder: Path) -> None:
            for part in parts:
                (folder / part).unlink(missing_ok=True)  # an earlier one may still be mapped
                (folder / part).write_bytes(compiled.files[part])

        def export_in(process: StepProcess) -> bytes:
            lay_out(process.folder)
            process.send(["export", *paths])
            output = process.finish(self.seconds_left)
            if not output.is_whole:
                raise Crash("damaged", "the compiled file could not be read.")
            return bytes(output.result)

        if self._batch:
            seconds = self.seconds_left
            with suppress(Doubt), self._batch.turn(self._role, None) as regular:
                lay_out(regular.process.folder)
                return bytes(regular.ask(paths, seconds).result)
            self._deadline = time.monotonic() + seconds
        try:
            return self._using(self._spares.take_blank(), export_in)
        except (Crash, ServiceFault, FileNotFoundError):
            # It may have died, or lost its folder, while it waited.
            return self._using(self._spares.start(), export_in)

    @timing.step("compile")
    def _compile(self, role: Role, module: str, text: str, job: Job) -> Result:
        file = Path("source", module.replace(".", "/") + ".lean")
        order = {"file": f"{JOB}/{file}", "module": module, **job}

        def compile_in(process: StepProcess) -> Result:
            links = self._cache.link(self._closure, process.folder / "imports")
            source = _write(process.folder / file, text)
            process.send(order)
            return _compiled(process.finish(self.seconds_left), file, [source, *links])

        def take_turn(regular: Regular) -> Result:
            links = regular.link(self._cache, self._closure)
            source = _write(regular.process.folder / file, text)
            return _compiled(regular.compile(order, self.seconds_left), file, [source, *links])

        if self._batch and isinstance(self._base, tuple):
            self.start = Start.BATCH
            try:
                return self._batch.serve(role, self._base, self._closure, take_turn)
            except Doubt as doubt:
                self._start_again(doubt.__cause__)
        else:
            process, self.start = self._spares.take(self._base)
            try:
                return self._using(process, compile_in)
            except (Crash, ServiceFault) as fault:
                self._start_again(fault)
        process = self._spares.start()
        process.send(["compile"])
        return self._using(process, compile_in)

    def _start_again(self, fault: BaseException | None) -> None:
        """What went wrong in a process that was started ahead must not become the file's verdict."""
        self.start = REFUSALS.get(fault.word, Start.FAULT) if isinstance(fault, NotStarted) else Start.FAULT
        if self.start == Start.FAULT and isinstance(self._base, tuple):
            self._spares.snapshots.doubt(self._base)
        self._deadline = time.monotonic() + self._limits.seconds

    def _using(self, process: StepProcess, step: Callable[[StepProcess], T]) -> T:
        try:
            return step(process)
        except LimitExceeded:
            process.close()  # the next job must not meet what is left of this one's load
            raise
        finally:
            self._spares.dispose(process)


def _write(file: Path, text: str) -> str:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(text.encode())
    return str(file)


def _compiled(output: Output, file: Path, inputs: list[str]) -> Result:
    """Unless it has failed. That is the file's fault only if its `inputs` are still there."""
    messages = diagnostics.from_output(bytes(output.messages), f"{JOB}/{file}")
    if output.result and not diagnostics.errors(messages):
        return output, messages
    if not all(map(os.path.exists, inputs)):
        raise ServiceFault("the job's files were deleted while Lean ran")
    if diagnostics.errors(messages):
        raise Rejection("compile_error", "", messages)
    if output.status:
        raise Crash(CRASH, f"Lean stopped with status {output.status}. {output.last_words}".strip(), messages)
    raise Rejection("damaged", "Lean ended without writing the compiled file.")


def _with_files(output: Output, messages: list[Diagnostic]) -> Compiled:
    files = {name: bytes(data) for name, data in output.files().items() if name in COMPILED_FILES}
    if "Module.olean" not in files:
        raise Rejection("damaged", "Lean ended without writing the compiled file.")
    return Compiled(files, messages)
