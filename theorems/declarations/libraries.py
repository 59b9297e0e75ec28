"""Where the indexes of an environment's library are, and how they get there.

A worker's host reads a library once, into the user's cache folder. The database holds a packed copy for other hosts.
Lean's own libraries have an index apart, which all environments on that toolchain share.
"""

import gzip
import logging
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from io import BytesIO
from pathlib import Path

import platformdirs

from lean_worker import declarations
from lean_worker.installation import CORE_MODULES
from prove2me import locks
from theorems.declarations import index_file
from theorems.environments import judges
from theorems.models import Environment, LibraryIndex

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Part:
    key: str
    is_core: bool

    @property
    def path(self) -> Path:
        return folder() / f"{self.key}.sqlite"

    @property
    def packed(self) -> Path:
        return folder() / f"{self.key}.sqlite.gz"

    @property
    def is_shared(self) -> bool:
        return LibraryIndex.objects.filter(key=self.key).exists()


def folder() -> Path:
    return platformdirs.user_cache_path("prove2me") / "declarations"


def parts(environment: Environment) -> list[Part]:
    core = Part(f"{index_file.VERSION}-{environment.lean_commit[:12]}", is_core=True)
    own = Part(f"{core.key}-{environment.library_digest or environment.revision}", is_core=False)
    return [core, own] if environment.library_name else [core]


def files(environment: Environment) -> list[Path | None]:
    """One for each part, and None for a part that no worker has read yet."""
    return [part.path if part.path.exists() else _fetched(part) for part in parts(environment)]


def share(environment: Environment) -> list[Part]:
    """Put what this host has read into the database. Gives the parts that nobody has read."""
    missing = [part for part in parts(environment) if not part.is_shared]
    for part in missing:
        if part.packed.exists():
            LibraryIndex.objects.bulk_create([LibraryIndex(part.key, part.packed.read_bytes())], ignore_conflicts=True)
    return [part for part in missing if not part.is_shared]


def index(environment: Environment) -> None:
    """Read what is missing. Processes of one host take turns, so only the first does the work."""
    for part in share(environment):
        with locks.turn_at(part.packed):
            if not part.packed.exists():
                _read(environment, part)
        share(environment)


def _read(environment: Environment, part: Part) -> None:
    logger.info("Indexing %s for search", "Lean's own libraries" if part.is_core else environment)
    installation = judges.installation(environment)
    if part.is_core:
        # The modules under `Lean` are for writing tactics, and would triple the work.
        installation = replace(installation, library=None, roots=["Init", "Std"])
    found = declarations.read(installation, judges.limits(), ["Lean"] if part.is_core else CORE_MODULES)
    with _replacing(part.path) as unfinished:
        index_file.write(unfinished, found)
    with _replacing(part.packed) as unfinished, part.path.open("rb") as plain, gzip.open(unfinished, "wb", 6) as packed:
        shutil.copyfileobj(plain, packed)


def _fetched(part: Part) -> Path | None:
    if not part.is_shared:
        return None
    with locks.turn_at(part.path):
        if not part.path.exists():
            data = BytesIO(LibraryIndex.objects.get(key=part.key).data)
            with _replacing(part.path) as unfinished, gzip.open(data) as packed, unfinished.open("wb") as plain:
                shutil.copyfileobj(packed, plain)
    return part.path


@contextmanager
def _replacing(path: Path) -> Iterator[Path]:
    """A reader sees the whole file or none. Hold the turn, since a killed writer's leftover is deleted here."""
    unfinished = path.with_name(f"{path.name}.partial")
    unfinished.unlink(missing_ok=True)
    yield unfinished
    unfinished.rename(path)
