"""The untrusted steps, compile and export. Outside a batch, each runs in a sandbox that serves nothing else."""

import os
import tempfile
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from lean_worker import diagnostics, relay, timing
from lean_worker.diagnostics import Diagnostic
from lean_worker.errors import CRASH, Rejection, ServiceFault, Undecided
from lean_worker.installation import JOB, LEAN, Installation
from lean_worker.limits import Limits
from lean_worker.messages import metaprogram
from lean_worker.module_cache import ModuleCache
from lean_worker.sandbox.base import LimitExceeded
from lean_worker.sources import Draft
from lean_worker.spares.bases import Footing, Start
from lean_worker.spares.batch import Batch, Doubt, Regular, Role
from lean_worker.spares.pool import Spares
from lean_worker.step_process import NotStarted, Output, StepProcess

LEAN_OPTIONS = {"autoImplicit": "false"}
SOLUTION_MODULE = "Solution"

OLEAN_PARTS = ("Module.olean", "Module.olean.server", "Module.olean.private")
COMPILED_FILES = (*OLEAN_PARTS, "Module.ir", "Module.ir.sig")

# The words with which lean/Spare/Graft.lean declines a file.
REFUSALS = {"order": Start.LATE_IMPORT, "initializer": Start.INITIALIZER, "clash": Start.CLASH}

Job = Mapping[str, object]
"""Fields of `Job` in lean/Tools/Job.lean."""
Result = tuple[bytearray, list[Diagnostic]]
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
        self,
        installation: Installation,
        limits: Limits,
        spares: Spares,
        cache: ModuleCache,
        footing: Footing,
        batch: Batch | None,
    ) -> None:
        self._installation = installation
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
        result, messages = self._compile(Role.SOLUTION, SOLUTION_MODULE, text, {})
        return Exported(bytes(result), messages)

    def run_tool(self, text: str, tool: object, *, screen: bool) -> bytes:
        """One of lean/Tools/Workbench, on a file that has no errors. Once screened, it runs where publications do."""
        if screen:
            self.compile_declarative(Draft(SOLUTION_MODULE, text), screen=True)
        return bytes(self._compile(self._role if screen else Role.SOLUTION, SOLUTION_MODULE, text, {"tool": tool})[0])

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

    @timing.step("compile")
    def compile_metaprograms(self, draft: Draft) -> Compiled:
        """With plain `lean`, which runs whatever the file holds, and writes its code for importers to run."""
        self._role = Role.METAPROGRAMS
        if compiled := self._in_batch(self._role, draft.module, draft.text, {"metaprograms": True}):
            return _with_files(*compiled)
        self.start = Start.METAPROGRAMS

        def run(file: str) -> Output:
            command = [LEAN, "--json", *(f"-D{name}={value}" for name, value in LEAN_OPTIONS.items())]
            command += [f"-j{self._limits.lean_threads}", f"--root={JOB}/source"]
            command += ["-o", f"{relay.OUTPUT}/Module.olean", file]
            with self._installation.start(relay.around(command), Path(folder), self._limits) as sandbox:
                status = sandbox.finish(self.seconds_left)
            return Output(sandbox.result, sandbox.messages, status)

        with tempfile.TemporaryDirectory(dir=self._spares.work) as folder:
            return _with_files(*self._compile_alone(Path(folder), draft.module, draft.text, run))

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
            result = process.finish(self.seconds_left).result
            if result is None:
                raise Crash("damaged", "the compiled file could not be read.")
            return bytes(result)

        if self._batch:
            seconds = self.seconds_left
            with suppress(Doubt), self._batch.turn(self._role, None) as regular:
                lay_out(regular.process.folder)
                return bytes(regular.ask(paths, seconds).result or b"")
            self._deadline = time.monotonic() + seconds
        try:
            return self._using(self._spares.take_blank(), export_in)
        except (Crash, ServiceFault, FileNotFoundError):
            # It may have died, or lost its folder, while it waited.
            return self._using(self._spares.start(), export_in)

    @timing.step("compile")
    def _compile(self, role: Role, module: str, text: str, job: Job) -> Result:
        def compile_in(process: StepProcess) -> Result:
            def run(file: str) -> Output:
                process.send({"file": file, "module": module, **job})
                return process.finish(self.seconds_left)

            return self._compile_alone(process.folder, module, text, run)

        if self._batch and isinstance(self._base, tuple):
            if result := self._in_batch(role, module, text, job):
                return result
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

    def _in_batch(self, role: Role, module: str, text: str, job: Job) -> Result | None:
        """None if the file must be compiled alone."""

        def compile_in(regular: Regular) -> Result:
            def run(file: str) -> Output:
                return regular.compile({"file": file, "module": module, **job}, self.seconds_left)

            return _compile_in(regular.process.folder, module, text, regular.link(self._cache, self._closure), run)

        batch, base = self._batch, self._base
        if batch is None or not isinstance(base, tuple):
            return None
        self.start = Start.BATCH
        try:
            return batch.serve(role, base, self._closure, compile_in)
        except Doubt as doubt:
            self._start_again(doubt.__cause__)
            return None

    def _using(self, process: StepProcess, step: Callable[[StepProcess], T]) -> T:
        try:
            return step(process)
        except LimitExceeded:
            process.close()  # the next job must not meet what is left of this one's load
            raise
        finally:
            self._spares.dispose(process)

    def _compile_alone(self, folder: Path, module: str, text: str, run: Callable[[str], Output]) -> Result:
        return _compile_in(folder, module, text, self._cache.link(self._closure, folder / "imports"), run)


def _compile_in(folder: Path, module: str, text: str, links: list[str], run: Callable[[str], Output]) -> Result:
    source = Path("source", module.replace(".", "/") + ".lean")
    (folder / source).parent.mkdir(parents=True, exist_ok=True)
    (folder / source).write_bytes(text.encode())
    output = run(f"{JOB}/{source}")
    messages = diagnostics.from_output(bytes(output.messages), f"{JOB}/{source}")
    if output.result and not output.status and not diagnostics.errors(messages):
        return output.result, messages
    if not all(map(os.path.exists, [str(folder / source), *links])):
        raise ServiceFault("the job's files were deleted while Lean ran")
    if diagnostics.errors(messages):
        raise Rejection("compile_error", "", messages)
    if output.status:
        last_words = diagnostics.storable(output.messages[-500:].decode(errors="replace")).strip()
        raise Crash(CRASH, f"Lean stopped with status {output.status}. {last_words}".strip(), messages)
    raise Rejection("damaged", "Lean ended without writing the compiled file.")


def _with_files(result: bytearray, messages: list[Diagnostic]) -> Compiled:
    files = {name: bytes(data) for name, data in relay.unpack(result).items() if name in COMPILED_FILES}
    if "Module.olean" not in files:
        raise Rejection("damaged", "Lean ended without writing the compiled file.")
    return Compiled(files, messages)
