"""The Lean files that the judge is given, and the published modules that they stand on."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from lean_worker.diagnostics import Diagnostic


def without_bom(text: str) -> str:
    return text.removeprefix("\ufeff")


@dataclass(frozen=True)
class Draft:
    """A problem or a definition, not yet checked."""

    module: str
    text: str
    theorem: str | None = None
    statement_line: int = 1

    @classmethod
    def problem(cls, module: str, theorem: str, preamble: str, statement: str) -> "Draft":
        opening = without_bom(preamble) + "\n\n"
        return cls(module, opening + without_bom(statement), theorem, opening.count("\n") + 1)

    @classmethod
    def definition(cls, module: str, code: str) -> "Draft":
        return cls(module, without_bom(code))

    def in_fields(self, diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
        """Renumber a problem's lines from the start of the field that each is in."""
        if self.theorem is None:
            return list(diagnostics)
        before = self.statement_line - 1
        return [
            replace(each, field="preamble")
            if each.line < self.statement_line
            else replace(
                each,
                field="formal_statement",
                line=each.line - before,
                end_line=each.end_line and each.end_line - before,
            )
            for each in diagnostics
        ]


@dataclass(frozen=True)
class Frozen:
    """What is kept of a checked module. `export` is its meaning; the rest can rebuild its compiled files."""

    draft: Draft
    export: bytes
    has_metaprograms: bool


@dataclass(frozen=True)
class Build:
    """A module's compiled files, by name."""

    lean_commit: str
    files: Mapping[str, bytes]


class Builds(Protocol):
    """Where judges on different hosts leave their builds for one another."""

    def get(self, key: str, lean_commit: str) -> Build | None: ...

    def put(self, key: str, build: Build) -> None: ...


@dataclass(frozen=True)
class ModuleRef:
    key: str
    name: str
    imports: tuple[str, ...]


@dataclass(frozen=True)
class Imports:
    """Published modules that one file needs. Their contents are fetched only when the judge lacks them."""

    direct: Sequence[str]
    closure: Sequence[ModuleRef]
    """Each comes after all that it imports."""
    fetch: Callable[[str], Frozen]
    builds: Builds | None = None

    def of(self, module: ModuleRef) -> "Imports":
        """The imports of one module of the closure."""
        return self.only(module.imports)

    def only(self, direct: Sequence[str]) -> "Imports":
        """The imports of a file that imports these modules of the closure."""
        needed = set(direct)
        for other in reversed(self.closure):
            if other.key in needed:
                needed.update(other.imports)
        return replace(self, direct=direct, closure=[other for other in self.closure if other.key in needed])

    def adding(self, key: str, frozen: Frozen, imports: Sequence[str]) -> "Imports":
        """With one more module in the closure, which has passed but is stored nowhere."""
        closure = [*self.closure, ModuleRef(key, frozen.draft.module, tuple(imports))]
        earlier = self.fetch if isinstance(self.fetch, _Unstored) else _Unstored({}, self.fetch)
        return replace(self, closure=closure, fetch=replace(earlier, modules={**earlier.modules, key: frozen}))


@dataclass(frozen=True, eq=False)
class _Unstored:
    """One table for all added modules: a chain of a thousand functions would overflow the stack."""

    modules: Mapping[str, Frozen]
    stored: Callable[[str], Frozen]

    def __call__(self, key: str) -> Frozen:
        return self.modules.get(key) or self.stored(key)
