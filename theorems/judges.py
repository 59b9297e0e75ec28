"""Sets up the judge for an environment on this host, and says where a flawed kernel may still judge."""

import ipaddress
from dataclasses import fields
from pathlib import Path
from urllib.parse import urlsplit

import platformdirs
from django.conf import settings

from lean_worker.errors import SetupError
from lean_worker.installation import Installation
from lean_worker.judge import Judge
from lean_worker.limits import Limits
from lean_worker.sandbox.base import Runner
from lean_worker.sandbox.bubblewrap import Bubblewrap
from lean_worker.sandbox.engine import ENGINES, Engine
from lean_worker.sandbox.oci import Oci
from lean_worker.toolchain import Toolchain, kernel_flaw
from prove2me import programs
from theorems.models import Environment


def limits() -> Limits:
    known = [field.name for field in fields(Limits)]
    for name in settings.JUDGE_LIMITS.keys() - known:
        raise SetupError(f"PROVE2ME_JUDGE_{name.upper()} is not a limit: use one of {', '.join(known).upper()}.")
    return Limits(**settings.JUDGE_LIMITS)


def library_folder(revision: str) -> Path:
    return Path(settings.DATA_DIR, "libraries", revision)


def toolchain_link(lean_commit: str) -> Path:
    """Names this host's copy of a toolchain, where that is not at the path of the host that added the environment."""
    return Path(settings.DATA_DIR, "toolchains", lean_commit)


def _own_toolchain(environment: Environment) -> str:
    link = toolchain_link(environment.lean_commit)
    return str(link) if environment.toolchain_path and link.exists() else environment.toolchain_path


def absence(environment: Environment) -> str | None:
    """What this host lacks to judge for the environment and cannot fetch by itself, if anything."""
    if environment.library_name and not library_folder(environment.revision).is_dir():
        lacking = "library"
    elif environment.toolchain_path and not Path(_own_toolchain(environment)).is_dir():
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
    toolchain = Toolchain.at(Path(_own_toolchain(environment) or programs.lean(environment.lean_version)))
    if toolchain.commit != environment.lean_commit:
        raise SetupError(
            f"{toolchain.root} no longer holds the Lean that {environment} was added with "
            f"({environment.lean_version}, commit {environment.lean_commit}): put that one back."
        )
    library = library_folder(environment.revision) if environment.library_name else None
    built = toolchain.build_programs(platformdirs.user_cache_path("prove2me") / "judges")
    return Installation(runner(settings.SANDBOX, built), toolchain, built, library, environment.roots)


def runner(sandbox: str, built: Path) -> Runner:
    if sandbox == "bubblewrap":
        return Bubblewrap(programs.bubblewrap())
    if Path(sandbox.partition(" ")[0]).name not in ENGINES:
        raise SetupError(f"PROVE2ME_SANDBOX cannot be {sandbox!r}: use bubblewrap, docker or podman.")
    return Oci(Engine(sandbox, settings.DATA_DIR / "cache"), built / "warden")


def judge_for(environment: Environment) -> Judge:
    return Judge(installation(environment), limits(), settings.DATA_DIR / "cache")


def objection(lean_version: str, bind_host: str | None = None) -> str | None:
    """Why this server must not judge with that Lean, if it must not."""
    hosts = [bind_host or settings.BIND_HOST, urlsplit(settings.PUBLIC_URL).hostname or "", *settings.ALLOWED_HOSTS]
    flaw = kernel_flaw(lean_version)
    if flaw is None or all(map(_is_loopback, hosts)):
        return None
    return (
        f"This server can be reached from other machines, and {flaw}: serve on loopback only, "
        "or add an environment on a fixed Lean with `prove2me env add`."
    )


def _is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return False
