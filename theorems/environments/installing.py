"""Makes an environment of a Lake project or of Mathlib, and moves one to a patched toolchain."""

import logging
import re
import shutil
from dataclasses import replace

from django.db import transaction

from lean_worker import library
from lean_worker.errors import SetupError
from lean_worker.kernels import release
from lean_worker.lake_project import LakeProject
from prove2me import locks
from theorems.environments import judges, mathlib, registry, toolchains
from theorems.environments.toolchains import Choice
from theorems.locks import lock_environment
from theorems.models import Environment

logger = logging.getLogger(__name__)


def add_mathlib(tag_or_commit: str, *, revision: str = "", name: str = "", build: bool = False) -> Environment:
    """Does nothing if it is there already, and then needs no network if it is named by its full hash."""
    commit = mathlib.commit_of(tag_or_commit)
    revision = _checked(revision or commit)
    known = Environment.objects.filter(revision=revision).first()
    if known and not judges.absence(known):
        return known
    with mathlib.downloaded(commit, build=build) as (project, choice):
        return add_project(project, choice, revision=revision, name=name)


def add_project(project: LakeProject, choice: Choice, *, revision: str = "", name: str = "") -> Environment:
    """For an environment that is known, this only supplies what this host lacks."""
    _require_sound(choice)
    modules = project.modules(choice.toolchain)
    package, pinned = project.pinned_package(modules)
    if not (revision or pinned):
        raise SetupError(f"{project.folder} is not in git or has changes: commit it to git, or give a hash with --rev.")
    revision = _checked(revision or pinned)
    display_name = name or f"{package.capitalize()} {revision[:7]} (Lean {choice.toolchain.version})"
    environment = Environment(revision=revision, display_name=display_name, library_name=package)
    choice.apply_to(environment)
    with locks.turn_at(judges.library_folder(environment).parent):
        known = Environment.objects.filter(revision=revision).first()
        if known and not judges.absence(known):
            raise SetupError(f"{revision} is already the environment {known}: commit any changes, or give a new --rev.")
        if known and known.lean_commit != environment.lean_commit:
            raise SetupError(f"{known} is on Lean's commit {known.lean_commit}: build the project with that toolchain.")
        if known and not toolchains.is_at_hand(known):
            toolchains.adopt(choice.toolchain)
        if not known or judges.absence(known):
            _install_library(known or environment, project, modules, choice)
        if not known:
            registry.register(environment)
    return known or environment


def move(environment: Environment, project: LakeProject | None, choice: Choice) -> None:
    """Judge with a later patch of the same Lean from now on. `project` is the same library, built with that."""
    old_version, toolchain = environment.lean_version, choice.toolchain
    if bool(project) != bool(environment.library_name):
        fix = "give --toolchain alone" if project else "give its library as built by the new toolchain"
        raise SetupError(f"To move {environment}, {fix}.")
    if toolchain.commit == environment.lean_commit:
        raise SetupError(f"{environment} is already on that toolchain.")
    old, new = release(old_version), release(toolchain.version)
    if new[:2] != old[:2] or new < old:
        raise SetupError(
            f"Lean {toolchain.version} is not a later patch of {old_version}: add a new environment for it."
        )
    _require_sound(choice)
    with locks.turn_at(judges.library_folder(environment).parent):
        old_library = judges.library_folder(environment)
        choice.apply_to(environment)
        environment.display_name = environment.display_name.replace(f"Lean {old_version}", f"Lean {toolchain.version}")
        if project:
            _install_library(environment, project, project.modules(toolchain), choice)
        else:
            registry.try_out(judges.installation(environment))
        with transaction.atomic():
            # Workers store results under this lock, so none by the old toolchain is stored after it.
            lock_environment(environment.pk)
            environment.save(
                update_fields=["display_name", "lean_version", "lean_commit", "toolchain_path", "elan_toolchain"]
            )
        shutil.rmtree(old_library, ignore_errors=True)


def _install_library(environment: Environment, project: LakeProject, modules: library.Modules, choice: Choice) -> None:
    """A new environment learns its roots and digest here, and one that is known must get the library that it had."""
    project.require_up_to_date(modules, choice.toolchain)
    bare = judges.bare_installation(environment)
    folder = judges.library_folder(environment)
    unfinished = folder.with_suffix(".partial")
    for leftover in (folder, unfinished):
        shutil.rmtree(leftover, ignore_errors=True)
    try:
        logger.info("Copying %d compiled modules to %s", len(modules), folder)
        library.copy(modules, unfinished)
        installation = replace(bare, library=unfinished)
        survey = library.survey(installation, judges.limits(), environment.roots or [each.name for each in modules])
        if not environment.pk:
            environment.roots, environment.library_digest = survey.roots, survey.digest
        elif survey.digest != environment.library_digest:
            raise SetupError(
                f"{project.folder} does not state and define the same as the library of {environment}, "
                "on which published statements rest: build that library's own sources, and all of its modules."
            )
        logger.info("Proving a test theorem after `%s`", survey.header.strip())
        registry.try_out(replace(installation, roots=environment.roots), survey.header)
        unfinished.rename(folder)
    finally:
        shutil.rmtree(unfinished, ignore_errors=True)


def _checked(revision: str) -> str:
    if not re.fullmatch(r"[0-9a-f]{7,64}", revision):
        raise SetupError(f"{revision!r} cannot be an environment's revision: give --rev 7 to 64 hex digits.")
    return revision


def _require_sound(choice: Choice) -> None:
    if objection := judges.objection(choice.toolchain.version):
        raise SetupError(objection)
