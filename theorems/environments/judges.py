"""Sets up the judge for an environment on this host, and says where a flawed kernel may still judge."""

import ipaddress
from dataclasses import fields, replace
from pathlib import Path
from urllib.parse import urlsplit

import platformdirs
from django.conf import settings

from lean_worker import mappings
from lean_worker.errors import SetupError
from lean_worker.installation import Installation
from lean_worker.judge import Judge
from lean_worker.kernels import kernel_flaw, memory_flaw
from lean_worker.limits import Limits
from lean_worker.sandbox.base import Runner
from lean_worker.sandbox.bubblewrap import Bubblewrap
from lean_worker.sandbox.engine import ENGINES, Engine
from lean_worker.sandbox.oci import Oci
from prove2me.runtime import programs
from theorems.environments import toolchains
from theorems.models import Environment


def limits() -> Limits:
    known = [field.name for field in fields(Limits)]
    for name in settings.JUDGE_LIMITS.keys() - known:
        raise SetupError(f"PROVE2ME_JUDGE_{name.upper()} is not a limit: use one of {', '.join(known).upper()}.")
    return Limits(**settings.JUDGE_LIMITS)


def library_folder(environment: Environment) -> Path:
    return Path(settings.DATA_DIR, "libraries", environment.revision, environment.lean_commit[:12])


def absence(environment: Environment) -> str | None:
    """What this host lacks to judge for the environment and cannot fetch by itself, if anything."""
    if environment.library_name and not library_folder(environment).is_dir():
        lacking = "library"
    elif not toolchains.is_at_hand(environment):
        lacking = "toolchain"
    else:
        return None
    return (
        f"This host lacks the {lacking} of {environment}, so it cannot judge for it: "
        f"run `prove2me env add` here as when {environment.revision} was first added."
    )


def installation(environment: Environment) -> Installation:
    """Fetches and builds what is missing."""
    if lacking := absence(environment):
        raise SetupError(lacking)
    library = library_folder(environment) if environment.library_name else None
    mappings.require_enough(library)
    return replace(bare_installation(environment), library=library, roots=environment.roots)


def bare_installation(environment: Environment) -> Installation:
    """The same without its library."""
    toolchain = toolchains.toolchain_of(environment)
    if toolchain.commit != environment.lean_commit:
        raise SetupError(
            f"{toolchain.root} no longer holds the Lean that {environment} was added with "
            f"({environment.lean_version}, commit {environment.lean_commit}): put that one back."
        )
    built = toolchain.build_programs(programs_folder())
    return Installation(runner(settings.SANDBOX, built), toolchain, built)


def programs_folder() -> Path:
    return platformdirs.user_cache_path("prove2me") / "judges"


def runner(sandbox: str, built: Path) -> Runner:
    if sandbox == "bubblewrap":
        return Bubblewrap(programs.bubblewrap())
    if Path(sandbox.partition(" ")[0]).name not in ENGINES:
        raise SetupError(f"PROVE2ME_SANDBOX cannot be {sandbox!r}: use bubblewrap, docker or podman.")
    return Oci(Engine(sandbox, settings.DATA_DIR / "cache"), built / "warden")


def judge_for(environment: Environment) -> Judge:
    return judge_on(installation(environment))


def judge_on(installed: Installation) -> Judge:
    return Judge(installed, limits(), settings.DATA_DIR / "cache")


def objection(lean_version: str, bind_host: str | None = None) -> str | None:
    """Why this server must not judge with that Lean, if it must not."""
    if flaw := memory_flaw(lean_version, limits().memory_bytes):
        return f"PROVE2ME_JUDGE_MEMORY_BYTES is too high: {flaw}. Lower it, or use a fixed Lean."
    flaw = kernel_flaw(lean_version)
    if flaw is None or not is_public(bind_host):
        return None
    return (
        f"This server can be reached from other machines, and {flaw}: serve on loopback only, "
        "or add an environment on a fixed Lean with `prove2me env add mathlib`."
    )


def is_public(bind_host: str | None = None) -> bool:
    """Whether other machines can reach this server."""
    hosts = [bind_host or settings.BIND_HOST, urlsplit(settings.PUBLIC_URL).hostname or "", *settings.ALLOWED_HOSTS]
    return not all(map(_is_loopback, hosts))


def _is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return False
