"""The untrusted steps, compile and export. Each runs in a sandbox of its own, which serves nothing else."""

import os
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from lean_worker import diagnostics, relay, timing
from lean_worker.diagnostics import Diagnostic
from lean_worker.errors import CRASH, Rejection, ServiceFault, Undecided
from lean_worker.installation import JOB, LEAN, Installation
from lean_worker.limits import Limits
from lean_worker.sandbox.base import LimitExceeded
from lean_worker.sources import Draft
from lean_worker.spares.bases import Base, Start
from lean_worker.spares.pool import Spares
from lean_worker.step_process import NotStarted, Output, StepProcess

LEAN_OPTIONS = {"autoImplicit": "false"}
SOLUTION_MODULE = "Solution"

OLEAN_PARTS = ("Module.olean", "Module.olean.server", "Module.olean.private")
COMPILED_FILES = (*OLEAN_PARTS, "Module.ir", "Module.ir.sig")

# The words with which lean/Spare/Graft.lean declines a file.
REFUSALS = {"order": Start.LATE_IMPORT, "initializer": Start.INITIALIZER, "clash": Start.CLASH}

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
    """Runs the steps for one file against one clock. `link_imports` lays its imports out in a folder."""

    def __init__(
        self,
        installation: Installation,
        limits: Limits,
        spares: Spares,
        base: Base | Start,
        link_imports: Callable[[Path], list[str]],
    ) -> None:
        self._installation = installation
        self._limits = limits
        self._spares = spares
        self._base = base
        self._link_imports = link_imports
        self._deadline = time.monotonic() + limits.seconds
        self.start: Start | None = None
        """How the compilation started."""

    @property
    def seconds_left(self) -> float:
        return self._deadline - time.monotonic()

    def compile_solution(self, text: str) -> Exported:
        """As plain `lean` does. The export comes from the same process, which is no less trusted than another."""
        result, messages = self._compile(SOLUTION_MODULE, text, None)
        return Exported(bytes(result), messages)

    def run_tool(self, text: str, tool: object) -> bytes:
        """One of lean/Tools/Workbench, on a file that has no errors."""
        return bytes(self._compile(SOLUTION_MODULE, text, None, tool)[0])

    def compile_declarative(self, draft: Draft, *, screen: bool) -> Compiled:
        """Command by command. With `screen`, a metaprogram is refused before it runs."""
        statement = {"name": draft.theorem, "line": draft.statement_line} if draft.theorem else None
        return _with_files(*self._compile(draft.module, draft.text, {"screen": screen, "statement": statement}))

    @timing.step("compile")
    def compile_metaprograms(self, draft: Draft) -> Compiled:
        """With plain `lean`, which runs whatever the file holds, and writes its code for importers to run."""
        self.start = Start.METAPROGRAMS

        def run(file: str) -> Output:
            command = [LEAN, "--json", *(f"-D{name}={value}" for name, value in LEAN_OPTIONS.items())]
            command += [f"-j{self._limits.lean_threads}", f"--root={JOB}/source"]
            command += ["-o", f"{relay.OUTPUT}/Module.olean", file]
            with self._installation.start(relay.around(command), Path(folder), self._limits) as sandbox:
                status = sandbox.finish(self.seconds_left)
            return Output(sandbox.result, sandbox.messages, status)

        with tempfile.TemporaryDirectory(dir=self._spares.work) as folder:
            return _with_files(*self._compile_in(Path(folder), draft.module, draft.text, run))

    @timing.step("export")
    def export(self, compiled: Compiled) -> bytes:
        """From the very files that others will import."""

        def export_in(process: StepProcess) -> bytes:
            parts = [part for part in OLEAN_PARTS if part in compiled.files]
            for part in parts:
                (process.folder / part).write_bytes(compiled.files[part])
            process.send(["export", *(f"{JOB}/{part}" for part in parts)])
            result = process.finish(self.seconds_left).result
            if result is None:
                raise Crash("damaged", "the compiled file could not be read.")
            return bytes(result)

        try:
            return self._using(self._spares.take_blank(), export_in)
        except (Crash, ServiceFault, FileNotFoundError):
            # It may have died, or lost its folder, while it waited.
            return self._using(self._spares.start(), export_in)

    @timing.step("compile")
    def _compile(
        self, module: str, text: str, publication: object, tool: object = None
    ) -> tuple[bytearray, list[Diagnostic]]:
        def compile_in(process: StepProcess) -> tuple[bytearray, list[Diagnostic]]:
            def run(file: str) -> Output:
                process.send({"file": file, "module": module, "publication": publication, "tool": tool})
                return process.finish(self.seconds_left)

            return self._compile_in(process.folder, module, text, run)

        process, self.start = self._spares.take(self._base)
        try:
            return self._using(process, compile_in)
        except (Crash, ServiceFault) as fault:
            self.start = REFUSALS.get(fault.word, Start.FAULT) if isinstance(fault, NotStarted) else Start.FAULT
        # What went wrong in a process that was started ahead must not become the file's verdict.
        if self.start == Start.FAULT and isinstance(self._base, tuple):
            self._spares.snapshots.doubt(self._base)
        self._deadline = time.monotonic() + self._limits.seconds
        process = self._spares.start()
        process.send(["compile"])
        return self._using(process, compile_in)

    def _using(self, process: StepProcess, step: Callable[[StepProcess], T]) -> T:
        try:
            return step(process)
        except LimitExceeded:
            process.close()  # the next job must not meet what is left of this one's load
            raise
        finally:
            self._spares.dispose(process)

    def _compile_in(
        self, folder: Path, module: str, text: str, run: Callable[[str], Output]
    ) -> tuple[bytearray, list[Diagnostic]]:
        source = Path("source", module.replace(".", "/") + ".lean")
        (folder / source).parent.mkdir(parents=True, exist_ok=True)
        (folder / source).write_bytes(text.encode())
        links = self._link_imports(folder / "imports")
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
