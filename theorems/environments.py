"""Finding, adding and preparing environments."""

import logging
import re
import shutil
from contextlib import closing
from pathlib import Path

from django.db import transaction

from lean_worker import lake_project, self_test
from lean_worker.errors import SetupError
from lean_worker.installation import CORE_MODULES
from lean_worker.lake_project import LakeProject
from lean_worker.toolchain import Toolchain
from prove2me import locks, programs
from prove2me.errors import Conflict, Invalid
from theorems import judges
from theorems.locks import lock_catalogue
from theorems.models import Environment

logger = logging.getLogger(__name__)

STARTER_LEAN = "4.33.0"
SHORTEST_PREFIX = 7


def find(key: str | None = None) -> Environment:
    """By `mathlib_rev` or an unambiguous prefix of it; the default for none."""
    environments = list(Environment.objects.defer("roots"))
    if key:
        found = [each for each in environments if each.revision == key] or [
            each for each in environments if len(key) >= SHORTEST_PREFIX and each.revision.startswith(key)
        ]
    else:
        found = [each for each in environments if each.is_default]
    if len(found) != 1:
        known = ", ".join(each.revision for each in environments) or "none yet"
        raise Invalid(
            "unknown_environment",
            f"env must be one environment's mathlib_rev, or {SHORTEST_PREFIX} or more of its first characters. "
            f"This server has: {known}.",
        )
    return found[0]


def require_sound(environment: Environment) -> None:
    """Call it before queueing work."""
    if objection := judges.objection(environment.lean_version):
        raise Conflict("unsound_environment", objection)


def revisions(bind_host: str | None = None) -> list[str]:
    """The environments that should have workers on this host."""
    present = [each for each in Environment.objects.defer("roots") if not judges.absence(each)]
    return [each.revision for each in present if not judges.objection(each.lean_version, bind_host)]


def prepare(bind_host: str) -> None:
    """Before serving: register the starter if there is nothing else, and fetch and build what workers need."""
    judges.limits()
    environments = list(Environment.objects.all())
    versions = [each.lean_version for each in environments] or [STARTER_LEAN]
    objections = [judges.objection(version, bind_host) for version in versions]
    if all(objections):
        raise SetupError(objections[0])
    if not environments:
        _register(starter())
    for environment, objection in zip(environments, objections, strict=False):
        if objection:
            logger.warning("%s gets no workers. %s", environment, objection)
        elif lacking := judges.absence(environment):
            logger.warning("%s", lacking)
        else:
            judges.installation(environment)


def add_project(folder: Path, *, toolchain_path: Path | None = None, revision: str = "", name: str = "") -> Environment:
    """Make a built Lake project an environment. For one that is known, this only supplies what this host lacks."""
    project = LakeProject.at(folder)
    toolchain, is_fetched = _toolchain_of(project, toolchain_path)
    if objection := judges.objection(toolchain.version):
        raise SetupError(objection)
    library_path = project.library_path(toolchain)
    package, pinned = project.pinned_package(library_path)
    revision = revision or pinned
    if not re.fullmatch(r"[0-9a-f]{7,64}", revision):
        raise SetupError(f"{folder} needs a revision of 7 to 64 hex digits: commit it to git, or give one with --rev.")
    library = judges.library_folder(revision)
    library.parent.mkdir(exist_ok=True)
    with locks.acquire(library.with_suffix(".lock")):
        known = Environment.objects.filter(revision=revision).first()
        if known and not judges.absence(known):
            raise SetupError(f"{revision} is already the environment {known}: commit any changes, or give a new --rev.")
        if known:
            _adopt_toolchain(known, toolchain)
        if not (known and library.exists()):
            logger.info("Copying the compiled library to %s", library)
            lake_project.copy_library(library_path, library)
        if known:
            return known
        environment = Environment(
            revision=revision,
            display_name=name or f"{package.capitalize()} {revision[:7]} (Lean {toolchain.version})",
            lean_version=toolchain.version,
            lean_commit=toolchain.commit,
            toolchain_path="" if is_fetched else str(toolchain.root),
            library_name=package,
        )
        try:
            environment.roots = lake_project.survey(judges.installation(environment), judges.limits())
            return _register(environment)
        except BaseException:
            shutil.rmtree(library)
            raise


@transaction.atomic
def make_default(environment: Environment) -> None:
    lock_catalogue()
    Environment.objects.filter(is_default=True).update(is_default=False)
    environment.is_default = True
    environment.save(update_fields=["is_default"])


def starter() -> Environment:
    toolchain = Toolchain.at(programs.lean(STARTER_LEAN))
    return Environment(
        revision=toolchain.commit,
        display_name=f"Lean {toolchain.version} without Mathlib",
        lean_version=toolchain.version,
        lean_commit=toolchain.commit,
        roots=list(CORE_MODULES),
    )


def _adopt_toolchain(environment: Environment, toolchain: Toolchain) -> None:
    if toolchain.commit != environment.lean_commit:
        raise SetupError(f"{environment} needs Lean {environment.lean_version} at commit {environment.lean_commit}.")
    link = judges.toolchain_link(toolchain.commit)
    link.parent.mkdir(exist_ok=True)
    link.unlink(missing_ok=True)
    link.symlink_to(toolchain.root)


def _toolchain_of(project: LakeProject, given: Path | None) -> tuple[Toolchain, bool]:
    """Also tells whether it is the one that we fetch, whose path need not be kept."""
    if given:
        return Toolchain.at(given), False
    on_path = project.toolchain_on_path()
    if on_path and on_path.version == project.lean_version:
        return on_path, False
    if project.lean_version == STARTER_LEAN:
        return Toolchain.at(programs.lean(STARTER_LEAN)), True
    raise SetupError(f"The project needs {project.toolchain_name}: put that on PATH, or name it with --toolchain DIR.")


def _register(environment: Environment) -> Environment:
    """It goes live only after it has judged. The first library takes over from the starter as the default."""
    with closing(judges.judge_for(environment)) as judge:
        self_test.run(judge)
    with transaction.atomic():
        lock_catalogue()
        is_first = not Environment.objects.exclude(library_name="").exists()
        environment.save()
        if is_first:
            make_default(environment)
    return environment
