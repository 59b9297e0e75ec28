"""A project's file with proofs written into it, and which of them is to blame for an error. It knows no database."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate

from lean_worker.diagnostics import Diagnostic
from lean_worker.outlines import Command
from projects.pulling.documents import Document
from projects.pulling.progress import Edit, Site
from projects.pulling.writing import Written
from prove2me.digests import digest_of


@dataclass(frozen=True, eq=False)
class Unit:
    """One proof, one lemma, or some definitions, written in one way."""

    site: Site
    host: int
    """The number of the command that holds the `sorry`."""
    origin: str
    """The key of the document that it comes from."""
    written: Written
    replacing: tuple[int, int] | None = None
    """The bytes for which its proof stands."""
    imports: dict[str, str] = field(default_factory=dict)
    """The lines for the header, by module."""
    needs: frozenset[str] = frozenset()
    is_foreign: bool = False
    is_visible: bool = True
    is_hole: bool = False
    states: Command | None = None
    """A lemma that must mean here what it means in its own module."""

    @cached_property
    def digest(self) -> str:
        written = self.written
        return digest_of(self.site.key, written.outside, written.before, written.prefixes, written.proof, self.imports)


Span = tuple[int, int, Unit]


class Draft:
    def __init__(self, file: Document, header_stop: int, units: Sequence[Unit]) -> None:
        """New imports go to `header_stop`."""
        self._file, self.units = file, units
        owned = [*self._imports(header_stop), *self._additions(header_stop)]
        owned += [(Edit(*each.replacing, self._indented_proof(each)), each) for each in units if each.replacing]
        owned.sort(key=lambda each: each[0].start)
        self.edits = [edit for edit, _ in owned]
        self.spans: list[Span] = []
        """Where each unit's text is in the new file."""
        parts, position, size = [], 0, 0
        for edit, unit in owned:
            parts += [file.source[position : edit.start], edit.text.encode()]
            start = size + len(parts[-2])
            position, size = edit.stop, start + len(parts[-1])
            self.spans.append((start, size, unit))
        self.source = b"".join([*parts, file.source[position:]])

    def _indent(self, host: int) -> str:
        start = self._file.commands[host].start
        line = self._file.slice(self._file.source.rfind(b"\n", 0, start) + 1, start)
        return line[: len(line) - len(line.lstrip(" "))]

    def _indented_proof(self, unit: Unit) -> str:
        """Lean wants tactics to the right of where their theorem starts."""
        indent, (first, line_end, rest) = self._indent(unit.host), unit.written.proof.partition("\n")
        is_clear = all(line.startswith(f"{indent} ") for line in rest.split("\n") if line.strip())
        return first + line_end + (rest if is_clear else textwrap.indent(rest, indent))

    def _imports(self, position: int) -> Iterator[tuple[Edit, Unit]]:
        lines = {line: unit for unit in reversed(self.units) for line in unit.imports.values()}
        is_first = not self._file.source[:position].endswith(b"\n") or position == self._file.commands[0].start
        for number, line in enumerate(sorted(lines), 1):
            yield Edit(position, position, line + "\n" * (1 + (is_first and number == len(lines)))), lines[line]

    def _additions(self, header_stop: int) -> Iterator[tuple[Edit, Unit]]:
        for host in dict.fromkeys(each.host for each in self.units):
            units, place = [each for each in self.units if each.host == host], self._file.place(host)
            above, line_start = (max(each, header_stop) for each in self._above(host))
            is_outside, indent = False, self._indent(host)
            for unit in units:
                for texts, wanted in ((unit.written.outside, True), (unit.written.before, False)):
                    if texts:
                        moving = () if wanted == is_outside else place.leaving if wanted else place.returning
                        is_outside = wanted
                        texts = texts if wanted else [textwrap.indent(each, indent) for each in texts]
                        yield Edit(above, above, _paragraphs(["\n".join(moving), *texts])), unit
            if is_outside:
                yield Edit(above, above, _paragraphs(["\n".join(place.returning)])), units[-1]
            for unit in units:
                yield from (
                    (Edit(line_start, line_start, f"{indent}{each} in\n"), unit) for each in unit.written.prefixes
                )

    def _above(self, host: int) -> tuple[int, int]:
        """Where the comments right above a command start, and where its own line does."""
        start = self._file.commands[host].start
        previous = max((each.stop for each in self._file.commands[:host] if each.stop <= start), default=0)
        line_start = self._file.source.rfind(b"\n", 0, start) + 1
        if self._file.source[line_start:start].strip():
            return start, start
        blank = self._file.source.rfind(b"\n\n", previous, line_start)
        is_remark = blank >= 0 and all(
            line.lstrip().startswith(b"--") and b"-/" not in line
            for line in self._file.source[blank + 2 : line_start].splitlines()
        )
        return blank + 2 if is_remark else line_start, line_start

    def at(self, error: Diagnostic) -> list[Unit]:
        lines = self.source.split(b"\n")
        line = min(max(error.line, 1), len(lines)) - 1
        position = [0, *accumulate(len(each) + 1 for each in lines)][line]
        position += len(lines[line].decode()[: error.column].encode())
        return [unit for start, stop, unit in self.spans if start <= position < stop] or self._hosted_at(position)

    def _hosted_at(self, position: int) -> list[Unit]:
        """Lean reports some faults of a proof at the theorem's name, or at the first word after the proof."""
        found = []
        for (_, stop, unit), edit in zip(self.spans, self.edits, strict=True):
            if (edit.start, edit.stop) == unit.replacing:
                host = self._file.commands[unit.host]
                start = stop - len(edit.text.encode()) - (edit.start - host.start)
                found += [unit] * (start <= position <= stop + host.stop - edit.stop)
        return found


def _paragraphs(texts: Sequence[str]) -> str:
    return "".join(f"{each}\n\n" for each in texts if each)
