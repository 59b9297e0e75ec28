"""Reads names and types from an export that the checker has accepted. docs/judge.md has the format."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count, islice

MAX_NAME = 300

_FIELD = re.compile(rb"([^ \n]+)[ \n]")
_ROWS_OF_TERMS = re.compile(rb"(?:[+miuvscalpej] [^\n]*+\n)*+")
# For each kind of term, how many of its last fields are terms.
_SUBTERMS = {b"v": 0, b"s": 0, b"c": 0, b"a": 2, b"l": 2, b"p": 2, b"e": 3, b"n": 0, b"t": 0, b"j": 1}


@dataclass(frozen=True)
class Summary:
    """Of some declarations together."""

    names: list[str]
    uses: set[str]
    """The constants in their types."""
    concludes: set[str]
    """The constants at the heads of their types, after the binders."""


def summarise(export: bytes, is_wanted: Callable[[str], bool]) -> Summary:
    names = [""]
    types: dict[str, int] = {}
    subterms: list[list[int]] = []
    constants: dict[int, str] = {}
    heads: list[str] = []
    for tag, fields, text in _rows(export):
        if tag in (b".", b"#"):
            names.append(_child(names[fields[0]], text))
        elif tag in _SUBTERMS:
            subterms.append(fields[len(fields) - _SUBTERMS[tag] :])
            if tag == b"c":
                constants[len(heads)] = names[fields[0]]
            inner = {b"a": 0, b"p": -1}.get(tag)
            heads.append(constants.get(len(heads), "") if inner is None else heads[subterms[-1][inner]])
        else:
            types |= {names[name]: term for name, term in _signatures(tag, fields) if is_wanted(names[name])}
    reached = set(types.values())
    # A term points only to earlier ones.
    for term in reversed(range(len(subterms))):
        if term in reached:
            reached.update(subterms[term])
    uses = {name for term, name in constants.items() if term in reached}
    return Summary(list(types), uses, {heads[term] for term in types.values()} - {""})


def universes(export: bytes, theorem: str, beside: str = "") -> str:
    """A name for each of the theorem's universes, as in `.{u_1, u_2}`. None of them occurs in the text `beside`.

    Lean cannot infer a universe that stands only under `max`, so whatever restates a theorem must name them.
    """
    names, needed = [""], 0
    for tag, fields, text in _rows(export, with_terms=False):
        if tag in (b".", b"#"):
            names.append(_child(names[fields[0]], text))
        elif tag == b"T" and names[fields[fields[0] + 1]] == theorem[:MAX_NAME]:
            needed = fields[0]
    taken = set(re.findall(r"u_\d+", beside))
    fresh = (name for number in count(1) if (name := f"u_{number}") not in taken)
    return f".{{{', '.join(islice(fresh, needed))}}}" if needed else ""


def _child(parent: str, part: str) -> str:
    return f"{parent}.{part}".removeprefix(".")[:MAX_NAME]


def _signatures(tag: bytes, fields: list[int]) -> Iterator[tuple[int, int]]:
    """The name and type of each safe constant that the row declares."""
    rest = iter(fields[fields[0] + 1 :])
    if tag in (b"A", b"T", b"O", b"D"):
        yield next(rest), next(rest)
    elif tag == b"I":
        _parameters, _nested, types = next(rest), next(rest), next(rest)
        for _ in range(types):
            yield next(rest), next(rest)
            yield from [(next(rest), next(rest)) for _ in range(next(rest))]


def _rows(export: bytes, *, with_terms: bool = True) -> Iterator[tuple[bytes, list[int], str]]:
    """Each row's tag, numbers and text. A text may hold line breaks."""
    position = export.find(b"\n") + 1
    while (found := _FIELD.match(export, position)) and (tag := found[1]) != b"$":
        position, text = found.end(), b""
        fields: list[int] = []
        before_text = {b".": 2, b"#": 2, b"n": 1, b"t": 1}.get(tag)
        while found[0].endswith(b" ") and len(fields) != before_text:
            found = _FIELD.match(export, position)
            assert found
            fields.append(int(found[1]))
            position = found.end()
        if before_text:
            text = export[position : position + fields[-1]]
            position += fields[-1] + 1
        yield tag, fields, text.decode(errors="replace")
        if not with_terms and (skipped := _ROWS_OF_TERMS.match(export, position)):
            position = skipped.end()
