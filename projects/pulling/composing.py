"""Chooses the text for each `sorry` of one file: the first that has not failed, with all that it needs."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from copy import deepcopy
from dataclasses import replace
from functools import partial

from lean_worker import diagnostics, workbench
from lean_worker.errors import Rejection
from lean_worker.judge import Judge
from lean_worker.outlines import Hole
from lean_worker.outlines import Theorem as Stated
from projects.pulling import writing
from projects.pulling.documents import Document, Place, Unfit, namespace_of, with_lf
from projects.pulling.drafts import Draft, Unit
from projects.pulling.headers import Header
from projects.pulling.progress import Progress, Site
from projects.pulling.proofs import Proofs
from projects.pulling.sight import Sight, Uses
from projects.pulling.sources import Sources
from projects.pulling.writing import Form, Reach, Written
from projects.pushing.stating import MAX_REASON
from theorems.models import Submission, Theorem

MAX_NESTING = 50


class Composer:
    def __init__(self, name: str, sources: Sources, proofs: Proofs, progress: Progress, judge: Judge) -> None:
        self._module, self._sources, self._proofs, self._progress = sources.modules[name], sources, proofs, progress
        self._cut, text = sources.cut(name), self._module.source.text
        self._file = Document(name, text.encode(), self._cut.outline.commands)
        self._header = Header(judge, self._module, self._file, sources.upstream(self._module.imports))
        self._units: list[Unit] = []
        self._unfinished: list[str] = []
        """The lemmas that are being brought, each for the one before it."""
        self._hopeless: dict[tuple[int, str], str] = {}
        self.sites: list[Site] = []

    def draft(self, settled: dict[str, Theorem]) -> Draft:
        """`settled` has the file's theorems that were proved or disproved here, by name."""
        for part in self._cut.parts:
            if not (part.is_hole or part.command.is_twin):
                self._fill_command(part.number, settled)
        return Draft(self._file, self._header.stop, self._units)

    def _fill_command(self, number: int, settled: dict[str, Theorem]) -> None:
        command = self._file.commands[number]
        holes = [each for each in self._cut.outline.holes if command.start <= each.start < command.stop]
        decided = [each for each in holes if not settled.keys().isdisjoint(each.lemmas)]
        ready = [each for each in decided if all(name in settled and _is_proved(settled[name]) for name in each.lemmas)]
        stated = command.theorem
        is_unfinished = stated and (command.has_sorry or holes) and stated.name in settled
        # If all its holes are proved, its author's proof stays.
        if stated and is_unfinished and not (holes and ready == holes):
            theorem = settled[stated.name]
            if self._fill(stated.name, command.line, number, [theorem], partial(self._prove, theorem, stated)):
                return
        for hole in decided:
            lemmas = [settled[name] for name in hole.lemmas if name in settled]
            if hole in ready or not all(map(_is_proved, lemmas)):
                self._fill(hole.lemmas[0], hole.line, number, lemmas, partial(self._plug, hole, lemmas))

    def _fill(self, name: str, line: int, host: int, theorems: Sequence[Theorem], write: Callable[[], None]) -> bool:
        self._site, self._host = Site(name, self._module.path, line), host
        self._place, count = self._file.place(host, self._options()), len(self._units)
        if self._site.key in self._progress.held:
            return True
        where = (self._module.name, self._header.upstream, self._file.commands[host].start, self._place.namespace)
        self._sight = Sight(self._sources, self._progress, *where, self._units)
        try:
            if not all(map(_is_proved, theorems)):
                raise Unfit("It was disproved here, so no proof can fill it: change the statement.")
            write()
        except Unfit as unfit:
            del self._units[count:]
            self._site = replace(self._site, reason=diagnostics.storable(str(unfit), MAX_REASON))
        self.sites.append(self._site)
        return not self._site.reason

    def _options(self) -> list[str]:
        return [line for lines in self._cut.options for line in lines.splitlines()]

    def _prove(self, theorem: Theorem, stated: Stated) -> None:
        replacing = (stated.proof_start, self._file.commands[self._host].stop)

        def units(solution: Document) -> Iterator[Unit]:
            for unit in self._proved(solution, stated, self._place, Uses()):
                yield replace(unit, written=writing.with_comments(unit.written, stated.comments), replacing=replacing)

        self._first_solution(theorem, units)

    def _plug(self, hole: Hole, lemmas: Sequence[Theorem]) -> None:
        uses = Uses()
        for lemma in lemmas:
            self._bring_lemma(lemma, uses)
        unit = self._unit(self._file, Written(proof=hole.use), uses, Reach.NOTHING)
        self._first([[replace(unit, replacing=(hole.start, hole.stop), is_hole=True)]])

    def _first(self, attempts: Iterable[Iterable[Unit]]) -> None:
        """Takes the first unit that has not failed. An attempt is lazy, and adds what its units need as it goes."""
        reason, count = "None of its proofs can be written there without a clash of names.", len(self._units)
        for attempt in attempts:
            try:
                with workbench.distrusting():
                    for unit in attempt:
                        if not (failure := self._progress.failed.get(unit.digest)):
                            self._units.append(unit)
                            return
                        reason = failure
            except Rejection as rejection:
                reason = f"Its source cannot be read: {rejection.detail}"
            except Unfit as unfit:
                reason = str(unfit)
            del self._units[count:]
        raise Unfit(reason)

    def _first_solution(self, theorem: Theorem, units: Callable[[Document], Iterator[Unit]]) -> None:
        def attempt(proof: Submission) -> Iterator[Unit]:
            yield from units(self._allowed(self._proofs.solution(theorem, proof)))

        self._first(map(attempt, self._proofs.solutions(theorem)))

    def _allowed(self, document: Document) -> Document:
        if refusal := self._progress.failed.get(document.key):
            raise Unfit(refusal)
        return document

    def _proved(self, solution: Document, stated: Stated, place: Place, given: Uses) -> Iterator[Unit]:
        for form, reach in writing.WAYS:
            if (main := writing.main_of(solution, stated.name, form)) is None:
                continue
            is_verbatim = form in (Form.SECTION, Form.WHOLE)
            numbers = solution.declarations(main) if is_verbatim else solution.needed(main)
            uses = self._bring_imported(solution, numbers, given)
            helpers = [n for n in numbers[:-1] if not self._sight.has(solution.commands[n], uses, is_helper=True)]
            written = writing.proof(solution, main, helpers, stated, place, form)
            if form is Form.WHOLE or not any(map(self._sight.is_taken, written.declares)):
                yield self._unit(solution, written, uses, reach)

    def _bring_imported(self, document: Document, numbers: Collection[int], given: Uses | None = None) -> Uses:
        uses = deepcopy(given or Uses())
        for platform_module, name in document.constants(numbers):
            uses.names.add(name)
            if home := self._sources.home_of(platform_module):
                self._sight.use(home.module, name, home.command, uses)
            elif (theorem := self._proofs.theorem(platform_module)).is_definition or theorem.name != name:
                module = self._allowed(self._proofs.module(theorem))
                if (number := module.number_of(name)) is not None:
                    last = len(module.commands) if theorem.is_definition else number
                    self._bring_definitions(module, module.needed(number, last), uses)
            else:
                self._bring_lemma(theorem, uses)
        return uses

    def _bring_definitions(self, module: Document, numbers: Sequence[int], uses: Uses) -> None:
        if not (numbers := [n for n in numbers if not self._sight.has(module.commands[n], uses)]):
            return
        own = self._bring_imported(module, numbers)
        ways = [writing.outside(module, module.texts(numbers), self._place)]
        if all(namespace_of(module.commands[n]) == self._place.namespace for n in numbers):
            ways.insert(0, writing.here(module, module.texts(numbers), self._place))
        units = (self._unit(module, each, own, reach) for each in ways for reach in Reach)
        self._first([self._for_all_files(units)])
        uses.names.update(self._units[-1].written.declares)

    def _bring_lemma(self, theorem: Theorem, uses: Uses) -> None:
        uses.names.add(theorem.name)
        problem = self._allowed(self._proofs.module(theorem))
        if (number := problem.theorem(theorem.name)) is None:
            raise Unfit(f"It uses `{theorem.name}`, which is not declared with the word `theorem`.")
        if self._sight.has(problem.commands[number], uses):
            return None
        if theorem.name in self._unfinished or len(self._unfinished) >= MAX_NESTING:
            raise Unfit(f"Its lemmas lead round in a circle, or over {MAX_NESTING} deep.")
        if (self._host, theorem.name) not in self._hopeless:
            self._unfinished.append(theorem.name)
            try:
                return self._write_lemma(theorem, problem, number)
            except Unfit as unfit:
                opening = "" if theorem.name == self._site.name else f"Its lemma `{theorem.name}` does not fit. "
                self._hopeless[self._host, theorem.name] = f"{opening}{unfit}"
            finally:
                self._unfinished.pop()
        raise Unfit(self._hopeless[self._host, theorem.name])

    def _write_lemma(self, theorem: Theorem, problem: Document, number: int) -> None:
        command, given = problem.commands[number], self._bring_imported(problem, [number])
        stated = command.theorem
        assert stated
        self._bring_definitions(problem, problem.needed(number)[:-1], given)
        is_step = self._sources.has_piece(theorem.module_name)
        docstring = "" if is_step else with_lf(theorem.description).strip()
        own = problem.place(number, self._place.outermost)

        def units(solution: Document) -> Iterator[Unit]:
            solution = replace(solution, library=[*problem.library, *solution.library])
            for is_here in (True, False) if own.namespace == self._place.namespace else (False,):
                for unit in self._proved(solution, stated, self._place if is_here else own, given):
                    written = writing.lemma(problem, number, unit.written, self._place, docstring, is_here=is_here)
                    yield replace(unit, written=written, states=command if is_here else None)

        self._first_solution(theorem, lambda each: self._for_all_files(units(each), is_step=is_step))

    def _for_all_files(self, units: Iterator[Unit], *, is_step: bool = False) -> Iterator[Unit]:
        """In a `module` file it is public if it can be. The lemma of a hole is as its section makes it."""
        for unit in units:
            if self._header.is_module and not is_step:
                yield replace(unit, written=writing.public(unit.written))
            yield replace(unit, is_visible=not self._header.is_module)

    def _unit(self, origin: Document, written: Written, uses: Uses, reach: Reach) -> Unit:
        imports = self._header.lines(origin.library, sorted(uses.modules), reach)
        needs = frozenset(uses.names)
        return Unit(self._site, self._host, origin.key, written, None, imports, needs, origin.is_foreign)


def _is_proved(theorem: Theorem) -> bool:
    return theorem.status == Theorem.Status.PROVED
