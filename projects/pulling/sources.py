"""The files of the last push, as a pull sees them: where each declaration is, and what imports what."""

import copy
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property

from lean_worker.outlines import Command
from projects.models import Push, PushedModule
from projects.pulling.progress import Progress
from projects.pushing import building
from projects.pushing.parts import CutFile
from prove2me.digests import digest_of
from prove2me.reachability import reachable


def identity(command: Command) -> str:
    """Two commands that declare one name are the same to their users if this is."""
    return digest_of(command.witness if "_witness" in command.witness else command.text)


@dataclass(frozen=True)
class Home:
    module: str
    command: Command


class Sources:
    def __init__(self, push: Push, progress: Progress) -> None:
        self._project, self._progress = push.project, progress
        self.modules = {each.name: each for each in push.modules.all()}
        for module in self.modules.values():
            module.push = push
        self._by_path = {each.path: each.name for each in self.modules.values()}
        self.cut = cache(self._cut)

    def _cut(self, name: str) -> CutFile:
        return building.cut_file(self.variant(name, self._progress.originals[name].key))

    def variant(self, name: str, build_key: str) -> PushedModule:
        """An unsaved copy."""
        module = copy.copy(self.modules[name])
        module.build_key = build_key
        return module

    def waits_for(self, name: str) -> list[str]:
        return [*self.modules[name].imports, *self._progress.after.get(name, ())]

    def would_cycle(self, importer: str, imported: str) -> bool:
        return importer in reachable([imported], self.waits_for)

    def upstream(self, imports: Iterable[str]) -> set[str]:
        """These patched modules, and all that they import by now."""
        return reachable(imports, lambda name: self._progress.patched[name].imports)

    @cached_property
    def _pieces(self) -> dict[str, tuple[str, str, list[str]]]:
        pieces = self._project.pieces.filter(is_removed=False, file__in=self._by_path)
        rows = pieces.values_list("key", "file", "name", "names")
        return {key: (self._by_path[path], name, names) for key, path, name, names in rows}

    @cached_property
    def _declaring(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for module, _, names in self._pieces.values():
            for name in names:
                found[name].append(module)
        return found

    def has_piece(self, platform_module: str) -> bool:
        return platform_module in self._pieces

    def home_of(self, platform_module: str) -> Home | None:
        """The lemma of a hole has none."""
        module, name, _ = self._pieces.get(platform_module, ("", "", []))
        parts = self.cut(module).parts if module else []
        return next((Home(module, each.command) for each in parts if each.name == name and not each.is_hole), None)

    def declaring(self, name: str) -> Iterator[Home]:
        for module in self._declaring.get(name, ()):
            parts = self.cut(module).parts
            yield from (Home(module, each.command) for each in parts if name in each.command.names and not each.is_hole)
