"""A Lean file with its outline, and what is in force at a place in it. It knows no database."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from lean_worker.outlines import Command
from prove2me.reachability import reachable
from theorems.workbench import cutting

Texts = dict[int, str]
"""Some declarations of a document, each as it is to be written, by their numbers and in order."""


class Unfit(Exception):
    """Why a proof cannot go into the project."""


def with_lf(text: str) -> str:
    """Lean drops one CR before an LF. If a text still had one, our positions in it would not be Lean's."""
    return "\n".join(line.rstrip("\r") for line in text.split("\n"))


def namespace_of(command: Command) -> str:
    return "" if command.namespace == "[anonymous]" else command.namespace


def within(namespace: str, name: str) -> str:
    return f"{namespace}.{name}" if namespace else name


@dataclass(frozen=True)
class Place:
    namespace: str
    context: Sequence[str]
    """The commands that are in force."""
    outermost: Sequence[str]
    """Those of them that no `end` takes back."""
    leaving: Sequence[str] = ()
    """The commands that end all its scopes."""
    returning: Sequence[str] = ()

    @property
    def root(self) -> "Place":
        return Place("", self.outermost, self.outermost)

    def relative(self, name: str) -> str:
        return name.removeprefix(f"{self.namespace}.")

    def lacking(self, command: Command) -> str:
        """What it takes to put a command of another file's context in force here. Empty if it is."""
        if command.keyword == "universe":
            known = {word for each in self.context if each.startswith("universe") for word in each.split()[1:]}
            words = [word for word in command.text.split() if word not in known]
            return " ".join(words) if words[1:] else ""
        if command.keyword == "seal":  # a starter's, for what the project's `module` files hide anyway
            return ""
        is_inside = command.opens and all(f"{self.namespace}.".startswith(f"{each}.") for each in command.opens)
        is_plain = command.text.split() == ["open", *command.opens]
        return "" if command.text in self.context or (is_inside and is_plain) else command.text


@dataclass(frozen=True)
class Document:
    key: str
    source: bytes
    """As Lean reads it."""
    commands: Sequence[Command]
    library: Sequence[str] = ()
    is_foreign: bool = False
    """Whether somebody outside the project's audience may have written it."""

    @cached_property
    def scopes(self) -> cutting.Scopes:
        return cutting.Scopes(self.commands)

    def slice(self, start: int, stop: int) -> str:
        return self.source[start:stop].decode()

    def texts(self, numbers: Iterable[int]) -> Texts:
        return {number: self.commands[number].text for number in numbers}

    def number_of(self, name: str) -> int | None:
        return next((number for number, each in enumerate(self.commands) if name in each.names), None)

    def theorem(self, name: str) -> int | None:
        number = self.number_of(name)
        return number if number is not None and self.commands[number].theorem else None

    def declarations(self, last: int) -> list[int]:
        """Up to that command, and with it."""
        return [
            number
            for number, each in enumerate(self.commands[: last + 1])
            if not (each.is_inert or each.keyword in cutting.BRACKETS or number in self.scopes.context)
        ]

    def needed(self, number: int, last: int | None = None) -> list[int]:
        """It and the declarations that it needs, with the instances and attributes for those, up to `last`."""
        declarations = self.declarations(number if last is None else last)
        chosen = reachable([number], lambda n: [*self.commands[n].needs.commands, *self.scopes.in_force(n)])
        for each in declarations:
            if self.commands[each].is_ambient and chosen.issuperset(self.commands[each].needs.commands):
                chosen.add(each)
        return [each for each in declarations if each in chosen]

    def with_context(self, numbers: Collection[int]) -> list[int]:
        return sorted({*numbers, *(each for number in numbers for each in self.scopes.in_force(number))})

    def constants(self, numbers: Collection[int]) -> Iterable[tuple[str, str]]:
        """The imported ones that these commands need, each with its platform module."""
        return dict.fromkeys(each for n in self.with_context(numbers) for each in self.commands[n].needs.constants)

    def place(self, number: int, given: Sequence[str] = ()) -> Place:
        """`given` is in force from the start."""
        standing = self._standing(number)
        context = [each for each in standing if each.keyword not in cutting.BRACKETS]
        return Place(
            namespace_of(self.commands[number]),
            [*given, *(each.text for each in context)],
            [*given, *(each.text for each in context if not each.depth)],
            self.ends(number),
            # The source keeps a section's `public`. An attribute that a declaration has left has none of its own.
            [
                self.slice(each.start, each.stop) if each.keyword == "section" else each.text
                for each in standing
                if each.depth
            ],
        )

    def ends(self, number: int) -> list[str]:
        brackets = [each for each in self._standing(number) if each.keyword in cutting.BRACKETS]
        return [f"end{each.text.partition(each.keyword)[2]}" for each in reversed(brackets)]

    def _standing(self, number: int) -> list[Command]:
        """The open scopes around a command, and the context in force, in order."""
        standing: list[Command] = []
        for earlier, each in enumerate(self.commands[:number]):
            if each.keyword == "end":
                standing = [kept for kept in standing if kept.depth <= each.depth]
            elif each.keyword in cutting.BRACKETS or earlier in self.scopes.context:
                standing.append(each)
        return standing

    def scoped(self, chosen: Texts, root: Place) -> tuple[list[str], bool]:
        """These declarations within their own scopes, and whether any context would outlast those."""
        needed = (n for n in self.with_context(chosen) if n not in chosen)
        context = {n: text for n in needed if (text := root.lacking(self.commands[n]))}
        texts = context | chosen
        scopes = cutting.Scopes([replace(each, text=texts.get(n, each.text)) for n, each in enumerate(self.commands)])
        leaks = any(not self.commands[n].depth for n in context)
        return [*scopes.texts(texts, lambda _: False), *self.ends(max(chosen))], leaks
