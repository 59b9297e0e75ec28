"""The two untrusted steps, compile and export. Each runs in a fresh sandbox that is gone before the next."""

import shutil
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from lean_worker import diagnostics, relay, timing
from lean_worker.diagnostics import Diagnostic
from lean_worker.errors import Rejection, Undecided
from lean_worker.installation import JOB, JUDGE, LEAN, Installation
from lean_worker.limits import Limits
from lean_worker.relay import OUTPUT
from lean_worker.sources import Draft

LEAN_OPTIONS = {"autoImplicit": "false"}

OLEAN_PARTS = ("Module.olean", "Module.olean.server", "Module.olean.private")
COMPILED_FILES = (*OLEAN_PARTS, "Module.ir", "Module.ir.sig")


class Crash(Undecided):
    """Lean failed without reporting an error in the file."""


@dataclass(frozen=True)
class Compiled:
    files: dict[str, bytes]
    diagnostics: list[Diagnostic]


class Steps:
    """Runs the steps for one file, in `folder`, against one clock."""

    def __init__(self, installation: Installation, limits: Limits, folder: Path) -> None:
        self._installation = installation
        self._limits = limits
        self.folder = folder
        self._deadline = time.monotonic() + limits.seconds

    @property
    def seconds_left(self) -> float:
        return self._deadline - time.monotonic()

    def compile(self, module: str, text: str, *flags: str) -> Compiled:
        """With plain `lean`, which runs whatever the file holds."""
        file = self._write(module, text)
        return self._compile(file, self._lean(file, *flags, "-o", f"{OUTPUT}/Module.olean"))

    def save_header(self, module: str, header: str, name: str, cancelled: Callable[[], bool]) -> dict[str, memoryview]:
        """The files of a snapshot of Lean just after `header`; none if Lean fails to make one."""
        command = self._lean(self._write(module, header), f"--incr-header-save={OUTPUT}/{name}")
        with self._installation.start(relay.around(command), self.folder, self._limits) as sandbox:
            if sandbox.exchange(self.seconds_left, until=cancelled):
                return {}
        return relay.unpack(sandbox.result)

    def _lean(self, file: str, *flags: str) -> list[str]:
        options = [f"-D{name}={value}" for name, value in LEAN_OPTIONS.items()]
        return [LEAN, "--json", *options, f"-j{self._limits.lean_threads}", f"--root={JOB}/source", *flags, file]

    def compile_declarative(self, draft: Draft, *, screen: bool) -> Compiled:
        """Command by command. With `screen`, a metaprogram is refused before it runs."""
        file = self._write(draft.module, draft.text)
        command = [JUDGE, "publish", file, f"{OUTPUT}/Module.olean", draft.module, "screen" if screen else "rebuild"]
        return self._compile(file, command + ([draft.theorem, str(draft.statement_line)] if draft.theorem else []))

    @timing.step("export")
    def export(self, compiled: Compiled, *, is_solution: bool) -> bytes:
        folder = self.folder / "compiled"
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        parts = [part for part in OLEAN_PARTS if part in compiled.files]
        for part in parts:
            (folder / part).write_bytes(compiled.files[part])
        argv = [JUDGE, "export", "solution" if is_solution else "publication", *(f"{JOB}/{part}" for part in parts)]
        with self._installation.start(argv, folder, self._limits) as sandbox:
            if sandbox.finish(self.seconds_left):
                raise Rejection("damaged", "the compiled file could not be read.")
            return bytes(sandbox.result)

    def _write(self, module: str, text: str) -> str:
        path = Path("source", module.replace(".", "/") + ".lean")
        (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / path).write_bytes(text.encode())
        return f"{JOB}/{path}"

    @timing.step("compile")
    def _compile(self, file: str, command: list[str]) -> Compiled:
        with self._installation.start(relay.around(command), self.folder, self._limits) as sandbox:
            status = sandbox.finish(self.seconds_left)
        messages = diagnostics.from_output(bytes(sandbox.messages), file)
        if diagnostics.errors(messages):
            raise Rejection("compile_error", "", messages)
        if status:
            last_words = diagnostics.storable(sandbox.messages[-500:].decode(errors="replace")).strip()
            raise Crash("compile_error", f"Lean stopped with status {status}. {last_words}".strip(), messages)
        files = {name: bytes(data) for name, data in relay.unpack(sandbox.result).items() if name in COMPILED_FILES}
        if "Module.olean" not in files:
            raise Rejection("damaged", "Lean ended without writing the compiled file.")
        return Compiled(files, messages)
