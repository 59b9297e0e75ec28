"""Compiled files of published modules. Only the compile step reads them, and they may be deleted at any time.

What runs for each import of each job uses plain strings: over 1,000 imports, pathlib took 60 ms.
"""

import os
import shutil
import tempfile
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from lean_worker.sources import ModuleRef

# Names an entry's files. With only some of them, Lean would blame the file that imports the module.
INDEX = "index"


class ModuleCache:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._found: set[str] | None = None

    @contextmanager
    def remembering(self) -> Iterator[None]:
        """Within the block, look for each entry once. One that is deleted after that fails to link."""
        self._found = set()
        try:
            yield
        finally:
            self._found = None

    def _entry(self, key: str) -> str:
        return f"{self._folder}/{key[:2]}/{key}"

    def _names(self, key: str) -> list[str]:
        with open(f"{self._entry(key)}/{INDEX}", "rb", buffering=0) as index:
            return index.readall().decode().split()

    def __contains__(self, key: str) -> bool:
        if self._found and key in self._found:
            return True
        try:
            is_whole = all(os.access(f"{self._entry(key)}/{name}", os.F_OK) for name in self._names(key))
        except FileNotFoundError:
            return False
        if is_whole and self._found is not None:
            self._found.add(key)
        return is_whole

    def store(self, key: str, files: Mapping[str, bytes]) -> None:
        entry = Path(self._entry(key))
        entry.mkdir(parents=True, exist_ok=True)
        # The index comes last. Another worker may be storing the same bytes.
        for name, content in [*files.items(), (INDEX, " ".join(files).encode())]:
            with tempfile.NamedTemporaryFile(dir=entry, prefix=".", delete=False) as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            Path(file.name).replace(entry / name)

    def discard(self, key: str) -> None:
        if self._found:
            self._found.discard(key)
        shutil.rmtree(self._entry(key), ignore_errors=True)

    def retain(self, keys: Collection[str]) -> None:
        """Discard all others."""
        for entry in self._folder.glob("*/*"):
            if entry.name not in keys:
                self.discard(entry.name)

    def link_one(self, key: str, stem: Path) -> None:
        """For a module with any name. `stem` is its place without a suffix."""
        stem.parent.mkdir(parents=True, exist_ok=True)
        for name in self._names(key):
            os.link(f"{self._entry(key)}/{name}", f"{stem}{name.removeprefix('Module')}")

    def link(self, modules: Sequence[ModuleRef], folder: Path) -> list[str]:
        """Lay the modules out as Lean looks for them. One folder of links mounts far faster than many files."""
        for root in {module.name.partition(".")[0] for module in modules}:
            (folder / root).mkdir(parents=True, exist_ok=True)
        links = []
        for module in modules:
            root, stem = module.name.split(".")
            for name in self._names(module.key):
                links.append(f"{folder}/{root}/{stem}{name.removeprefix('Module')}")
                os.link(f"{self._entry(module.key)}/{name}", links[-1])
        return links
