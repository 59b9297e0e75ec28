"""Finds a file's base: the library modules with which its order of imports starts.

Lean loads imports depth first. Say a file imports `Definitions.Def_a` and then `Aesop`, and `Def_a` imports `Mathlib`.
The order is then all of Mathlib, which holds Aesop, and then `Def_a`. So the base is `(Mathlib,)`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from lean_worker.checker import Checker, Reply
from lean_worker.names import PLATFORM_ROOTS
from lean_worker.sources import Imports, ModuleRef

Base = tuple[str, ...]

MAX_HEADERS_KEPT = 50_000


class Start(StrEnum):
    """How a compilation started. docs/spares.md explains each."""

    READY = "ready"
    LOADING = "loading"
    SNAPSHOT = "snapshot"
    BATCH = "batch"
    NEW_BASE = "new_base"
    LATE_IMPORT = "late_import"
    MODULE = "module"
    INITIALIZER = "initializer"
    CLASH = "clash"
    FAULT = "fault"
    OFF = "off"


@dataclass(frozen=True)
class Footing:
    """What a file stands on."""

    base: Base | Start
    """Or else why it must start cold."""
    closure: Sequence[ModuleRef]
    has_metaprograms: bool


@dataclass(frozen=True)
class _Reach:
    """What a header brings in, through platform modules too."""

    early: Base
    """The library's imports that come before any platform module is loaded, in Lean's order."""
    library: frozenset[str]
    has_metaprograms: bool
    is_whole: bool
    """Whether each platform module that it names is there."""


class Bases:
    def __init__(self, checker: Checker) -> None:
        self._checker = checker
        self._reaches: dict[str, _Reach] = {}
        self._bases: dict[tuple[Base, frozenset[str]], Base | Start] = {}

    def footing(self, header: Reply, imports: Imports) -> Footing:
        if len(self._reaches) + len(self._bases) > MAX_HEADERS_KEPT:
            self._reaches.clear()
            self._bases.clear()
        known: dict[str, _Reach] = {}
        for module in imports.closure:
            if module.key not in self._reaches:
                frozen = imports.fetch(module.key)
                its_header = self._checker.read_header(frozen.draft.text)
                self._reaches[module.key] = _reach(its_header, known, has_metaprograms=frozen.has_metaprograms)
            known[module.name] = self._reaches[module.key]
        reach = _reach(header, known)
        base = Start.MODULE if header["module"] else self._base(reach) if reach.is_whole else Start.FAULT
        return Footing(base, imports.closure, any(each.has_metaprograms for each in known.values()))

    def _base(self, reach: _Reach) -> Base | Start:
        if (reach.early, reach.library) not in self._bases:
            library = [*reach.early, *sorted(reach.library.difference(reach.early))]
            repeated = self._checker.repeated(library)
            needed = tuple(name for name, is_repeated in zip(library, repeated, strict=True) if not is_repeated)
            self._bases[reach.early, reach.library] = needed if set(needed) <= set(reach.early) else Start.LATE_IMPORT
        return self._bases[reach.early, reach.library]


def _reach(header: Reply, known: dict[str, _Reach], *, has_metaprograms: bool = False) -> _Reach:
    early: list[str] = []
    library: set[str] = set()
    is_late, is_whole = False, True
    for name in _imported_by(header):
        if module := known.get(name):
            early += () if is_late else module.early
            library |= module.library
            is_late = True
        elif name.partition(".")[0] in PLATFORM_ROOTS:
            is_whole = False
        else:
            early += () if is_late else [name]
            library.add(name)
    return _Reach(tuple(dict.fromkeys(early)), frozenset(library), has_metaprograms, is_whole)


def _imported_by(header: Reply) -> list[str]:
    """A library's names are quoted, so that Lean reads them back whatever they are."""
    names = (each["parts"] for each in header["imports"])
    return [".".join(parts if parts[0] in PLATFORM_ROOTS else (f"«{part}»" for part in parts)) for parts in names]
