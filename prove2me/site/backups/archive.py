"""Writes a backup, and restores one."""

import json
import os
import shutil
import tempfile
import zipfile
import zlib
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from prove2me import configuration
from prove2me.commands import migrate
from prove2me.errors import StartupError
from prove2me.site.backups import database

FORMAT = 1
MANIFEST, DUMP, SECRET_KEY, SETTINGS = "manifest.json", "database.dump", "secret-key", "settings.env"
LIBRARIES = "libraries"
# With these, a restored copy would work on the original's data.
SERVICE_ADDRESSES = {"DATABASE_URL", "REDIS_URL"}


def write(path: Path, *, with_libraries: bool) -> None:
    """The file appears only when it is whole, and only its owner can read it."""
    if path.exists():
        raise StartupError(f"{path} exists, and a backup overwrites nothing: give a new name.")
    if database.is_empty():
        raise StartupError(f"The database of {settings.DATA_DIR} is empty: check PROVE2ME_HOME and DATABASE_URL.")
    manifest = {
        "format": FORMAT,
        "created_at": timezone.now().isoformat(),
        "migrations": sorted(MigrationLoader(connection).applied_migrations),
    }
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".prove2me-") as folder:
        unfinished = Path(folder, "backup")
        unfinished.touch(0o600)
        with unfinished.open("wb") as file:
            with zipfile.ZipFile(file, "w", strict_timestamps=False) as archive:
                archive.writestr(MANIFEST, json.dumps(manifest))
                with archive.open(DUMP, "w", force_zip64=True) as entry:
                    database.dump(entry)
                _add_configuration(archive)
                if with_libraries:
                    _add_libraries(archive)
            file.flush()
            os.fsync(file.fileno())
        unfinished.rename(path)


def _add_configuration(archive: zipfile.ZipFile) -> None:
    if (key := settings.DATA_DIR / SECRET_KEY).exists():
        archive.write(key, SECRET_KEY)
    if (file := settings.DATA_DIR / SETTINGS).exists():
        kept = [line.original.string for line in configuration.lines_of(file) if line.key not in SERVICE_ADDRESSES]
        archive.writestr(SETTINGS, "".join(kept))


def _add_libraries(archive: zipfile.ZipFile) -> None:
    # One that is still being copied has a suffix.
    for library in (each for each in settings.DATA_DIR.glob(f"{LIBRARIES}/*/*/") if not each.suffix):
        for file in library.rglob("*"):
            archive.write(file, file.relative_to(settings.DATA_DIR), zipfile.ZIP_DEFLATED, compresslevel=1)


def restore(path: Path) -> list[str]:
    """Into an empty database only. Gives remarks for the operator."""
    if not database.is_empty():
        raise StartupError(
            f"The database of {settings.DATA_DIR} is in use, and a restore overwrites nothing: "
            "set PROVE2ME_HOME to a new folder, or DATABASE_URL to an empty database, and restore before `up`."
        )
    with tempfile.TemporaryDirectory(dir=settings.DATA_DIR, prefix="restoring-") as folder:
        try:
            with zipfile.ZipFile(path) as archive:
                _require_readable(json.loads(archive.read(MANIFEST)))
                archive.getinfo(DUMP)
                archive.extractall(folder)  # which checks every entry's CRC
        except (zipfile.BadZipFile, zlib.error, KeyError, ValueError) as error:
            raise StartupError(f"{path} is damaged, or is not a backup of Prove2Me: {error}") from error
        # The settings come first, or an interruption could leave the data on a server that is open to all.
        remarks = _install_files(Path(folder))
        database.load(f"{folder}/{DUMP}")
    migrate()
    database.analyse()
    return remarks


def _require_readable(manifest: dict[str, Any]) -> None:
    known = MigrationLoader(None).disk_migrations
    if manifest["format"] != FORMAT or any(tuple(each) not in known for each in manifest["migrations"]):
        raise StartupError("A newer Prove2Me made this backup: upgrade this one, then restore.")


def _install_files(unpacked: Path) -> list[str]:
    home, remarks = settings.DATA_DIR, []
    if (key := unpacked / SECRET_KEY).exists():
        # With an empty database of its own, the folder's key has signed nothing. Otherwise it may have.
        old = home / SECRET_KEY
        if not settings.EMBEDDED_POSTGRES and old.exists() and old.read_bytes() != key.read_bytes():
            kept = old.rename(home / f"{SECRET_KEY}.before-{timezone.now():%Y%m%dT%H%M%S}")
            remarks.append(f"The backup's secret key is now in force. The earlier one is in {kept}.")
        key.chmod(0o600)
        key.replace(old)
    if (unpacked / SETTINGS).exists():
        if (home / SETTINGS).exists():
            (unpacked / SETTINGS).replace(home / f"{SETTINGS}.restored")
            remarks.append(f"{home / SETTINGS} was kept: compare it with the backup's, {SETTINGS}.restored, beside it.")
        else:
            (unpacked / SETTINGS).rename(home / SETTINGS)
            remarks.append(f"The backup's settings are in {home / SETTINGS}: check that they suit this host.")
    for library in unpacked.glob(f"{LIBRARIES}/*/*/"):
        if not (place := home / library.relative_to(unpacked)).exists():
            place.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(library, place)
    return remarks
