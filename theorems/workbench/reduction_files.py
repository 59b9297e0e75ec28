"""The files of a reduction: one for all its definitions, one for each lemma, and what remains as the sketch."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import reduce
from operator import or_

from lean_worker.outlines import Outline
from theorems.workbench import cutting


def _members(sets: Iterable[int]) -> set[int]:
    return {number for number, bit in enumerate(reversed(f"{reduce(or_, sets, 0):b}")) if bit == "1"}


class Files:
    def __init__(self, source: str, outline: Outline) -> None:
        # Lean counts positions after it has turned CRLF into LF.
        self._source = source.replace("\r\n", "\n").encode()
        self._outline = outline
        self._commands = outline.commands
        self._namespaces = cutting.namespaces(self._commands)
        # No file could import an attribute alone, since all definitions share one.
        self._scopes = cutting.Scopes(
            self._commands, lambda each: cutting.is_context(each) or each.keyword in ("attribute", "export")
        )
        # Sets of commands are bits, which keeps a long file cheap.
        self._needs: list[int] = []
        settings = [0]  # what those of each open scope need
        for command in self._commands:
            needs = reduce(or_, (self._needs[each] | self._bit(each) for each in command.needs.commands), settings[-1])
            self._needs.append(needs)
            if command.keyword in cutting.SETTINGS:
                settings[-1] = needs
            settings = settings[: command.depth + 1] + settings[-1:] * (command.depth + 1 - len(settings))

    def _bit(self, number: int) -> int:
        """Only a declaration has one."""
        return 0 if number in self._scopes.context else 1 << number

    def needs(self, numbers: Iterable[int]) -> set[int]:
        """The declarations that these commands need, directly or not."""
        return _members(self._needs[number] for number in numbers)

    def module(self, numbers: Collection[int], imports: Sequence[str] = (), provided: Collection[int] = ()) -> str:
        """A file with these declarations. `imports` are added to the file's own, and hold the `provided` ones."""
        return "\n\n".join(self._parts(numbers, imports, provided)) + "\n"

    def statement(self, number: int, imports: Sequence[str] = (), provided: Collection[int] = ()) -> tuple[str, str]:
        """The same for one theorem, as a preamble and a formal statement."""
        *preamble, statement = self._parts([number], imports, provided)
        return "\n\n".join(preamble), statement

    def remainder(self, moved: Collection[int], imports: Sequence[str]) -> str:
        """The file itself, which imports the `moved` declarations and no longer has them."""
        position = self._outline.header_stop
        header = self._source[:position].decode().rstrip()
        text = "\n".join(filter(None, [header, *(f"import {name}" for name in imports)])) + "\n\n"
        for number, command in enumerate(self._commands):
            if number in moved:
                text += self._source[position : command.start].decode().lstrip("\n")
                position = command.stop
            elif command.start == command.stop and command.needs.commands[0] in moved:  # its `local` attribute
                text += f"{command.text}\n\n"
        return text + self._source[position:].decode().lstrip("\n")

    def _parts(self, numbers: Collection[int], imports: Sequence[str], provided: Collection[int]) -> list[str]:
        absent = ~sum(1 << each for each in {*numbers, *provided})
        context = {each for number in numbers for each in self._scopes.in_force(number)}
        chosen = {*numbers, *(each for each in context if not self._needs[each] & absent)}
        used = {module for number in chosen for module, _ in self._commands[number].needs.constants}
        missing = self._namespaces - cutting.namespaces(self._commands[number] for number in provided)
        return cutting.header([*self._imports(used), *imports]) + self._scopes.texts(chosen, missing.__contains__)

    def _imports(self, used: Collection[str]) -> Iterator[str]:
        """A statement may not import an open theorem. So one that is not `used` gives way to its own imports."""
        pending, seen = list(reversed(self._outline.imports)), set()
        while pending:
            name = pending.pop()
            if name in seen:
                continue
            seen.add(name)
            if name in used or name not in self._outline.imported_by:
                yield name
            else:
                pending += reversed(self._outline.imported_by[name])
