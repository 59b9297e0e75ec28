"""Takes a project's sources out of a zip. The command `push` packs by the same rules, so this knows no Django."""

import io
import re
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import PurePosixPath

from projects import needs
from prove2me.errors import Invalid, TooLarge

# Lake prefers the first.
LAKEFILES = ("lakefile.lean", "lakefile.toml")
MAX_ENTRIES = 50_000
MAX_FILES = 5_000
MAX_UNPACKED_BYTES = 64 * 2**20
MAX_PATH_BYTES = 500
# A file name holds 255 bytes, and Lean adds endings such as `.olean.private`.
MAX_NAME_BYTES = 220

UTF_8_FLAG, ENCRYPTED_FLAG = 0x800, 0x1
# What `zipfile` raises for a damaged archive.
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError, OverflowError)


def is_left_out(name: str) -> bool:
    """For a file or a folder, such as `.lake`, `.git` or what macOS adds."""
    return name.startswith(".") or name in ("__MACOSX", "lake-packages")


def is_source(path: str) -> bool:
    return path.endswith(".lean") or path in (*LAKEFILES, *needs.FILES)


def composed(path: str) -> str:
    """macOS stores an accent apart from its letter, and an `import` has the two as one."""
    return unicodedata.normalize("NFC", path)


def require_within_limits(sizes: Collection[int]) -> None:
    if len(sizes) > MAX_FILES:
        raise TooLarge("too_many_files", f"The project has {len(sizes)} source files, and the limit is {MAX_FILES}.")
    if sum(sizes) > MAX_UNPACKED_BYTES:
        raise TooLarge("project_too_large", f"The project's sources are over {MAX_UNPACKED_BYTES // 2**20} MiB.")


def unpack(content: bytes) -> dict[str, bytes]:
    """By their paths from the folder that holds the lakefile."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            entries = _sources(archive.infolist())
            return {path: _read(archive, entries[path], path) for path in sorted(entries)}
    except DAMAGE as fault:
        raise _refusal("The file is not a zip, or is damaged: make the zip again.") from fault


def _sources(entries: list[zipfile.ZipInfo]) -> dict[str, zipfile.ZipInfo]:
    if len(entries) > MAX_ENTRIES:
        raise TooLarge("too_many_files", f"The zip has over {MAX_ENTRIES} entries: leave out .lake and .git.")
    named = [(path, entry) for entry in entries if (path := _path_of(entry))]
    root = _root(path for path, _ in named)
    sources: dict[str, zipfile.ZipInfo] = {}
    for path, entry in [(path.removeprefix(root), entry) for path, entry in named if path.startswith(root)]:
        # A link with no ending may stand for a folder of sources.
        if stat.S_ISLNK(entry.external_attr >> 16) and (is_source(path) or not PurePosixPath(path).suffix):
            raise _refusal(f"{_shown(path)} is a link: put what it points to into the zip instead.")
        if is_source(path):
            _require_storable(path)
            if sources.setdefault(path, entry) is not entry:
                raise _refusal(f"The zip has {_shown(path)} twice: make it again.")
    require_within_limits([entry.file_size for entry in sources.values()])
    for path in sources.keys() & (str(folder) for each in sources for folder in PurePosixPath(each).parents):
        raise _refusal(f"The zip has {_shown(path)} both as a file and as a folder.")
    return sources


def _path_of(entry: zipfile.ZipInfo) -> str | None:
    """None for a folder, and for what is left out."""
    name = entry.orig_filename
    if not entry.flag_bits & UTF_8_FLAG:
        # The zip programs of macOS and Linux write UTF-8 without saying so.
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    name = composed(name).replace("\\", "/")
    parts = [part for part in name.split("/") if part not in ("", ".")]
    if ".." in parts or re.match("/|[A-Za-z]:", name):
        raise _refusal(f"The path {_shown(name)} leaves the project's folder: make the zip from inside that folder.")
    return None if name.endswith("/") or any(map(is_left_out, parts)) else "/".join(parts)


def _root(paths: Iterable[str]) -> str:
    """The folder of the outermost lakefile, with its last `/`."""
    folders = {path.removesuffix(name) for path in paths if (name := path.rpartition("/")[2]) in LAKEFILES}
    if not folders:
        raise _refusal("The zip has no lakefile.toml or lakefile.lean: send the whole folder of a Lake project.")
    root, *others = sorted(folders, key=lambda folder: (folder.count("/"), folder))
    if others and others[0].count("/") == root.count("/"):
        raise _refusal(f"The zip has a project in {_shown(root)} and one in {_shown(others[0])}: send one at a time.")
    return root


def _require_storable(path: str) -> None:
    if re.search(r"[\0-\x1f\x7f«»]", path):
        raise _refusal(f"The path {_shown(path)} has a character that no module's name can have: rename it.")
    if len(path.encode()) > MAX_PATH_BYTES or any(len(part) > MAX_NAME_BYTES for part in path.encode().split(b"/")):
        limits = f"{MAX_PATH_BYTES} bytes, or {MAX_NAME_BYTES} in one name"
        raise _refusal(f"The path {_shown(path)} is over {limits}: shorten it.")


def _read(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, path: str) -> bytes:
    # With other methods, `zipfile` unpacks without a limit.
    if entry.flag_bits & ENCRYPTED_FLAG or entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise _refusal(f"{_shown(path)} is encrypted, or not compressed with Deflate: make a plain zip.")
    with archive.open(entry) as file:
        content = file.read(entry.file_size + 1)
    try:
        content.decode()
    except UnicodeDecodeError as fault:
        raise _refusal(f"{_shown(path)} is not UTF-8 at byte {fault.start}: save it as UTF-8.") from None
    if b"\0" in content:
        raise _refusal(f"{_shown(path)} has a NUL character: save it as UTF-8 text.")
    return content


def _shown(path: str) -> str:
    return repr(path[:200])


def _refusal(message: str) -> Invalid:
    return Invalid("invalid_archive", message)
