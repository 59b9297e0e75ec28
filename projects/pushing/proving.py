"""Has the proofs of a file's theorems judged, and stores them as submissions."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from django.contrib.postgres.aggregates import ArrayAgg
from django.db.models import Q, QuerySet
from django.utils import timezone

from lean_worker import diagnostics, messages
from lean_worker.errors import Rejection, Undecided
from lean_worker.judge import Checked, Judge
from projects.models import Piece, Project, Push, PushedModule
from projects.models.pushes import Change
from projects.pushing.parts import CutFile, Part
from projects.pushing.shelf import Choice, Shelf
from projects.pushing.starting import JOB_KIND
from projects.pushing.stating import MAX_REASON
from theorems.curation import revising
from theorems.models import Job, Submission, Theorem
from theorems.publications import versions
from theorems.submissions import submitting, verdicts

HELD_BACK = "The theorem is public and the project is not, so its new proof was not sent: everybody would see it."


@dataclass(frozen=True)
class Proof:
    source: str
    imported: Sequence[Theorem]
    outcome: Checked | Rejection
    seconds: float


@dataclass(frozen=True)
class Tried:
    piece: Piece
    proof: Proof | None = None
    is_superseded: bool = False
    """Whether the proof that the last push sent is no longer the project's."""


def pushed_proofs(project: Project) -> QuerySet[Submission]:
    return Submission.objects.filter(theorem__piece__project=project, job__kind=JOB_KIND)


def _proofs_of(pieces: Sequence[Piece]) -> QuerySet[Submission]:
    return Submission.objects.filter(pk__in=[each.proof_id for each in pieces if each.proof_id])


class Proving:
    def __init__(self, module: PushedModule, cut: CutFile, shelf: Shelf, judge: Judge, pieces: Sequence[Piece]) -> None:
        self._module, self._cut, self._shelf, self._judge = module, cut, shelf, judge
        passed = _proofs_of(pieces).filter(status__in=Submission.CHECKED)
        imported = ArrayAgg("imports__imported__module", filter=Q(imports__isnull=False), default=[])
        self._imports = dict(passed.values("pk").annotate(modules=imported).values_list("pk", "modules"))

    def prove(self, part: Part, piece: Piece) -> Tried:
        theorem = part.command.theorem
        assert theorem
        is_same = piece.proof_digest == theorem.proof_digest
        piece.proof_digest, piece.build_key = theorem.proof_digest, self._module.build_key
        piece.has_proof = not part.command.has_sorry
        if part.command.has_sorry:
            why = self._cut.why_sorry_stays(part)
            piece.reason = why and diagnostics.storable(f"Its proof so far was not kept. {why}", MAX_REASON)
            return Tried(piece, is_superseded=True)
        imports = self._imports.get(piece.proof_id) if piece.proof_id else None
        if is_same and imports is not None and all(map(self._shelf.holds, imports)):
            return Tried(piece)
        if piece.theorem and not piece.theorem.is_private and self._module.push.project.is_private:
            piece.build_key, piece.proof_digest, piece.reason = "", "", HELD_BACK
            return Tried(piece)
        proofs: list[Proof] = []

        def attempt(choice: Choice) -> None:
            proofs.append(self._judged(part, piece, choice))
            if isinstance(proofs[-1].outcome, Rejection):
                raise proofs[-1].outcome

        try:
            self._shelf.first_that_passes(self._cut.wants(part), attempt, is_proof=True)
        except Rejection as rejection:
            _refuse(piece, messages.for_solution(rejection)[1])
            if isinstance(rejection, Undecided) or not proofs:
                piece.build_key = ""
        return Tried(piece, proofs[-1] if proofs else None, is_superseded=True)

    def _judged(self, part: Part, piece: Piece, choice: Choice) -> Proof:
        source, started = self._cut.solution(part, choice.setting, is_linted=False), time.monotonic()
        outcome: Checked | Rejection
        try:
            target = self._shelf.imports([str(piece.module_id)])
            outcome = self._judge.judge(source, choice.imports, target, disproof=False)
        except Rejection as rejection:
            outcome = rejection
        imported = [each.theorem for each in choice.pieces if each.theorem]
        return Proof(source, imported, outcome, time.monotonic() - started)


def _refuse(piece: Piece, message: str) -> None:
    piece.change = Change.REFUSED
    piece.reason = diagnostics.storable(f"The statement stands, but its proof was refused. {message}", MAX_REASON)


def store(push: Push, tried: Sequence[Tried]) -> None:
    """Hold the environment's lock."""
    project = push.project
    versions.require_same_audience([each.piece.theorem for each in tried if each.piece.theorem])
    # An accepted proof stays. The project's history has the others, and none was anybody's work here.
    earlier = _proofs_of([each.piece for each in tried if each.is_superseded])
    # One that has given way to a `sorry` may still pass, if it is only outdated.
    spared = Q(revising.IS_OUTDATED, theorem__piece__in=[each.piece.pk for each in tried if not each.proof])
    earlier.exclude(status__in=Submission.CHECKED).exclude(spared).delete()
    sketches = earlier.filter(status=Submission.Status.SKETCH_ACCEPTED, deprecated_at=None)
    sketches.update(deprecated_at=timezone.now(), deprecated_by=push.account)
    for each in tried:
        piece, proof = each.piece, each.proof
        if each.is_superseded:
            piece.proof = None
        if proof and piece.theorem:
            piece.theorem.environment = project.environment
            piece.proof = Submission.objects.create(
                theorem=piece.theorem,
                author=push.account,
                job=Job.objects.create(
                    kind=JOB_KIND, account=push.account, environment=project.environment, state=Job.State.DONE
                ),
                proof_type=Submission.ProofType.PROVE,
                source=proof.source,
                source_digest=submitting.digest_of(proof.source),
                is_private=True,
                team_id=project.team_id,
            )
            verdicts.record(piece.proof, proof.outcome, proof.imported, seconds=proof.seconds)
            if piece.proof.status not in Submission.CHECKED and piece.proof.verdict:
                _refuse(piece, piece.proof.verdict.error_message)
                # Lean has passed it, so what stood in its way may be gone by the next push.
                piece.build_key = "" if isinstance(proof.outcome, Checked) else piece.build_key
    fields = ["proof", "has_proof", "proof_digest", "build_key", "change", "reason"]
    Piece.objects.bulk_create(
        [each.piece for each in tried], update_conflicts=True, update_fields=fields, unique_fields=["pk"]
    )
