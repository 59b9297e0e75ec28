"""The pieces that one file of a project can import, and which of them a piece does import.

Lean says which constants a command's terms and text name. But a command can also depend on what leaves no trace, such
as a coercion, an attribute, or a `simp` lemma that holds by `rfl`. So a piece is tried with just what it names, and if
that fails with more and more of what stood before it in the project.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from lean_worker import names
from lean_worker.errors import Rejection, Undecided
from lean_worker.sources import Frozen, Imports, ModuleRef
from projects.models import Build, Piece, PushedModule
from projects.pushing.parts import Setting, Wants
from prove2me.reachability import reachable
from theorems.models import Theorem
from theorems.publications import dependencies

CHANGED_MEANING = "changed_meaning"
RESTS_ON_REFUSED = "rests_on_refused"
MAY_LACK_AN_IMPORT = ("compile_error", "mismatch", "kernel", CHANGED_MEANING)

Result = TypeVar("Result")


@dataclass(frozen=True)
class Choice:
    setting: Setting
    imports: Imports
    pieces: Sequence[Piece]
    library: list[str]


class Shelf:
    def __init__(
        self,
        module: PushedModule,
        upstream: Sequence[PushedModule],
        earlier: Collection[Piece],
        later: Iterable[Piece] = (),
        unstored: Iterable[ModuleRef] = (),
    ) -> None:
        """It starts with the `earlier` pieces. `later` are the other stored ones that may be `put`."""
        self._module = module
        self._paths = {each.name: each.path for each in upstream}
        builds = Build.objects.filter(key__in=[each.build_key for each in (*upstream, module)])
        builds = builds.filter(project=module.push.project_id)
        self._own_namespaces = {name for found in builds.values_list("namespaces", flat=True) for name in found}
        stored = [each.module_id for each in (*earlier, *later) if each.is_intact and each.module_id]
        self._stored = dependencies.closure(stored)
        self._refs = {each.key: each for each in (*self._stored.closure, *unstored)}
        self._unstored: dict[str, Frozen] = {}
        self._pieces: dict[str, Piece] = {}
        """Those that can be imported, by their modules' keys, each after its imports."""
        self._order: dict[str, int] = {}
        self._by_name: dict[tuple[str, str], Piece] = {}
        self._by_number: dict[int, Piece] = {}
        self._initializers: list[str] = []
        self._exports: dict[str, list[str]] = {}
        self._namespaces: dict[str, set[str]] = {}
        files = {each.path: number for number, each in enumerate([*upstream, module])}
        for piece in sorted(earlier, key=lambda each: (files[each.file], each.number)):
            self.put(piece)

    def put(self, piece: Piece) -> None:
        self._by_name |= {(piece.file, name): piece for name in piece.names}
        if piece.file == self._module.path:
            self._by_number[piece.number] = piece
        key = str(piece.module_id)
        if not piece.is_refused and self.holds_imports_of(piece):
            self._pieces[key], self._order[key] = piece, len(self._order)
            if piece.has_initializer and piece.file != self._module.path:
                self._initializers.append(key)
            for exported in self._refs[key].imports if piece.keyword == "export" else ():
                self._exports.setdefault(exported, []).append(key)
        for name in piece.names:
            while name := name.rpartition(".")[0]:
                self._namespaces.setdefault(name, set()).add(key)

    def note(self, module: ModuleRef, frozen: Frozen | None = None) -> None:
        """A module that is not stored yet."""
        self._refs[module.key] = module
        if frozen:
            self._unstored[module.key] = frozen

    def holds(self, module_key: object) -> bool:
        return str(module_key) in self._pieces

    def holds_imports_of(self, piece: Piece) -> bool:
        ref = self._refs.get(str(piece.module_id))
        return ref is not None and all(map(self.holds, ref.imports))

    def imports_all(self, piece: Piece, others: Iterable[Piece]) -> bool:
        return self._closure([str(piece.module_id)]).issuperset(str(each.module_id) for each in others)

    def imports(self, keys: Sequence[str]) -> Imports:
        closure = sorted(self._closure(keys), key=lambda key: self._order.get(key, len(self._order)))
        return replace(self._stored, direct=keys, closure=[self._refs[key] for key in closure], fetch=self._fetch)

    def beside(self, theorem: Theorem, wants: Wants) -> Imports:
        """A theorem that is no piece, with what is wanted."""
        theirs, ours = dependencies.closure([theorem.module_id]), self.imports(list(self.needed(wants)))
        closure = list(dict.fromkeys([*theirs.closure, *ours.closure]))
        return replace(ours, direct=[*ours.direct, *theirs.direct], closure=closure)

    def _fetch(self, key: str) -> Frozen:
        return self._unstored.get(key) or self._stored.fetch(key)

    def first_that_passes(self, wants: Wants, attempt: Callable[[Choice], Result], *, is_proof: bool) -> Result:
        """Raises the last attempt's `Rejection`."""
        tried = []
        for number, keys in enumerate(self._ever_more(self.needed(wants), is_proof=is_proof)):
            if (keys, is_thorough := number > 0) not in tried:
                tried.append((keys, is_thorough))
                try:
                    return attempt(self._choice(keys, is_thorough=is_thorough))
                except Rejection as rejection:
                    last = rejection
                    if isinstance(last, Undecided) or last.code not in MAY_LACK_AN_IMPORT:
                        break
        raise last

    def widest(self, wants: Wants) -> Choice:
        *_, keys = self._ever_more(self.needed(wants), is_proof=True)
        return self._choice(keys, is_thorough=True)

    def needed(self, wants: Wants) -> set[str]:
        """The keys of the modules that hold what it wants."""
        pieces = self.wanted(wants)
        if refused := sorted({f"`{each.name}`" for each in pieces if not self.holds(each.module_id)}):
            raise Rejection(RESTS_ON_REFUSED, f"It rests on {', '.join(refused[:5])}, which the push has refused.")
        keys = {str(each.module_id) for each in pieces}
        return keys.union(*(self._exports.get(key, ()) for key in keys))

    def wanted(self, wants: Wants) -> list[Piece]:
        named = (self._by_name.get((self._paths.get(module, ""), name)) for module, name in wants.constants)
        return [each for each in (*named, *map(self._by_number.get, wants.parts)) if each]

    def _ever_more(self, needed: set[str], *, is_proof: bool) -> Iterator[set[str]]:
        yield needed
        visible = {key: each for key, each in self._pieces.items() if self._is_visible(each)}
        ambient = {key for key, each in visible.items() if each.is_ambient}
        below = self._closure(needed)
        if self._sealed(below):
            yield needed
        related = {key for key in ambient - below if self._is_about(key, below)}
        if not is_proof:
            yield needed | {key for key in related if not visible[key].theorems}
        yield needed | related
        yield needed | ambient
        if is_proof:
            yield needed | visible.keys()

    def _is_visible(self, piece: Piece) -> bool:
        """A twin comes with the piece that makes it, which declares it again if that is kept inside."""
        is_twin = any(self._by_name[piece.file, name] is not piece for name in piece.names)
        return not is_twin and (not piece.is_hidden or piece.file == self._module.path)

    def _is_about(self, key: str, modules: set[str]) -> bool:
        imports = set(self._refs[key].imports) - set(self._initializers)
        is_list = self._pieces[key].keyword == "attribute"
        return imports <= modules or (is_list and not imports.isdisjoint(modules))

    def _with_initializers(self, keys: set[str], *, is_thorough: bool) -> list[str]:
        """Each set of initializers takes a process of its own. So a piece gets none, all that are screened, or all."""
        needed = self._closure(keys).intersection(self._initializers)
        screened = [key for key in self._initializers if self._pieces[key].keyword.startswith("register_")]
        return self._initializers if is_thorough or needed.difference(screened) else screened if needed else []

    def _sealed(self, keys: Iterable[str]) -> list[str]:
        # A program's constants may have other names in its piece.
        pieces = (self._pieces[key] for key in keys if not self._pieces[key].is_unconfirmed)
        return sorted(name for each in pieces if each.file != self._module.path for name in each.sealed)

    def _closure(self, keys: Iterable[str]) -> set[str]:
        return reachable(keys, lambda key: self._refs[key].imports)

    def _choice(self, keys: set[str], *, is_thorough: bool) -> Choice:
        """`is_thorough` also repeats what few pieces need, and what would clutter the others."""
        first = self._with_initializers(keys, is_thorough=is_thorough)
        keys = keys.union(first)
        below = self._closure(imported for key in keys for imported in self._refs[key].imports)
        # A theorem is named even if another import brings it, so that a sketch shows its lemmas.
        direct = [key for key in keys if key not in below or self._refs[key].name.startswith(names.THEOREMS)]
        direct = list(dict.fromkeys([*first, *sorted(direct, key=self._order.__getitem__)]))
        pieces, closure = [self._pieces[key] for key in direct], below | keys
        # An unchanged piece may import more of the library than its file does by now.
        library = list(dict.fromkeys([*self._module.library, *(name for each in pieces for name in each.library)]))

        def provides(wants: Wants) -> bool:
            return all(str(each.module_id) in closure for each in self.wanted(wants))

        def lacks_namespace(name: str) -> bool:
            return name in self._own_namespaces and closure.isdisjoint(self._namespaces.get(name, ()))

        imports, sealed = [*library, *(each.key for each in pieces)], self._sealed(closure) if is_thorough else []
        setting = Setting(imports, provides, lacks_namespace, has_rules=is_thorough, sealed=sealed)
        return Choice(setting, self.imports(direct), pieces, library)
