"""Where an environment's Lean comes from: a folder of the operator's, elan, or conda-forge."""

import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

import platformdirs
from django.conf import settings

from lean_worker.errors import SetupError
from lean_worker.lake_project import LakeProject
from lean_worker.toolchain import Toolchain
from prove2me.errors import StartupError
from prove2me.runtime import programs
from theorems.models import Environment

# The starter's Lean where `settings.STARTER_LEAN` cannot be had. Its kernel has a known flaw.
FALLBACK_LEAN = "4.33.0"


@dataclass(frozen=True)
class Choice:
    """A toolchain, and how to find it again. With neither a path nor elan's name, it is conda-forge's."""

    toolchain: Toolchain
    path: str = ""
    elan_name: str = ""

    def apply_to(self, environment: Environment) -> None:
        environment.lean_version, environment.lean_commit = self.toolchain.version, self.toolchain.commit
        environment.toolchain_path, environment.elan_toolchain = self.path, self.elan_name


def toolchain_of(environment: Environment) -> Toolchain:
    """Fetches it if this host lacks it."""
    if environment.elan_toolchain:
        return from_elan(environment.elan_toolchain).toolchain
    return Toolchain.at(_folder(environment) if environment.toolchain_path else programs.lean(environment.lean_version))


def is_at_hand(environment: Environment) -> bool:
    """Whether this host has it or can fetch it."""
    return not environment.toolchain_path or _folder(environment).is_dir()


def adopt(toolchain: Toolchain) -> None:
    """Use this copy here, wherever the host that added an environment keeps its own."""
    link = _link(toolchain.commit)
    link.parent.mkdir(exist_ok=True)
    link.unlink(missing_ok=True)
    link.symlink_to(toolchain.root)


def named(text: str) -> Choice:
    """A folder, or a name such as leanprover/lean4:v4.33.1."""
    if re.fullmatch(r"\w[\w.-]*/[\w.-]+:[\w.-]+", text):
        return from_elan(text)
    toolchain = Toolchain.at(Path(text))
    return Choice(toolchain, path=str(toolchain.root))


def for_project(project: LakeProject) -> Choice:
    on_path = project.toolchain_on_path()
    if on_path and on_path.version == project.lean_version:
        return Choice(on_path, path=str(on_path.root))
    if project.lean_version in (settings.STARTER_LEAN, FALLBACK_LEAN):
        return released(project.lean_version)
    raise SetupError(f"The project needs {project.toolchain_name}: put that on PATH, or name it with --toolchain.")


def released(version: str) -> Choice:
    """conda-forge's build of that version if it has one, or else the official one."""
    try:
        return Choice(Toolchain.at(programs.lean(version)))
    except StartupError as absent:
        try:
            return from_elan(f"leanprover/lean4:v{version}")
        except (StartupError, SetupError) as fault:
            reasons = " ".join(str(each).partition("\n")[0] for each in (absent, fault))
            raise SetupError(f"Lean {version} could not be fetched. {reasons}") from fault


def from_elan(name: str) -> Choice:
    env = {"ELAN_HOME": str(platformdirs.user_cache_path("prove2me") / "elan")} | os.environ
    lean = [str(programs.elan()), "run", "--install", name, "lean"]
    try:
        # Elan shows a download's progress on its standard output, so the question comes in a second call.
        subprocess.run([*lean, "--version"], env=env, check=True)
        prefix = subprocess.check_output([*lean, "--print-prefix"], env=env, text=True)
    except subprocess.CalledProcessError as fault:
        raise SetupError(f"Elan could not provide {name}: check the network and free disk space.") from fault
    return Choice(Toolchain.at(Path(prefix.strip())), elan_name=name)


def _folder(environment: Environment) -> Path:
    link = _link(environment.lean_commit)
    return link if link.exists() else Path(environment.toolchain_path)


def _link(lean_commit: str) -> Path:
    return Path(settings.DATA_DIR, "toolchains", lean_commit)
