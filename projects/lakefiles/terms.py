"""Works out the plain terms of a `lakefile.lean`: literals, arrays, `++`, `map`, `if` and earlier definitions.

A name is a tuple of its parts, a structure is a dict, a glob is its text, and `some x` is `x`.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from lean_worker import names
from lean_worker.lakefiles import Node

# A few lines of `++` could otherwise fill any memory.
MAX_STEPS = 200_000

Scope = Mapping[str, Any]


@dataclass
class Unreadable(Exception):
    """Only running the lakefile would tell this term's value."""

    line: int


def _glob(suffix: str) -> Callable[[tuple[str, ...]], str]:
    return lambda name: names.printed(name) + suffix


def _option(name: tuple[str, ...], value: Any) -> dict[str, Any]:
    return {"name": name, "value": value}


# By the last part of their names.
BUILT_IN: Scope = {
    "true": True,
    "false": False,
    "none": None,
    "isWindows": False,
    "isOSX": False,
    **dict.fromkeys(["some", "ofNat", "ofBool", "ofString"], lambda value: value),
    "mk": _option,
    "one": _glob(""),
    "submodules": _glob(".+"),
    "andSubmodules": _glob(".*"),
}
METHODS: Mapping[str, Callable[[Any], Any]] = {
    **dict.fromkeys(["name", "1"], lambda option: option["name"]),
    **dict.fromkeys(["value", "2"], lambda option: option["value"]),
    **dict.fromkeys(["toArray", "toList"], list),
    "isSome": lambda value: value is not None,
    "isNone": lambda value: value is None,
    "getD": lambda value: lambda default: default if value is None else value,
    "map": lambda items: lambda function: [function(item) for item in items],
    "push": lambda items: lambda item: [*items, item],
    "append": lambda items: lambda more: items + more,
}


class Terms:
    def __init__(self) -> None:
        self._defined: dict[str, Any] = {}
        self._steps = 0

    def define(self, name: str, term: Node) -> None:
        """One that is unreadable does no harm until something needs it."""
        try:
            self._defined[name] = self.value(term)
        except Unreadable as unreadable:
            self._defined[name] = unreadable

    def value(self, term: Node, bound: Scope | None = None) -> Any:
        try:
            value = self._value(term, bound or {})
        except (TypeError, LookupError):
            raise Unreadable(term.line) from None
        self._steps += 1 + (len(value) if isinstance(value, list | tuple | str) else 0)
        if self._steps > MAX_STEPS:
            raise Unreadable(term.line)
        return value

    def _value(self, term: Node, bound: Scope) -> Any:  # noqa: C901 (one case for each kind of term)
        def of(inner: Node) -> Any:
            return self.value(inner, bound)

        match term.kind, term.nodes:
            case "str" | "num", _:
                return term.parts[0]
            case "name", _:
                return tuple(term.parts)
            case "ident", _:
                return self._named(term.parts, bound)
            case "dotIdent", [name]:
                return BUILT_IN[name.parts[-1]]
            case "getConfig", _:
                return None
            case ("quotedName", [inner]) | ("paren" | "typeAscription", [Node("hygienicLParen"), inner, *_]):
                return of(inner)
            case "term#[_,]" | "term[_]", items:
                return [of(item) for item in items]
            case "term__.*" | "term__.+", [name]:
                return _glob(term.parts[-1])(of(name))
            case "anonymousCtor", [name, value]:
                return _option(of(name), of(value))
            case "structInst", [*bases, Node("structInstFields") as fields, _]:
                given = {each.nodes[0].nodes[0].parts[0]: of(each.nodes[-1].nodes[-1]) for each in fields.nodes}
                return (of(bases[0]) if bases else {}) | given
            case "term_++_", [left, right]:
                return of(left) + of(right)
            case "term_/_", [left, right]:
                return of(left) + "/" + of(right)
            case "term_=_" | "term_==_" | "term_≠_" | "term_!=_", [left, right]:
                return _are_equal(of(left), of(right)) == (term.parts[1] in ("=", "=="))
            case "termIfThenElse" | "boolIfThenElse", [condition, yes, no]:
                return of(yes if of(condition) else no)
            case "fun", [Node("basicFun") as function] if len(function.nodes) == 2:
                variable = function.nodes[0].find("ident")[0].parts[0]
                return lambda argument: self.value(function.nodes[1], {**bound, variable: argument})
            case "app" | "term_<|_", [function, *arguments]:
                return of(function)(*map(of, arguments))
            case "proj" | "pipeProj", [subject, field, *arguments]:
                member = _member(of(subject), field.parts)
                return member(*map(of, arguments)) if arguments else member
        raise Unreadable(term.line)

    def _named(self, parts: list[str], bound: Scope) -> Any:
        for scope in (bound, self._defined):
            if parts[0] in scope:
                if isinstance(value := scope[parts[0]], Unreadable):
                    raise value
                return _member(value, parts[1:])
        return BUILT_IN[parts[-1]]


def _member(value: Any, fields: list[str]) -> Any:
    for field in fields:
        value = METHODS[field](value)
    return value


def _are_equal(left: Any, right: Any) -> bool:
    if isinstance(left, list | dict):
        raise TypeError
    return bool(left == right)
