"""Turns the commands of a `lakefile.lean` into what a `lakefile.toml` would say."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from lean_worker import names
from lean_worker.errors import Rejection
from lean_worker.lakefiles import INVALID_LAKEFILE, NOT_RUN, Node
from projects.lakefiles.terms import Terms, Unreadable

# No other field changes which modules there are, or what they mean.
FIELDS = {"srcDir", "roots", "root", "globs", "leanOptions", "moreLeanArgs", "testDriver", "testRunner", "lintDriver"}
TARGETS = {"leanLibCommand": "lean_lib", "leanExeCommand": "lean_exe"}
DRIVERS = {"test_driver": "testDriver", "test_runner": "testDriver", "lint_driver": "lintDriver"}


def as_table(commands: list[Node]) -> dict[str, Any]:
    terms = Terms()
    table: dict[str, Any] = {"lean_lib": [], "lean_exe": [], "require": [], "defaultTargets": []}
    try:
        for command in _chosen(commands, terms):
            _add(command, table, terms)
    except Unreadable as unreadable:
        message = f"lakefile.lean, line {unreadable.line}: cannot work out this value. {NOT_RUN}"
        raise Rejection(INVALID_LAKEFILE, message) from None
    return table


def _chosen(commands: list[Node], terms: Terms) -> Iterator[Node]:
    """Takes the branch of each `meta if` that a plain `lake build` on Linux would."""
    for command in commands:
        if command.kind != "metaIf":
            yield command
            continue
        condition, *branches = command.nodes
        try:
            taken = branches[:1] if terms.value(condition) else branches[1:]
        except Unreadable:
            if command.find("leanLibCommand") or command.find("packageCommand"):
                raise
            continue
        for branch in taken:
            yield from _chosen(branch.nodes, terms)


def _add(command: Node, table: dict[str, Any], terms: Terms) -> None:
    if command.find("missing"):
        return
    if command.kind == "declaration":
        match command.nodes[-1].nodes:
            case [Node("declId") as declared, signature, Node("declValSimple") as value, *_] if _is_constant(signature):
                terms.define(declared.nodes[0].parts[-1], value.nodes[0])
    elif command.kind == "requireDecl":
        table["require"].append(_requirement(command, terms))
    elif command.kind == "packageCommand":
        table |= _fields(command, terms)
    elif command.kind in TARGETS:
        name = _name(command)
        table[TARGETS[command.kind]].append({"name": name} | _fields(command, terms))
        attributes = [ident.parts[-1] for each in command.find("attrInstance") for ident in each.find("ident")]
        table |= {DRIVERS[each]: name for each in attributes if each in DRIVERS}
        table["defaultTargets"] += [name] * ("default_target" in attributes)


def _is_constant(signature: Node) -> bool:
    return all(node.kind == "typeSpec" for node in signature.nodes)


def _name(command: Node) -> str:
    return names.printed(part for found in command.find("identOrStr")[:1] for part in found.nodes[0].parts)


def _fields(command: Node, terms: Terms) -> dict[str, Any]:
    given = {field.nodes[0].parts[-1]: field.nodes[1] for field in command.find("declField")}
    return {name: _plain(terms.value(term), term) for name, term in given.items() if name in FIELDS}


def _plain(value: Any, term: Node, depth: int = 0) -> Any:
    match value, depth:
        case tuple(), _:
            return names.printed(value)
        case str() | int(), _:
            return value
        case list(), 0:
            return [_plain(item, term, 1) for item in value]
        case dict(), 1:
            return {key: _plain(item, term, 2) for key, item in value.items()}
    raise Unreadable(term.line)


def _requirement(command: Node, terms: Terms) -> dict[str, str]:
    pins = [each.nodes[0] for each in command.find("verSpec") if each.parts[0] == "git"]
    pins += [each.nodes[1] for each in command.find("fromGit") if "@" in each.parts]
    requirement = {"name": _name(command)}
    if pins:
        with suppress(Unreadable):
            requirement["rev"] = _plain(terms.value(pins[-1]), pins[-1], 2)
    return requirement
