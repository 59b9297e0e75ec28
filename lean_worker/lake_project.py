"""What a built Lake project holds: its toolchain, its revision and its compiled modules."""

import json
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lean_worker.errors import SetupError
from lean_worker.library import Modules, modules_in
from lean_worker.toolchain import Toolchain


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

    def pinned_package(self, modules: Modules) -> tuple[str, str]:
        """The library's name, and its commit if one names it: the project's, or its Mathlib's if it adds nothing."""
        if not any(module.folder.is_relative_to(self.folder / ".lake/build") for module in modules):
            for package in self.manifest.get("packages", []):
                if package["name"] == "mathlib" and package.get("rev"):
                    return "mathlib", package["rev"]
        name = str(self.manifest.get("name", self.folder.name)).strip("«»")
        if not (self.folder / ".git").exists() or self._output("git", "status", "--porcelain", "--untracked-files=no"):
            return name, ""
        return name, self._output("git", "rev-parse", "--verify", "--quiet", "HEAD")

    def modules(self, toolchain: Toolchain) -> Modules:
        """Those of the project and its dependencies, without what Lake has left behind of deleted sources."""
        lines = toolchain.lake("env", cwd=self.folder).splitlines()
        variables = {name: value for name, _, value in (line.partition("=") for line in lines)}
        outputs, sources = (
            [(self.folder / entry).resolve() for entry in variables[name].split(":") if entry]
            for name in ("LEAN_PATH", "LEAN_SRC_PATH")
        )
        built = [each for folder in outputs if not folder.is_relative_to(toolchain.root) for each in modules_in(folder)]
        modules = [each for each in built if any((folder / f"{each.stem}.lean").exists() for folder in sources)]
        if not modules:
            raise SetupError(f"Nothing is built in {self.folder}: run `lake build` there first.")
        return modules

    def require_up_to_date(self, modules: Modules, toolchain: Toolchain) -> None:
        """A theorem about an earlier version of an import may be false of this one, and no import checks that."""
        done = toolchain.run_lake("build", "--no-build", "-q", *(f"+{each.name}" for each in modules), cwd=self.folder)
        if done.returncode:
            raise SetupError(
                f"{self.folder} holds compiled files from other sources or another build of Lean: run `lake build` "
                f"there with {toolchain.root}, and `lake clean` before it if that is not enough.\n"
                f"{(done.stdout + done.stderr)[-2000:]}"
            )

    def _output(self, *command: str) -> str:
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False).stdout.strip()
