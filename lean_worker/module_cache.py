"""Compiled files of published modules. Only the compile step reads them, and they may be deleted at any time."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path

from lean_worker.sources import ModuleRef


class ModuleCache:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def _entry(self, key: str) -> Path:
        return self._folder / key[:2] / key

    def __contains__(self, key: str) -> bool:
        return (self._entry(key) / "Module.olean").exists()

    def store(self, key: str, files: Mapping[str, bytes]) -> None:
        entry = self._entry(key)
        entry.mkdir(parents=True, exist_ok=True)
        # Module.olean marks the entry as whole, so it comes last. Another worker may be storing the same bytes.
        for name in sorted(files, key=lambda name: name == "Module.olean"):
            with tempfile.NamedTemporaryFile(dir=entry, prefix=".", delete=False) as file:
                file.write(files[name])
                file.flush()
                os.fsync(file.fileno())
            Path(file.name).replace(entry / name)

    def discard(self, key: str) -> None:
        shutil.rmtree(self._entry(key), ignore_errors=True)

    def link(self, modules: Iterable[ModuleRef], folder: Path) -> None:
        """Lay the modules out as Lean looks for them. One folder of links mounts far faster than many files."""
        for module in modules:
            root, stem = module.name.split(".")
            (folder / root).mkdir(parents=True, exist_ok=True)
            entry = self._entry(module.key)
            for name in {"Module.olean", *(file.name for file in entry.glob("Module.*"))}:
                (folder / root / (stem + name.removeprefix("Module"))).hardlink_to(entry / name)
