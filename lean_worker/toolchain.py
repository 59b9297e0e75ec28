"""A Lean toolchain on this host, and the judge's own Lean programs built with it."""

import fcntl
import hashlib
import logging
import os
import re
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from lean_worker.errors import SetupError
from lean_worker.kernels import release

logger = logging.getLogger(__name__)

SOURCES = Path(__file__).with_name("lean")
PROGRAMS = ("judge", "probe", "warden")
OLDEST_SUPPORTED = (4, 33)


@cache
def judge_version() -> str:
    """A digest of the checker's source, recorded with every verdict."""
    digest = hashlib.sha256()
    for source in sorted([*SOURCES.rglob("*.lean"), SOURCES / "lakefile.toml"]):
        digest.update(source.read_bytes())
    return digest.hexdigest()[:12]


def built_programs(cache_dir: Path, lean_commit: str) -> Path:
    return cache_dir / f"judge-{judge_version()}-{lean_commit[:12]}"


@dataclass(frozen=True)
class Toolchain:
    root: Path
    version: str
    commit: str

    @classmethod
    def at(cls, root: Path) -> "Toolchain":
        try:
            banner = subprocess.run([root / "bin/lean", "--version"], capture_output=True, text=True, check=True).stdout
        except (OSError, subprocess.CalledProcessError) as fault:
            raise SetupError(f"There is no working bin/lean in {root}: install the toolchain there.") from fault
        found = re.search(r"version ([\w.-]+),.* commit (\w+)", banner)
        if not found or release(found[1]) < OLDEST_SUPPORTED:
            raise SetupError(f"The judge needs a release of Lean 4.33 or later, and {root} holds {banner.strip()}.")
        return cls(root.resolve(), found[1], found[2])

    def lake(self, *arguments: str, cwd: Path) -> str:
        """Run Lake on the host. Only for the operator's projects and our own, never for users' files."""
        done = self.run_lake(*arguments, cwd=cwd)
        if done.returncode:
            raise SetupError(f"`lake {' '.join(arguments)}` failed in {cwd}:\n{(done.stdout + done.stderr)[-2000:]}")
        return done.stdout

    def run_lake(self, *arguments: str, cwd: Path, show: bool = False) -> subprocess.CompletedProcess[str]:
        """The same, for a caller that knows what a failure means. `show` leaves the output to the terminal."""
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(("LEAN", "LAKE"))}
        env = inherited | {"PATH": f"{self.root / 'bin'}:{os.environ.get('PATH', os.defpath)}"}
        command = [str(self.root / "bin/lake"), *arguments]
        return subprocess.run(command, cwd=cwd, env=env, capture_output=not show, text=True, check=False)

    def build_programs(self, cache_dir: Path) -> Path:
        """The folder with the judge's programs, built if this toolchain has not built this version yet."""
        built = built_programs(cache_dir, self.commit)
        if built.exists():
            return built  # without waiting for another version's build
        cache_dir.mkdir(parents=True, exist_ok=True)
        with (cache_dir / "judge.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not built.exists():
                logger.info("Building the checker for Lean %s, which takes about a minute", self.version)
                with tempfile.TemporaryDirectory(dir=cache_dir) as scratch:
                    project = shutil.copytree(SOURCES, Path(scratch, "project"), copy_function=shutil.copyfile)
                    # Lake keeps what its traces show to be up to date. A build that is cut off leaves nothing behind.
                    earlier = cache_dir / f"lake-{self.commit[:12]}"
                    if earlier.exists():
                        shutil.copytree(earlier, project / ".lake", dirs_exist_ok=True)
                    programs = self._build(project)
                    finished = Path(scratch, "finished")
                    finished.mkdir()
                    for program in programs:
                        (project / ".lake/build/bin" / program).rename(finished / program)
                    finished.rename(built)
                    if earlier.exists():
                        earlier.rename(Path(scratch, "earlier"))
                    (project / ".lake").rename(earlier)
        return built

    def _build(self, project: Path) -> tuple[str, ...]:
        """`spare` reaches into Lean's private fields, so another Lean may fail to build it. We can judge without."""
        try:
            self.lake("build", *PROGRAMS, "spare", cwd=project)
        except SetupError as fault:
            try:
                self.lake("build", *PROGRAMS, cwd=project)
            except SetupError as failure:
                raise SetupError(
                    f"The checker does not build with Lean {self.version}. Choose a version that docs/environments.md "
                    f"lists, or upgrade Prove2Me.\n{failure}"
                ) from failure
            logger.warning("Lean %s cannot build spares, so every job will start cold. %s", self.version, fault)
            return PROGRAMS
        return (*PROGRAMS, "spare")

    def host_libraries(self, programs: Path) -> set[Path]:
        """The C library and its loader: all that Lean needs from outside its own folder."""
        binaries = [self.root / "bin/lean", *(programs / program for program in PROGRAMS)]
        env = {"PATH": os.defpath, "LD_LIBRARY_PATH": f"{self.root}/lib:{self.root}/lib/lean"}
        listing = subprocess.run(["ldd", *binaries], env=env, capture_output=True, text=True, check=True).stdout  # noqa: S607
        return {path for path in paths_in(listing) if not path.resolve().is_relative_to(self.root)}


def paths_in(ldd_output: str) -> set[Path]:
    """A line may name two: on Arch, the loader as programs ask for it, and the place where it is."""
    lines = re.findall(r"^\s*(.*) \(0x[0-9a-f]+\)$", ldd_output, re.MULTILINE)
    return {Path(side) for line in lines for side in line.split(" => ", 1) if side.startswith("/")}
