"""The commands of a built file that become pieces, and the Lean text of each. It knows no database."""

import hashlib
import json
import re
import textwrap
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from lean_worker import names
from lean_worker.outlines import Command, Needs, ProjectOutline
from theorems.workbench import cutting

# They change Lean's messages, and never what a text means.
QUIET_OPTIONS = ("linter.", "pp.", "doc.", "trace.", "profiler", "warn", "experimental.module")


@dataclass(frozen=True)
class Wants:
    """What a command cannot do without."""

    context: set[int]
    parts: set[int]
    constants: set[tuple[str, str]]


@dataclass(frozen=True)
class Part:
    number: int
    command: Command
    is_hole: bool
    """Whether it is the lemma that a `sorry` inside a later command has become."""

    @property
    def declared(self) -> str | None:
        """The names that Lean makes up for `macro_rules` or `initialize` tell nobody anything."""
        return next((name for name in self.command.names if "___" not in name and "_@" not in name), None)

    @property
    def name(self) -> str:
        return self.declared or " ".join(self.command.text.split())[:80]

    @property
    def mentions(self) -> Wants:
        """What its meaning rests on."""
        needs = self.command.mentions or Needs([], [])
        return Wants(set(), set(needs.commands), set(needs.constants))

    @cached_property
    def meaning(self) -> str:
        return hashlib.sha256(f"{self.command.form} {self.command.witness}".encode()).hexdigest()

    def definition_name(self, *salt: object) -> str:
        """Names are shared by the whole environment, so it ends in a digest."""
        stem = re.sub("[^A-Za-z0-9]+", "_", self.declared or self.command.keyword).strip("_")[:150] or "definition"
        digest = hashlib.sha256(repr((self.declared or self.command.form, *salt)).encode())
        return f"{stem}_{digest.hexdigest()[:6]}"


@dataclass(frozen=True)
class Setting:
    """What the file of a piece imports."""

    imports: Sequence[str]
    provides: Callable[[Wants], bool]
    lacks_namespace: Callable[[str], bool]
    has_rules: bool
    """Whether it repeats each `local macro_rules` that is in force."""
    sealed: Sequence[str]
    """Definitions that a `module` in its place could not unfold. A piece is no `module`, so it has to be told."""


class CutFile:
    def __init__(self, outline: ProjectOutline, options: Mapping[str, str]) -> None:
        self.outline = outline
        self._commands = commands = outline.commands
        self._scopes = cutting.Scopes(commands)
        self.options = _option_commands(options, outline.known_options)
        lemmas = {name for hole in outline.holes for name in hole.lemmas}
        self.parts = [
            Part(number, each, is_hole=bool(each.theorem and each.theorem.name in lemmas))
            for number, each in enumerate(commands)
            if not (each.is_inert or each.keyword in cutting.BRACKETS or number in self._scopes.context)
        ]

    def why_sorry_stays(self, part: Part) -> str:
        holes = (each for each in self.outline.holes if part.command.start <= each.start < part.command.stop)
        return next((f"Line {each.line}: {each.reason}" for each in holes if each.reason), "")

    def wants(self, part: Part, *, statement_only: bool = False) -> Wants:
        own = part.command.theorem.needs if statement_only and part.command.theorem else part.command.needs
        settings = [n for n in self._scopes.in_force(part.number) if self._commands[n].keyword in cutting.SETTINGS]
        return self._wants([own, Needs(settings, [])])

    def _wants(self, pending: list[Needs]) -> Wants:
        wants = Wants(set(), set(), set())
        while pending:
            needs = pending.pop()
            wants.constants.update(needs.constants)
            wants.parts.update(set(needs.commands) - self._scopes.context)
            for number in self._scopes.context.intersection(needs.commands) - wants.context:
                wants.context.add(number)
                pending.append(self._commands[number].needs)
        return wants

    def statement(self, part: Part, setting: Setting) -> tuple[str, str]:
        """A preamble and a formal statement."""
        assert part.command.theorem
        *body, _ = self._body(part, self.wants(part, statement_only=True), replace(setting, has_rules=False))
        return "\n\n".join(cutting.header(setting.imports) + body), part.command.theorem.statement

    def definition(self, part: Part, setting: Setting) -> str:
        return "\n\n".join(cutting.header(setting.imports) + self._body(part, self.wants(part), setting)) + "\n"

    def solution(self, part: Part, setting: Setting, *, is_linted: bool = True) -> str:
        """The theorem keeps its name, which a recursive proof uses and which opens its namespace."""
        theorem = part.command.theorem
        assert theorem
        body = self._body(part, self.wants(part), setting)
        if theorem.name != "solution":
            itself = f"@{theorem.name}{theorem.universes}"
            # The section keeps the file's variables and universes away from `solution`.
            body = ["section", *body, "\n".join([*theorem.ends, "end"])] if body[1:] else body
            body.append(f"theorem solution{theorem.universes} : type_of% {itself} := {itself}")
        quiet = [] if is_linted else ["set_option linter.all false"]
        return "\n\n".join(cutting.header(setting.imports) + quiet + body) + "\n"

    def _body(self, part: Part, wants: Wants, setting: Setting) -> list[str]:
        chosen = {part.number, *wants.context}
        for number in self._scopes.in_force(part.number):
            command = self._commands[number]
            if number not in chosen and command.is_ambient:
                more = self._wants([command.needs])
                is_wanted = setting.has_rules or more.context or not command.names
                if is_wanted and more.context <= chosen and setting.provides(more):
                    chosen.add(number)
        seals = [textwrap.fill(f"seal {' '.join(setting.sealed)}", 100, subsequent_indent="  ", break_long_words=False)]
        return (
            self.options
            + seals * bool(setting.sealed and self.outline.is_module)
            + self._scopes.texts(chosen, setting.lacks_namespace)
        )


def _option_commands(options: Mapping[str, str], known: Collection[str]) -> list[str]:
    """Lake turns `autoImplicit` on by default, and the judge turns it off. `set_option` knows no `weak.`."""
    wanted = {"autoImplicit": "true"}
    for name, value in options.items():
        if not name.startswith("weak.") or (name := name.removeprefix("weak.")) in known:
            wanted[name] = value
    unneeded: Collection[str] = ("autoImplicit", "relaxedAutoImplicit") if wanted["autoImplicit"] == "false" else ()
    lines = [
        f"set_option {names.printed(names.parts_of(name))} {_literal(value)}"
        for name, value in wanted.items()
        if name not in unneeded and not name.startswith(QUIET_OPTIONS)
    ]
    return ["\n".join(lines)] if lines else []


def _literal(value: str) -> str:
    return value if value in ("true", "false") or value.isdecimal() else json.dumps(value, ensure_ascii=False)
