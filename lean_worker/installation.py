"""One environment's files on this host, and how they appear inside a sandbox."""

import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from lean_worker.limits import Limits
from lean_worker.output import Output
from lean_worker.sandbox.base import Command, Runner, Sandbox
from lean_worker.toolchain import Toolchain

LEAN = "/toolchain/bin/lean"
JUDGE = "/programs/judge"
SPARE = "/programs/spare"
PROBE = "/programs/probe"
JOB = "/job"

CORE_MODULES = ("Init", "Std", "Lean")


@dataclass(frozen=True)
class Installation:
    runner: Runner
    toolchain: Toolchain
    programs: Path
    library: Path | None = None
    roots: Sequence[str] = CORE_MODULES
    """The checker holds these modules and all that they import."""

    @cached_property
    def _mounts(self) -> dict[str, Path]:
        mounts = {str(path): path for path in self.toolchain.host_libraries(self.programs)}
        mounts |= {f"/toolchain/{part}": self.toolchain.root / part for part in ("bin", "lib")}
        return mounts | {"/programs": self.programs} | ({"/library": self.library} if self.library else {})

    @cached_property
    def has_spare(self) -> bool:
        return (self.programs / "spare").exists()

    @property
    def step_program(self) -> str:
        return SPARE if self.has_spare else JUDGE

    def start(self, argv: Sequence[str], job: Path, limits: Limits) -> Sandbox:
        env = {
            "LEAN_PATH": f"{JOB}/imports:/toolchain/lib/lean:/library",
            "LEAN_NUM_THREADS": str(limits.lean_threads),
            "LD_LIBRARY_PATH": "/toolchain/lib:/toolchain/lib/lean",
            # Tactics such as bv_decide look for the toolchain's other programs here.
            "PATH": "/toolchain/bin",
        }
        return self.runner.start(Command(argv, self._mounts | {JOB: job}, env, limits))

    def run(self, argv: Sequence[str], files: Mapping[str, str], limits: Limits, seconds: float) -> Output:
        """To its end, with these texts in the job's folder."""
        with tempfile.TemporaryDirectory() as folder:
            for name, text in files.items():
                Path(folder, name).write_bytes(text.encode())
            with self.start(argv, Path(folder), limits) as sandbox:
                return Output(sandbox.result, sandbox.messages, sandbox.finish(seconds))
