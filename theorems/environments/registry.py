"""Finding, registering and preparing environments."""

import logging
from contextlib import closing

from django.conf import settings
from django.db import transaction

from lean_worker import self_test
from lean_worker.errors import SetupError
from lean_worker.installation import CORE_MODULES, Installation
from lean_worker.kernels import kernel_flaw
from prove2me.errors import Conflict, Invalid
from theorems.environments import judges, toolchains
from theorems.environments.toolchains import FALLBACK_LEAN
from theorems.locks import lock_catalogue
from theorems.models import Environment

logger = logging.getLogger(__name__)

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
    if not environments:
        register(_first(bind_host))
        return
    objections = [judges.objection(each.lean_version, bind_host) for each in environments]
    if all(objections):
        raise SetupError(objections[0])
    for environment, objection in zip(environments, objections, strict=True):
        if objection:
            logger.warning("%s gets no workers. %s", environment, objection)
        elif lacking := judges.absence(environment):
            logger.warning("%s", lacking)
        else:
            judges.installation(environment)


@transaction.atomic
def make_default(environment: Environment) -> None:
    lock_catalogue()
    Environment.objects.filter(is_default=True).update(is_default=False)
    environment.is_default = True
    environment.save(update_fields=["is_default"])


def starter(version: str | None = None) -> Environment:
    choice = toolchains.released(version or settings.STARTER_LEAN)
    name = f"Lean {choice.toolchain.version} without Mathlib"
    environment = Environment(revision=choice.toolchain.commit, display_name=name, roots=list(CORE_MODULES))
    choice.apply_to(environment)
    return environment


def flawed_starter() -> Environment | None:
    """The starter, if its Lean has a known flaw and the one that it should be on has none."""
    if kernel_flaw(settings.STARTER_LEAN):
        return None
    return next((each for each in Environment.objects.filter(library_name="") if kernel_flaw(each.lean_version)), None)


def _first(bind_host: str) -> Environment:
    """A starter that has judged. Whatever can be refused is refused before the long download."""

    def tried(version: str) -> Environment:
        environment = starter(version)
        try_out(judges.installation(environment))
        return environment

    if objection := judges.objection(settings.STARTER_LEAN, bind_host):
        raise SetupError(objection)
    try:
        return tried(settings.STARTER_LEAN)
    except SetupError as fault:
        if settings.STARTER_LEAN == FALLBACK_LEAN or judges.objection(FALLBACK_LEAN, bind_host):
            raise
        logger.warning("%s For now the starter is Lean %s, which judges on loopback only.", fault, FALLBACK_LEAN)
        return tried(FALLBACK_LEAN)


def try_out(installation: Installation, header: str = "") -> None:
    """An environment goes live only after it has judged."""
    with closing(judges.judge_on(installation)) as judge:
        self_test.run(judge, header)


@transaction.atomic
def register(environment: Environment) -> None:
    """The first library takes over from the starter as the default."""
    lock_catalogue()
    others = Environment.objects.exclude(library_name="") if environment.library_name else Environment.objects.all()
    is_first = not others.exists()
    environment.save()
    if is_first:
        make_default(environment)
