"""Turns a built Lake project into a library that the judge can rely on."""

import json
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lean_worker.errors import SetupError
from lean_worker.installation import CORE_MODULES, JOB, JUDGE, Installation
from lean_worker.limits import Limits
from lean_worker.names import PLATFORM_ROOTS
from lean_worker.toolchain import Toolchain

COMPILED_SUFFIXES = (".olean", ".olean.server", ".olean.private", ".ir", ".ir.sig")
SURVEY_SECONDS = 1800

# Names that belong to the platform or the toolchain, whatever a project builds under them.
RESERVED_ROOTS = {*PLATFORM_ROOTS, "Solutions", *CORE_MODULES, "Lake"}


@dataclass(frozen=True)
class LakeProject:
    folder: Path
    toolchain_name: str
    manifest: dict[str, Any]

    @classmethod
    def at(cls, folder: Path) -> "LakeProject":
        try:
            toolchain = (folder / "lean-toolchain").read_text("utf-8-sig").strip()
            manifest = json.loads((folder / "lake-manifest.json").read_bytes())
        except (OSError, ValueError) as fault:
            raise SetupError(f"{folder} is not a built Lake project ({fault}): run `lake build` there.") from fault
        return cls(folder.resolve(), toolchain, manifest)

    @property
    def lean_version(self) -> str:
        return self.toolchain_name.rpartition(":")[2].removeprefix("v")

    def toolchain_on_path(self) -> Toolchain | None:
        """The toolchain that `lean` means in this folder; with elan, the one that the project names."""
        if lean := shutil.which("lean"):
            prefix = self._output(lean, "--print-prefix")
            return Toolchain.at(Path(prefix)) if prefix else None
        return None

    def pinned_package(self, built: list[Path]) -> tuple[str, str]:
        """The name and commit of the library: the project itself, or its Mathlib if it adds nothing to that."""
        own_build = self.folder / ".lake/build"
        if not any(_modules(folder) for folder in built if folder.is_relative_to(own_build)):
            for package in self.manifest.get("packages", []):
                if package["name"] == "mathlib" and package.get("rev"):
                    return "mathlib", package["rev"]
        is_checkout = (self.folder / ".git").exists()
        name = str(self.manifest.get("name", self.folder.name)).strip("«»")
        return name, self._output("git", "rev-parse", "HEAD") if is_checkout else ""

    def library_path(self, toolchain: Toolchain) -> list[Path]:
        variables = dict(line.split("=", 1) for line in toolchain.lake("env", cwd=self.folder).splitlines())
        folders = [(self.folder / entry).resolve() for entry in variables["LEAN_PATH"].split(":") if entry]
        built = [folder for folder in folders if not folder.is_relative_to(toolchain.root) and _modules(folder)]
        if not built:
            raise SetupError(f"Nothing is built in {self.folder}: run `lake build` there first.")
        return built

    def _output(self, *command: str) -> str:
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False).stdout.strip()


def _modules(folder: Path) -> list[str]:
    paths = (file.relative_to(folder).with_suffix("").parts for file in folder.rglob("*.olean"))
    return [".".join(parts) for parts in paths if parts[0] not in RESERVED_ROOTS]


def copy_library(library_path: list[Path], destination: Path) -> None:
    """Copy, not link: published statements mean what these files say, so rebuilding the project must not reach them."""
    unfinished = destination.with_suffix(".partial")
    shutil.rmtree(unfinished, ignore_errors=True)
    for folder in reversed(library_path):
        for module in _modules(folder):
            stem = module.replace(".", "/")
            (unfinished / stem).parent.mkdir(parents=True, exist_ok=True)
            for suffix in COMPILED_SUFFIXES:
                if (folder / (stem + suffix)).exists():
                    shutil.copyfile(folder / (stem + suffix), unfinished / (stem + suffix))
    shutil.rmtree(destination, ignore_errors=True)
    unfinished.rename(destination)


def survey(installation: Installation, limits: Limits) -> list[str]:
    """The roots of the modules that the checker can hold together. Top-level modules and Mathlib win a clash."""
    assert installation.library
    modules = sorted(_modules(installation.library), key=lambda name: (name != "Mathlib", "." in name, name))
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "modules").write_text("".join(f"{name}\n" for name in [*CORE_MODULES, *modules]))
        with installation.start([JUDGE, "survey", f"{JOB}/modules"], Path(folder), limits) as sandbox:
            status = sandbox.finish(SURVEY_SECONDS)
    roots = sandbox.result.decode().split()
    if status or not set(roots) - set(CORE_MODULES):
        version = installation.toolchain.version
        raise SetupError(f"This build of Lean {version} cannot read the project's files: rebuild the project with it.")
    return roots
