"""Reads names and types from an export that the checker has accepted, for search. docs/judge.md has the format."""

import re
from collections.abc import Iterator

from lean_worker.declarations import Declared

_FIELD = re.compile(rb"([^ \n]+)[ \n]")
# For each kind of term, how many of its last fields are terms.
_SUBTERMS = {b"v": 0, b"s": 0, b"c": 0, b"a": 2, b"l": 2, b"p": 2, b"e": 3, b"n": 0, b"t": 0, b"j": 1}


def declared(export: bytes) -> Iterator[Declared]:
    names = [""]
    subterms: list[list[int]] = []
    constants: dict[int, str] = {}
    heads: list[str] = []

    def signature(name: int, term: int) -> Declared:
        seen, pending = {term}, [term]
        while pending:
            new = set(subterms[pending.pop()]) - seen
            seen |= new
            pending += new
        return Declared(names[name], sorted({constants[each] for each in seen if each in constants}), heads[term])

    for tag, fields, text in _rows(export):
        if tag in (b".", b"#"):
            names.append(f"{names[fields[0]]}.{text}".removeprefix("."))
        elif tag in _SUBTERMS:
            subterms.append(fields[len(fields) - _SUBTERMS[tag] :])
            if tag == b"c":
                constants[len(heads)] = names[fields[0]]
            inner = {b"a": 0, b"p": -1}.get(tag)
            heads.append(constants.get(len(heads), "") if inner is None else heads[subterms[-1][inner]])
        elif tag in (b"A", b"T", b"O", b"D"):
            yield signature(*fields[fields[0] + 1 :][:2])
        elif tag == b"I":
            rest = iter(fields[fields[0] + 3 :])
            for _ in range(next(rest)):
                yield signature(next(rest), next(rest))
                yield from [signature(next(rest), next(rest)) for _ in range(next(rest))]


def _rows(export: bytes) -> Iterator[tuple[bytes, list[int], str]]:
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
