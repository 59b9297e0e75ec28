"""A Lake project on this machine."""

import io
import json
import os
import shutil
import subprocess
import tempfile
import tomllib
import zipfile
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from projects import archives, needs
from projects.client.output import Failure
from projects.lakefiles import package


class Folder:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        if not any((self.root / name).is_file() for name in archives.LAKEFILES):
            raise Failure(f"{root} has no lakefile.toml or lakefile.lean: give the folder of a Lake project.")

    @cached_property
    def sources(self) -> dict[str, Path]:
        """By the paths that the server knows them by. None lies outside the folder."""
        found: dict[str, Path] = {}
        for folder, inner, names in os.walk(self.root, onerror=_raise):
            inner[:] = [name for name in inner if not archives.is_left_out(name)]
            for file in (Path(folder, name) for name in names if not archives.is_left_out(name)):
                path = archives.composed(file.relative_to(self.root).as_posix())
                if archives.is_source(path):
                    if path != path.encode(errors="replace").decode():
                        raise Failure(f"The name of {path!r} is not UTF-8: rename it.")
                    if path in found:
                        raise Failure(
                            f"Two files are called {path}, with their accents stored in two ways: delete one."
                        )
                    found[path] = Path(os.path.realpath(file))
                    if not found[path].is_relative_to(self.root):
                        raise Failure(f"{path} is a link that leaves the project's folder: copy the file in.")
        return found

    def zipped(self) -> bytes:
        archives.require_within_limits([file.stat().st_size for file in self.sources.values()])
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
            for path, file in sorted(self.sources.items()):
                archive.writestr(path, file.read_bytes())
        return content.getvalue()

    @cached_property
    def name(self) -> str:
        """The package's. Only Lean reads a `lakefile.lean`, but Lake copies the name into the manifest."""
        name = self._toml.get("name")
        with suppress(ValueError, LookupError, TypeError):
            name = name or json.loads(self._text(needs.MANIFEST))["name"]
        return str(name or self.root.name).strip("«»")

    @cached_property
    def needs(self) -> needs.Needs:
        requires = {}
        # The server words what is wrong with a lakefile.
        with suppress(ValueError):
            requires = package.from_table(self._toml).requires
        try:
            return needs.read({path: self._text(path) for path in needs.FILES & self.sources.keys()}, requires)
        except ValueError as fault:
            raise Failure(str(fault)) from None

    def commit(self) -> str:
        if not (git := shutil.which("git")):
            return ""
        command = [git, "rev-parse", "--verify", "--quiet", "HEAD"]
        return subprocess.run(command, cwd=self.root, capture_output=True, text=True, check=False).stdout.strip()

    def read(self, path: str) -> bytes:
        """Empty if it is gone."""
        return file.read_bytes() if (file := self.sources.get(path)) and file.exists() else b""

    def replace(self, path: str, content: bytes) -> None:
        """The file is whole at every moment."""
        file = self.sources[path]
        with tempfile.TemporaryDirectory(prefix=".prove2me-", dir=file.parent) as beside:
            with (fresh := Path(beside, "new")).open("wb") as stream:
                stream.write(content)
                stream.flush()
                os.fsync(stream.fileno())
            shutil.copymode(file, fresh)
            fresh.replace(file)

    @cached_property
    def _toml(self) -> package.Table:
        if "lakefile.lean" in self.sources:
            return {}
        try:
            return tomllib.loads(self._text("lakefile.toml"))
        except ValueError as fault:
            raise Failure(f"lakefile.toml: {fault}") from None

    def _text(self, path: str) -> str:
        try:
            return self.sources[path].read_text("utf-8-sig")
        except UnicodeDecodeError as fault:
            raise Failure(f"{path} is not UTF-8 at byte {fault.start}: save it as UTF-8.") from None


def _raise(fault: OSError) -> None:
    raise fault
