"""Finds a file's base: the library modules with which its order of imports starts.

Lean loads imports depth first. Say a file imports `Definitions.Def_a` and then `Aesop`, and `Def_a` imports `Mathlib`.
The order is then all of Mathlib, which holds Aesop, and then `Def_a`. So the base is `(Mathlib,)`.
"""

from collections.abc import Iterator, Sequence
from enum import StrEnum

from lean_worker.checker import Checker, Reply
from lean_worker.names import PLATFORM_ROOTS
from lean_worker.sources import Imports

Base = tuple[str, ...]

MAX_HEADERS_KEPT = 50_000


class Start(StrEnum):
    """How a compilation started. docs/judge.md explains each."""

    READY = "ready"
    LOADING = "loading"
    SNAPSHOT = "snapshot"
    NEW_BASE = "new_base"
    LATE_IMPORT = "late_import"
    MODULE = "module"
    INITIALIZER = "initializer"
    CLASH = "clash"
    METAPROGRAMS = "metaprograms"
    FAULT = "fault"
    OFF = "off"


class Bases:
    def __init__(self, checker: Checker) -> None:
        self._checker = checker
        self._imported: dict[str, Sequence[str]] = {}

    def of(self, header: Reply, imports: Imports) -> Base | Start:
        """The base, or else why the file must start cold."""
        if header["module"]:
            return Start.MODULE
        if len(self._imported) > MAX_HEADERS_KEPT:
            self._imported.clear()
        library: dict[str, bool] = {}
        for name, is_late in self._library_imports(header, imports):
            library.setdefault(name, is_late)
        text = "".join(f"import {name}\n" for name in library)
        read = self._checker.read_header(text)["imports"]
        needed = tuple(name for name, each in zip(library, read, strict=True) if not each["repeated"])
        return Start.LATE_IMPORT if any(library[name] for name in needed) else needed

    def _library_imports(self, header: Reply, imports: Imports) -> Iterator[tuple[str, bool]]:
        """In Lean's order, each with whether a platform module is loaded before it."""
        unvisited = {module.name: module.key for module in imports.closure}
        path, is_late = [iter(_imported_by(header))], False
        while path:
            name = next(path[-1], None)
            if name is None:
                path.pop()
                is_late = True
            elif key := unvisited.pop(name, None):
                if key not in self._imported:
                    self._imported[key] = _imported_by(self._checker.read_header(imports.fetch(key).draft.text))
                path.append(iter(self._imported[key]))
            elif name.partition(".")[0] not in PLATFORM_ROOTS:
                yield name, is_late


def _imported_by(header: Reply) -> list[str]:
    """A library's names are quoted, so that Lean reads them back whatever they are."""
    names = (each["parts"] for each in header["imports"])
    return [".".join(parts if parts[0] in PLATFORM_ROOTS else (f"«{part}»" for part in parts)) for parts in names]
