"""Downloads one commit of Mathlib with its toolchain and its prebuilt files. A second try keeps what the first got."""

import logging
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings

from lean_worker.errors import SetupError
from lean_worker.kernels import release
from lean_worker.lake_project import LakeProject
from lean_worker.toolchain import OLDEST_SUPPORTED, Toolchain
from prove2me import locks
from prove2me.runtime import findings
from theorems.environments import host, judges, toolchains

logger = logging.getLogger(__name__)

# The hosted platform's default environment, on Lean 4.33.1.
DEFAULT_COMMIT = "0df444a360eaa60ab8c11dca51a86af692955474"


def commit_of(revision: str) -> str:
    """The full hash of a tag or a commit."""
    if re.fullmatch(r"[0-9a-f]{40}", revision):
        return revision
    with tempfile.TemporaryDirectory() as folder:
        if re.fullmatch(r"[0-9a-f]{7,39}", revision):
            # A server hands out a commit only by its full hash, so look that up in the bare history.
            _git(folder, "clone", "--bare", "--filter=tree:0", "--progress", "--", settings.MATHLIB_REPOSITORY, ".")
            commits = _git(folder, "rev-list", "--all").split()
            found = [commit for commit in commits if commit.startswith(revision)]
        else:
            listing = _git(folder, "ls-remote", "--tags", "--", settings.MATHLIB_REPOSITORY)
            tags = {name: commit for commit, name in map(str.split, listing.splitlines())}
            # An annotated tag is listed twice, and the line with ^{} has its commit.
            found = [tags[name] for name in (f"refs/tags/{revision}^{{}}", f"refs/tags/{revision}") if name in tags][:1]
    if len(found) != 1:
        raise SetupError(f"{revision} is not one tag or commit of {settings.MATHLIB_REPOSITORY}: try one like v4.33.1.")
    return found[0]


@contextmanager
def downloaded(commit: str, *, build: bool) -> Iterator[tuple[LakeProject, toolchains.Choice]]:
    """A built checkout, which is deleted once the block has succeeded. `build` compiles what the cache lacks."""
    folder = Path(settings.DATA_DIR, "downloads", f"mathlib-{commit}")
    with locks.turn_at(folder):
        if not folder.exists():
            findings.require(*host.room_for_mathlib())
            _check_out(commit, folder)
        project = LakeProject.at(folder)
        _require_usable_lean(project)
        # The prebuilt files fit the official build of Lean alone, which is the one that elan fetches.
        choice = toolchains.from_elan(project.toolchain_name)
        choice.toolchain.build_programs(judges.programs_folder())
        _get_compiled(folder, choice.toolchain, build=build)
        yield project, choice
        shutil.rmtree(folder.rename(folder.with_suffix(".partial")))


def _check_out(commit: str, folder: Path) -> None:
    logger.info("Fetching commit %s of %s", commit, settings.MATHLIB_REPOSITORY)
    unfinished = folder.with_suffix(".partial")
    shutil.rmtree(unfinished, ignore_errors=True)
    unfinished.mkdir()
    _git(unfinished, "init", "--quiet")
    # Mathlib's downloader chooses its cache by this remote.
    _git(unfinished, "remote", "add", "--", "origin", settings.MATHLIB_REPOSITORY)
    _git(unfinished, "fetch", "--depth=1", "--progress", "origin", commit)
    _git(unfinished, "checkout", "--quiet", "--detach", commit)
    unfinished.rename(folder)


def _require_usable_lean(project: LakeProject) -> None:
    """Refuse before the large downloads, where the toolchain's name tells its version."""
    if not re.fullmatch(r"\d+\.\d+\.\d+(-.+)?", project.lean_version):
        return
    if release(project.lean_version) < OLDEST_SUPPORTED:
        oldest = ".".join(map(str, OLDEST_SUPPORTED))
        raise SetupError(f"That Mathlib is for Lean {project.lean_version}, and the judge needs {oldest} or later.")
    if objection := judges.objection(project.lean_version):
        raise SetupError(objection)


def _get_compiled(folder: Path, toolchain: Toolchain, *, build: bool) -> None:
    logger.info("Fetching Mathlib's dependencies and prebuilt files")
    if toolchain.run_lake("exe", "cache", "get", cwd=folder, show=True).returncode and not build:
        raise SetupError("Could not fetch Mathlib's prebuilt files: check the network and the disk, and run it again.")
    if build:
        if toolchain.run_lake("build", "Mathlib", cwd=folder, show=True).returncode:
            raise SetupError("Mathlib did not compile. The parts that did are kept for another try.")
    # The downloader succeeds even when the cache lacks files. This is how Mathlib's own CI checks it.
    elif toolchain.run_lake("build", "--no-build", "--rehash", "Mathlib", cwd=folder).returncode:
        raise SetupError(
            "Mathlib's cache lacks prebuilt files of this commit: choose a release's tag, "
            "or add --build to compile the rest, which can take hours."
        )


def _git(folder: Path | str, *arguments: str) -> str:
    # GitHub answers a wrong address by asking for a password.
    env = os.environ | {"GIT_TERMINAL_PROMPT": "0"}
    try:
        return subprocess.check_output(["git", *arguments], cwd=folder, env=env, text=True)  # noqa: S607
    except subprocess.CalledProcessError as fault:
        raise SetupError(
            f"`git {arguments[0]}` failed for {settings.MATHLIB_REPOSITORY}: check the revision and the network."
        ) from fault
