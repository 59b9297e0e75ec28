"""The proofs and published modules that a pull may use, as Lean reads them."""

import time
from collections.abc import Iterable, Iterator
from functools import cache
from uuid import UUID

from django.db.models import F, Q, QuerySet
from pydantic import TypeAdapter

from lean_worker import messages, names, outlines, workbench
from lean_worker.errors import Rejection
from lean_worker.judge import Judge
from lean_worker.outlines import Outline
from lean_worker.sources import without_bom
from projects.access import current_pieces
from projects.models import Piece, Project, Pull, Reading
from projects.pulling.documents import Document, Unfit, with_lf
from projects.pushing.turns import TURN_SECONDS
from theorems.access import theorems_open_to
from theorems.models import Premise, Submission, Theorem
from theorems.publications import dependencies

NEWEST_TRIED = 2
"""How many proofs are tried after a theorem's first. So one that does not fit can be followed by one that does."""

METAPROGRAM = "It is public, and has a metaprogram ({}), which `lake build` would run on your computer."

_OUTLINE = TypeAdapter(Outline)


class TurnIsOver(Exception):
    pass


def usable_theorems(project: Project) -> QuerySet[Theorem]:
    return theorems_open_to(project.audience_id).filter(environment=project.environment_id)


def settled_pieces(project: Project) -> QuerySet[Piece]:
    """Those that were proved or disproved here, and not by the proof that the project has."""
    pieces = project.pieces.filter(is_removed=False, is_refused=False, theorem__first_solution__isnull=False)
    pieces = pieces.filter(theorem__in=usable_theorems(project))
    return pieces.filter(Q(proof=None) | ~Q(proof=F("theorem__first_solution")))


def accepted() -> QuerySet[Submission]:
    """Those that everybody sees who sees their theorem."""
    proofs = Submission.objects.filter(status=Submission.Status.ACCEPTED, is_author_only=False)
    return proofs.filter(Q(is_private=False) | Q(theorem__is_private=True))


def verdicts_under(project: Project) -> dict[UUID, int]:
    """Of each proof that a pull may try: those of the settled pieces, and of the lemmas that would come along."""
    found: dict[UUID, int] = {}
    proofs = accepted().filter(theorem__in=settled_pieces(project).values("theorem"))
    present = current_pieces().filter(project=project).values("theorem")
    while new := dict(proofs.exclude(pk__in=list(found)).values_list("pk", "verdict")):
        found |= new
        lemmas = Premise.objects.filter(submission__in=list(new)).exclude(theorem__in=present)
        proofs = accepted().filter(theorem__in=lemmas.values("theorem"))
    return found


class Proofs:
    def __init__(self, pull: Pull, judge: Judge) -> None:
        self._pull, self._project, self._judge = pull, pull.project, judge
        self._documents: dict[UUID, Document] = {}
        self._end = time.monotonic() + TURN_SECONDS
        self.readings: list[Reading] = []
        """Those of this turn, unsaved."""
        self.theorem = cache(self._theorem)

    def _theorem(self, module_name: str) -> Theorem:
        if theorem := usable_theorems(self._project).filter(module_name=module_name).first():
            return theorem
        raise Unfit("It uses work that has been deleted, or that is not open to the project.")

    def solutions(self, theorem: Theorem) -> Iterator[Submission]:
        proofs = accepted().filter(theorem=theorem, proof_type=Submission.ProofType.PROVE)
        yield from proofs.filter(settled=theorem)
        yield from proofs.exclude(settled=theorem).order_by("-created_at")[:NEWEST_TRIED]

    def solution(self, theorem: Theorem, proof: Submission) -> Document:
        imported = proof.imports.order_by("ordinal").values_list("imported__module", flat=True)
        return self._document(theorem, proof.pk, proof.source, imported)

    def module(self, theorem: Theorem) -> Document:
        imported = theorem.module.imports.order_by("ordinal").values_list("imported", flat=True)
        return self._document(theorem, theorem.module_id, theorem.module.text, imported)

    def _document(self, theorem: Theorem, key: UUID, text: str, imported: Iterable[UUID]) -> Document:
        if key not in self._documents:
            text = with_lf(without_bom(text))
            is_foreign = not theorem.is_private
            known = [each for each in self.readings if each.key == key] or self._pull.readings.filter(key=key)
            reading = known[0] if known else self._read(key, text, list(imported), screen=is_foreign)
            if reading.refusal:
                raise Unfit(reading.refusal)
            commands = outlines.read(Outline, bytes(reading.outline)).commands
            self._documents[key] = Document(str(key), text.encode(), commands, reading.library, is_foreign)
        return self._documents[key]

    def _read(self, key: UUID, text: str, imported: list[UUID], *, screen: bool) -> Reading:
        self.require_time()
        reading = Reading(pull=self._pull, key=key, outline=b"")
        try:
            outline = workbench.outline(self._judge, text, dependencies.closure(imported), screen=screen)
            reading.outline = _OUTLINE.dump_json(outline)
            # Unlike the outline, this is the checker's word.
            header = self._judge.read_header(text)["imports"]
            reading.library = [names.printed(each["parts"]) for each in header if each["held"]]
        except Rejection as rejection:
            if rejection.code == "metaprogram":
                reading.refusal = METAPROGRAM.format(f"at line {rejection.diagnostics[0].line} of its source")
            else:
                reading.refusal = f"Lean could not read its source again: {messages.cause(rejection)}"
        self.readings.append(reading)
        return reading

    def require_time(self) -> None:
        if self.readings and time.monotonic() > self._end:
            raise TurnIsOver
