"""Cuts a Lean file into several, by the outline that Lean gives of it. It reads no Lean itself.

Commands go by their number in the file. A *declaration* moves into one file, which the others import. *Context*, such
as `open` or `variable`, is repeated in each file that has a command in its scope. A reduction and a push both cut so,
and each decides for itself which declarations share a file.
"""

from collections.abc import Callable, Collection, Iterable, Sequence

from lean_worker.names import PLATFORM_ROOTS
from lean_worker.outlines import Command

BRACKETS = {"namespace", "section", "end"}
# These are repeated wherever they are in force, so what they name must be there too. Other context, such as a local
# attribute, is repeated only if what it names is there anyway.
SETTINGS = {"open", "variable", "universe", "include", "omit", "set_option", "suppress_compilation"}


def is_context(command: Command) -> bool:
    return not command.is_inert and (command.keyword in SETTINGS | {"seal", "unseal"} or command.is_local)


def header(imports: Iterable[str]) -> list[str]:
    """With the library first, the file can start in a spare."""
    ordered = sorted(dict.fromkeys(imports), key=lambda name: name.partition(".")[0] in PLATFORM_ROOTS)
    return ["\n".join(f"import {name}" for name in ordered)] if ordered else []


def namespaces(commands: Iterable[Command]) -> set[str]:
    """Those that exist because of these commands."""
    names = (name for command in commands for name in (*command.names, f"{command.namespace}.") if "." in name)
    split = {tuple(name.split(".")[:-1]) for name in names}
    return {".".join(parts[: length + 1]) for parts in split for length in range(len(parts))}


class Scopes:
    """Knows which context is in force at each command, and writes any choice of commands out as a file."""

    def __init__(self, commands: Sequence[Command], is_repeated: Callable[[Command], bool] = is_context) -> None:
        self._commands = commands
        self.context = {number for number, command in enumerate(commands) if is_repeated(command)}
        # For each command, the last context before it that is in force.
        self._context_before: list[int | None] = []
        scopes: list[int | None] = [None]
        for number, command in enumerate(commands):
            self._context_before.append(scopes[-1])
            if number in self.context:
                scopes[-1] = number
            scopes = scopes[: command.depth + 1] + scopes[-1:] * (command.depth + 1 - len(scopes))

    def in_force(self, number: int) -> list[int]:
        found = []
        while (before := self._context_before[number]) is not None:
            found.append(number := before)
        return found[::-1]

    def texts(self, chosen: Collection[int], missing: Callable[[str], bool]) -> list[str]:
        """In order, within their sections and namespaces. A `missing` namespace is declared before it is opened."""
        opened = dict.fromkeys(
            space
            for command in (self._commands[number] for number in sorted(chosen))
            for space in command.opens
            if missing(space) and not f"{command.namespace}.".startswith(f"{space}.")
        )
        declared = [f"namespace {space}\nend {space}" for space in opened]
        return [*declared, *(self._commands[number].text for number in self._bracketed(chosen))]

    def _bracketed(self, chosen: Collection[int]) -> list[int]:
        """An empty section or namespace is left out."""
        kept: list[int] = []
        for number, command in enumerate(self._commands[: max(chosen) + 1]):
            if command.keyword == "end" and kept[-1] not in chosen and self._opens_from(kept[-1], command.depth):
                kept.pop()
            elif number in chosen or command.keyword in BRACKETS:
                kept.append(number)
        return kept

    def _opens_from(self, number: int, depth: int) -> bool:
        return self._commands[number].depth > depth == (self._commands[number - 1].depth if number else 0)
