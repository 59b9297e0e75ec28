"""Compiled files of published modules. Only the compile step reads them, and they may be deleted at any time."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path

from lean_worker.sources import ModuleRef

# Names an entry's files. With only some of them, Lean would blame the file that imports the module.
INDEX = "index"


class ModuleCache:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def _entry(self, key: str) -> Path:
        return self._folder / key[:2] / key

    def _files(self, key: str) -> list[Path]:
        entry = self._entry(key)
        return [entry / name for name in (entry / INDEX).read_text().split()]

    def __contains__(self, key: str) -> bool:
        try:
            return all(map(Path.exists, self._files(key)))
        except FileNotFoundError:
            return False

    def store(self, key: str, files: Mapping[str, bytes]) -> None:
        entry = self._entry(key)
        entry.mkdir(parents=True, exist_ok=True)
        # The index comes last. Another worker may be storing the same bytes.
        for name, content in [*files.items(), (INDEX, " ".join(files).encode())]:
            with tempfile.NamedTemporaryFile(dir=entry, prefix=".", delete=False) as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            Path(file.name).replace(entry / name)

    def discard(self, key: str) -> None:
        shutil.rmtree(self._entry(key), ignore_errors=True)

    def link(self, modules: Iterable[ModuleRef], folder: Path) -> list[Path]:
        """Lay the modules out as Lean looks for them. One folder of links mounts far faster than many files."""
        links = []
        for module in modules:
            root, stem = module.name.split(".")
            (folder / root).mkdir(parents=True, exist_ok=True)
            for file in self._files(module.key):
                links.append(folder / root / (stem + file.name.removeprefix("Module")))
                links[-1].hardlink_to(file)
        return links
