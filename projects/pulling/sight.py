"""What a place in a project's file can use, with all that the pull has written so far."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from lean_worker.outlines import Command
from projects.pulling import writing
from projects.pulling.documents import Unfit
from projects.pulling.drafts import Unit
from projects.pulling.progress import Brought, Progress
from projects.pulling.sources import Sources, identity


class ComesLater(Exception):
    """The file must import a module that has not had its turn."""


@dataclass
class Uses:
    """What some commands need of the project."""

    modules: set[str] = field(default_factory=set)
    names: set[str] = field(default_factory=set)


@dataclass(frozen=True)
class Sight:
    sources: Sources
    progress: Progress
    module: str
    upstream: Collection[str]
    position: int
    namespace: str
    units: Sequence[Unit]
    """The file's, which grow."""

    def has(self, command: Command, uses: Uses, *, is_helper: bool = False) -> bool:
        """Whether the same declaration is there to be used. No file is imported for a mere helper."""
        written = [each.written for each in self.units]
        if not command.names:
            return any(command.text in text for each in written for text in (*each.before, *each.outside))
        name, same = command.names[0], identity(command)
        for spelling in [name, *writing.landing(command, self.namespace)[:is_helper]]:
            if any(spelling in each.declares and identity(each.declares[spelling]) == same for each in written):
                uses.names.add(spelling)
                return True
        homes: list[tuple[str, Command | None]] = [
            (each.module, each.command)
            for each in self.sources.declaring(name)
            if identity(each.command) == same and (each.module == self.module or not each.command.is_private)
        ]
        patched = self.progress.patched.items()
        homes += [(other, None) for other, each in patched if each.brought.get(name) == Brought(same, is_visible=True)]
        for module, declared in homes:
            is_above = module == self.module and declared and declared.start < self.position
            if not is_helper or is_above or module in self.upstream:
                self.use(module, name, declared, uses)
                return True
        return False

    def is_taken(self, name: str) -> bool:
        return (
            any(name in each.written.declares for each in self.units)
            or any(name in each.brought for each in self.progress.patched.values())
            or any(self.sources.declaring(name))
        )

    def use(self, module: str, name: str, declared: Command | None, uses: Uses) -> None:
        uses.names.add(name)
        if module == self.module:
            # A theorem's attribute names its twin, and makes it again here.
            if declared and (declared.start > self.position if declared.is_twin else declared.start >= self.position):
                raise Unfit(f"It uses `{name}`, which comes later in the file, at line {declared.line}: move that up.")
        elif module in self.progress.patched:
            uses.modules.add(module)
        elif self.sources.would_cycle(self.module, module):
            path = self.sources.modules[module].path
            raise Unfit(f"It uses `{name}` from {path}, which imports this file: move one of the two.")
        else:
            self.progress.after.setdefault(self.module, []).append(module)
            raise ComesLater
