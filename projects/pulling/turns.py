"""One turn of a pull. It walks through the modules, each after its imports, and compiles at most one.

A text that fails is noted, and the next turn tries the next way to write it. All files that have compiled are found
again among the builds, so starting the walk again costs little.
"""

from collections import defaultdict
from collections.abc import Sequence

from lean_worker import outlines
from lean_worker.errors import Rejection
from lean_worker.judge import Judge
from lean_worker.outlines import ProjectOutline
from projects.models import Build, Pull, PushedModule, SourceFile
from projects.pulling import blaming
from projects.pulling.composing import Composer
from projects.pulling.documents import Document
from projects.pulling.drafts import Draft
from projects.pulling.progress import Brought, Original, Patched, Progress, Site
from projects.pulling.proofs import Proofs, TurnIsOver, settled_pieces
from projects.pulling.sight import ComesLater
from projects.pulling.sources import Sources, identity
from projects.pushing import building, opening
from projects.pushing.building import digest_with
from projects.pushing.parts import CutFile
from theorems.models import Theorem


class Turn:
    def __init__(self, pull: Pull, progress: Progress, judge: Judge) -> None:
        self._pull, self._progress, self._judge = pull, progress, judge
        self.sources, self.proofs = Sources(pull.push, progress), Proofs(pull, judge)
        self._interfaces = dict(pull.project.builds.values_list("key", "interface"))
        self._settled: dict[str, dict[str, Theorem]] = defaultdict(dict)
        for piece in settled_pieces(pull.project).select_related("theorem"):
            assert piece.theorem
            self._settled[piece.file][piece.name] = piece.theorem
        self._has_compiled = False
        self.build: Build | None = None
        """Unsaved."""

    def take(self) -> bool:
        """Tells whether the pull is through. Raises a `Rejection` if the project fails without any proof's doing."""
        try:
            self._find_originals()
            while self._walk():
                pass
        except TurnIsOver:
            return False
        except building.Unbuilt:  # a push has ended and cleared them away, or a restore has left them out
            self._progress.originals.clear()
            self._progress.patched.clear()
            return False
        return True

    def _find_originals(self) -> None:
        """The server's Lean may have changed since the push, so the keys are worked out again."""
        originals, modules = self._progress.originals, list(self.sources.modules.values())
        for module in (each for each in modules if each.name not in originals):
            digest = opening.digest_of(module, self._judge)
            key = digest_with(digest, (originals[each].interface for each in module.imports))
            if key not in self._interfaces:
                upstream = {each.name: originals[each.name].key for each in building.upstream_of(module, modules)}
                self._compile(self.sources.variant(module.name, key), upstream)
                raise TurnIsOver
            originals[module.name] = Original(digest, key, self._interfaces[key])

    def _walk(self) -> bool:
        """Tells whether there is more to do."""
        progress, patched = self._progress, self._progress.patched
        left = [name for name in self.sources.modules if name not in patched]
        for name in left:
            if all(each in patched for each in self.sources.waits_for(name)):
                try:
                    self._patch(name)
                except ComesLater:
                    continue
        if left or not progress.held:
            return bool(left)
        progress.cleared.update(digest for each in patched.values() for one in each.texts.values() for digest in one)
        progress.held.clear()
        patched.clear()
        return True

    def _patch(self, name: str) -> None:
        progress, original = self._progress, self._progress.originals[name]
        module, digest = self.sources.variant(name, ""), original.digest
        draft, sites = self._draft(module)
        if draft.units:
            added = {each for unit in draft.units for each in unit.imports if each in self.sources.modules}
            # In the order of the header, as the next push will have them.
            module.imports = [*module.imports, *sorted(added - set(module.imports))]
            module.source = SourceFile(path=module.path, content=draft.source)
            digest = opening.digest_of(module, self._judge)
        key = module.build_key = digest_with(digest, (progress.patched[each].interface for each in module.imports))
        texts = defaultdict(list)
        for unit in draft.units:
            texts[unit.site.key].append(unit.digest)
        if key != original.key and (faults := self._faults(module, draft)):
            self._blame(module, faults, texts)
            raise TurnIsOver
        brought = {
            declared: Brought(identity(command), unit.is_visible)
            for unit in draft.units
            for declared, command in unit.written.declares.items()
        }
        interface = self._interfaces.get(key, original.interface)
        progress.patched[name] = Patched(key, interface, module.imports, draft.edits, sites, dict(texts), brought)

    def _draft(self, module: PushedModule) -> tuple[Draft, list[Site]]:
        if module.path not in self._settled:
            return Draft(Document(module.name, b"", []), 0, []), []
        self._require_time()
        composer = Composer(module.name, self.sources, self.proofs, self._progress, self._judge)
        return composer.draft(self._settled[module.path]), composer.sites

    def _faults(self, module: PushedModule, draft: Draft) -> blaming.Faults:
        progress, key = self._progress, module.build_key
        screened = [(start, stop) for start, stop, unit in draft.spans if unit.is_foreign]
        if key in self._interfaces and (key in progress.screened or not screened):
            after = building.cut_file(module)
        else:
            upstream = {each: progress.patched[each].key for each in self.sources.upstream(module.imports)}
            try:
                built = self._compile(module, upstream, screened)
            except Rejection as rejection:
                return blaming.of_errors(draft, rejection, progress)
            progress.screened.add(key)
            after = CutFile(outlines.read(ProjectOutline, bytes(built.outline)), module.options)
        return blaming.of_meaning(draft, self.sources.cut(module.name), after)

    def _compile(
        self, module: PushedModule, upstream: dict[str, str], screened: Sequence[tuple[int, int]] = ()
    ) -> Build:
        self._require_time()
        self._has_compiled = True
        imported = [self.sources.variant(*each) for each in upstream.items()]
        self.build = building.build(self._judge, module, imported, screened)
        self._interfaces[self.build.key] = self.build.interface
        return self.build

    def _require_time(self) -> None:
        if self._has_compiled:
            raise TurnIsOver
        self.proofs.require_time()

    def _blame(self, module: PushedModule, faults: blaming.Faults, own: dict[str, list[str]]) -> None:
        progress = self._progress
        if blaming.blame_units(faults, progress):
            return
        upstream = [progress.patched[each] for each in sorted(self.sources.upstream(module.imports))]
        texts = {key: digests for each in upstream for key, digests in each.texts.items()} | own
        if not texts:
            raise Rejection("compile_error", f"{module.path} no longer compiles. {faults[0][1]}")
        blaming.blame_by_halves(texts, f"It breaks other code, in {module.path}. {faults[0][1]}", progress)
        progress.patched.clear()
