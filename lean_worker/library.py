"""An environment's own copy of its compiled library, and which part of it the checker holds."""

import hashlib
import logging
import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from lean_worker import mappings
from lean_worker.errors import SetupError
from lean_worker.installation import CORE_MODULES, JOB, JUDGE, Installation
from lean_worker.limits import Limits
from lean_worker.names import PLATFORM_ROOTS, printed
from lean_worker.sandbox.base import LimitExceeded

logger = logging.getLogger(__name__)

COMPILED_SUFFIXES = (".olean", ".olean.server", ".olean.private", ".ir", ".ir.sig")
SURVEY_SECONDS = 1800

# Names that belong to the platform or the toolchain, whatever a project builds under them.
RESERVED_ROOTS = {*PLATFORM_ROOTS, "Solutions", *CORE_MODULES, "Lake"}


@dataclass(frozen=True)
class CompiledModule:
    folder: Path
    stem: Path

    @property
    def name(self) -> str:
        return printed(self.stem.parts)


Modules = Sequence[CompiledModule]


@dataclass(frozen=True)
class Survey:
    roots: list[str]
    """The held modules that no other imports."""
    digest: str
    """Equal for two builds that state and define the same, whichever Lean made them."""
    header: str
    """An import of the library's main module."""


def modules_in(folder: Path) -> Modules:
    # Cache is Mathlib's downloader, which starts programs as soon as it is imported.
    unwanted = RESERVED_ROOTS | ({"Cache"} if (folder / "Mathlib").is_dir() else set())
    stems = (file.relative_to(folder).with_suffix("") for file in folder.rglob("*.olean"))
    return [CompiledModule(folder, stem) for stem in stems if stem.parts[0] not in unwanted]


def copy(modules: Modules, destination: Path) -> None:
    """Copy, not link: published statements mean what these files say, so rebuilding the project must not reach them."""
    try:
        # Of two modules of one name, Lean takes the first.
        for module in reversed(modules):
            (destination / module.stem).parent.mkdir(parents=True, exist_ok=True)
            for name in (f"{module.stem}{suffix}" for suffix in COMPILED_SUFFIXES):
                if (module.folder / name).exists():
                    shutil.copyfile(module.folder / name, destination / name)
    except OSError as fault:
        raise SetupError(f"Could not copy the library to {destination}: {fault}") from fault


def survey(installation: Installation, limits: Limits, wanted: Sequence[str]) -> Survey:
    """Find which of the modules the checker can hold together. Mathlib and top-level modules win a clash."""
    mappings.require_enough(installation.library)
    wanted = sorted(wanted, key=lambda name: (name != "Mathlib", "." in name, name))
    files = {"modules": "\n".join([*CORE_MODULES, *wanted])}
    try:
        output = installation.run([JUDGE, "survey", f"{JOB}/modules"], files, limits, SURVEY_SECONDS)
    except LimitExceeded as exceeded:
        raise SetupError(f"Reading the library went past the judge's limit on {exceeded.resource}.") from exceeded
    held = [line.split(" ", 2) for line in output.result.decode().splitlines()]
    own = {name: digest for digest, _, name in held if name.partition(".")[0] not in RESERVED_ROOTS}
    if output.status or not own:
        version = installation.toolchain.version
        raise SetupError(f"This build of Lean {version} cannot read the project's files: rebuild the project with it.")
    _report(output.messages.decode(errors="replace").splitlines())
    roots = [name for _, is_imported, name in held if is_imported == "false"]
    main = "Mathlib" if "Mathlib" in wanted else next(name for name in roots if name in own)
    return Survey(roots, hashlib.sha256(repr(sorted(own.items())).encode()).hexdigest(), f"import {main}\n")


def _report(left_out: list[str]) -> None:
    """A clash or a stale file only costs its module. A fault of this host must not shrink the library."""
    for line in left_out:
        if re.match(r"Mathlib: |.*?: failed to (?!.*(incompatible|invalid) header)", line):
            raise SetupError(f"Lean could not read the whole library. The first module that it left out: {left_out[0]}")
    if left_out:
        logger.warning("%d modules are left out, and cannot be imported:\n%s", len(left_out), "\n".join(left_out[:20]))
