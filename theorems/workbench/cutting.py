"""Cuts a Lean file into several, by the outline that Lean gives of it. It reads no Lean itself.

Commands go by their number in the file. A *declaration* moves into one file, which the others import. *Context*, such
as `open` or `variable`, is repeated in each file that has a command in its scope.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import reduce
from operator import or_

from lean_worker.names import PLATFORM_ROOTS
from lean_worker.workbench import Outline

BRACKETS = {"namespace", "section", "end"}
# These are repeated wherever they are in force, so what they name must be there too.
SETTINGS = {"open", "variable", "universe", "include", "omit", "set_option", "suppress_compilation"}
# These, and local notation, are repeated only if what they name is there anyway.
EXTRAS = {"attribute", "export", "seal", "unseal"}


def _members(sets: Iterable[int]) -> set[int]:
    return {number for number, bit in enumerate(reversed(f"{reduce(or_, sets, 0):b}")) if bit == "1"}


class Cutter:
    def __init__(self, source: str, outline: Outline) -> None:
        self._source = source.encode()
        self._outline = outline
        self._commands = outline.commands
        # Sets of commands are bits, which keeps a long file cheap.
        self._in_force: list[int] = []
        self._needs: list[int] = []
        # For each open scope: its context, and what its settings need.
        scopes = [(0, 0)]
        for number, command in enumerate(self._commands):
            context, needed = scopes[-1]
            needs = reduce(or_, (self._needs[each] | self._bit(each) for each in command.needs), needed)
            self._in_force.append(context)
            self._needs.append(needs)
            if self._is_context(number):
                scopes[-1] = context | 1 << number, needs if command.keyword in SETTINGS else needed
            scopes = scopes[: command.depth + 1] + scopes[-1:] * (command.depth + 1 - len(scopes))

    def _is_context(self, number: int) -> bool:
        command = self._commands[number]
        return command.keyword in SETTINGS | EXTRAS or (command.is_local and command.keyword != "instance")

    def _bit(self, number: int) -> int:
        """Only a declaration has one."""
        return 0 if self._commands[number].keyword in BRACKETS or self._is_context(number) else 1 << number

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
        for command in (self._commands[number] for number in sorted(moved)):
            text += self._source[position : command.start].decode().lstrip("\r\n")
            position = command.stop
        return text + self._source[position:].decode().lstrip("\r\n")

    def _parts(self, numbers: Collection[int], imports: Sequence[str], provided: Collection[int]) -> Iterator[str]:
        absent = ~sum(1 << each for each in {*numbers, *provided})
        context = _members(self._in_force[number] for number in numbers)
        chosen = {*numbers, *(each for each in context if not self._needs[each] & absent)}
        used = {module for number in chosen for module in self._commands[number].modules}
        if names := dict.fromkeys([*self._imports(used), *imports]):
            # With the library first, the file can start in a spare.
            ordered = sorted(names, key=lambda name: name.partition(".")[0] in PLATFORM_ROOTS)
            yield "\n".join(f"import {name}" for name in ordered)
        yield from map(self._text, self._bracketed(chosen))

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

    def _bracketed(self, chosen: Collection[int]) -> list[int]:
        """In order, within their sections and namespaces. An empty one is left out, unless something opens it."""
        kept: list[int] = []
        needed = {*chosen, *(each for number in chosen for each in self._commands[number].needs)}
        for number, command in enumerate(self._commands[: max(chosen) + 1]):
            if command.keyword == "end" and kept[-1] not in needed and self._opens_from(kept[-1], command.depth):
                kept.pop()
            elif number in chosen or command.keyword in BRACKETS:
                kept.append(number)
        return kept

    def _opens_from(self, number: int, depth: int) -> bool:
        return self._commands[number].depth > depth == (self._commands[number - 1].depth if number else 0)

    def _text(self, number: int) -> str:
        """Without `private`, since other files must see it."""
        command = self._commands[number]
        starts = [command.start, *(each + len("private") for each in command.privates)]
        pieces = zip(starts, [*command.privates, command.stop], strict=True)
        return "".join(self._source[start:stop].decode().lstrip() for start, stop in pieces)
