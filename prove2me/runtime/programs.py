"""Programs that are fetched into the user's cache folder on first use, most from conda-forge. Needs no Django."""

import asyncio
import io
import multiprocessing
import os
import platform
import re
import shutil
import sys
import tarfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Literal

import platformdirs

from prove2me import locks
from prove2me.errors import StartupError

CHANNEL = "conda-forge"
POSTGRES = 18
ELAN_VERSION = "4.2.3"
ELAN_RELEASES = "https://github.com/leanprover/elan/releases/download"


def services_bin() -> Path:
    """The folder that holds the programs of PostgreSQL and Redis."""
    return _prefix(f"postgresql-{POSTGRES}-redis-8", [f"postgresql {POSTGRES}.*", "redis-server 8.*"]) / "bin"


def postgres_clients(server_major: int) -> Path:
    """The folder with a `pg_dump` for that server. It refuses any that is newer than itself."""
    if server_major <= POSTGRES:
        return services_bin()
    return _prefix(f"postgresql-{server_major}", [f"postgresql {server_major}.*"]) / "bin"


def bubblewrap() -> Path:
    """The `bwrap` program."""
    return _prefix("bubblewrap", ["bubblewrap >=0.11"]) / "bin" / "bwrap"


def lean(version: str) -> Path:
    """The prefix under which `bin/lean` and `bin/lake` of that version lie."""
    if not re.fullmatch(r"\d+\.\d+\.\d+", version):
        raise StartupError(f"{version!r} is not a release of Lean: give three numbers, such as 4.33.0.")
    return _prefix(f"lean-{version}", [f"lean4 =={version}"])


def elan() -> Path:
    """The `elan` program: the host's, or else its makers' release, since conda-forge has none."""
    return Path(shutil.which("elan") or _once(f"elan-{ELAN_VERSION}", _download_elan) / "elan")


def put_on_path(*names: Literal["git", "curl"]) -> None:
    """For Lake and Mathlib's own tools, which look for them there."""
    if not all(map(shutil.which, names)):
        os.environ["PATH"] = f"{os.environ.get('PATH', os.defpath)}:{_prefix('git-curl', ['git', 'curl']) / 'bin'}"


def _prefix(name: str, specs: list[str]) -> Path:
    return _once(name, lambda prefix: _install(specs, prefix))


def _once(name: str, install: Callable[[Path], None]) -> Path:
    prefix = platformdirs.user_cache_path("prove2me") / "programs" / name
    # Packages have their prefix written into them, so they cannot be installed aside and then renamed.
    complete = prefix / ".complete"
    if not complete.exists():
        with locks.turn_at(prefix):
            if not complete.exists():
                shutil.rmtree(prefix, ignore_errors=True)
                install(prefix)
                complete.touch()
    return prefix


def _install(specs: list[str], prefix: Path) -> None:
    # Rattler's threads can abort an interpreter that shuts down soon after it, and a forked one skips that step.
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as child:
        child.submit(_run_rattler, specs, prefix).result()


def _run_rattler(specs: list[str], prefix: Path) -> None:
    asyncio.run(_solve_and_install(specs, prefix))


async def _solve_and_install(specs: list[str], prefix: Path) -> None:
    import rattler  # slow to import, and needed once
    from rattler.exceptions import GatewayError, InstallerError, SolverError

    wanted = " and ".join(specs)
    sys.stderr.write(f"Fetching {wanted} from conda-forge into {prefix}\n")
    try:
        records = await rattler.solve([CHANNEL], specs, virtual_packages=rattler.VirtualPackage.detect())
        size = sum(record.size or 0 for record in records)
        sys.stderr.write(f"Installing {len(records)} packages, up to {size / 1e6:.0f} MB to download\n")
        await rattler.install(records, prefix, show_progress=True)
    except SolverError as error:
        raise StartupError(f"conda-forge has no {wanted} for this machine: choose another version.\n{error}") from error
    except (GatewayError, InstallerError) as error:
        raise StartupError(f"Could not fetch {wanted}: check the network and free disk space.\n{error}") from error


def _download_elan(prefix: Path) -> None:
    import httpx  # slow to import, and needed once

    url = f"{ELAN_RELEASES}/v{ELAN_VERSION}/elan-{platform.machine()}-unknown-linux-gnu.tar.gz"
    sys.stderr.write(f"Fetching {url} into {prefix}\n")
    try:
        archive = httpx.get(url, follow_redirects=True, timeout=60).raise_for_status().content
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            program = files.extractfile("elan-init")
            assert program
            prefix.mkdir()
            # Under this name the installer is elan itself, and touches no shell profile.
            (prefix / "elan").write_bytes(program.read())
    except (httpx.HTTPError, tarfile.TarError) as error:
        raise StartupError(f"Could not fetch elan: check the network, or put an elan on PATH.\n{error}") from error
    (prefix / "elan").chmod(0o755)
