"""Stores what the judge found about a submission, with all that follows from it, in the caller's transaction."""

from collections.abc import Sequence
from dataclasses import asdict
from uuid import UUID

from django.dispatch import Signal

from lean_worker import messages
from lean_worker.errors import Rejection, ServiceFault
from lean_worker.judge import Checked
from lean_worker.toolchain import judge_version
from prove2me import waiting
from theorems import imports, status
from theorems.jobs import SERVICE_ERROR_MESSAGE
from theorems.locks import lock_environment
from theorems.models import Premise, Submission, SubmissionImport, Theorem, Verdict
from theorems.models.jobs import SERVICE_ERROR

Status = Submission.Status

proof_accepted = Signal()
"""Sent with the `submission` of a proof or a sketch that has passed, in its transaction and under the lock."""


def record(
    submission: Submission, outcome: Checked | Rejection, imported: Sequence[Theorem], *, seconds: float | None = None
) -> None:
    """Give a pending submission its verdict. Visibility and statuses are read again, now that Lean has finished."""
    lock_environment(submission.theorem.environment_id)
    involved = Theorem.objects.filter(pk__in=[submission.theorem_id, *(each.pk for each in imported)])
    private = list(involved.filter(is_private=True).only(*imports.FIELDS))
    submission.is_private = bool(private)
    SubmissionImport.objects.bulk_create(
        SubmissionImport(submission=submission, imported=each, ordinal=ordinal) for ordinal, each in enumerate(imported)
    )
    try:
        if isinstance(outcome, Rejection):
            raise outcome
        if all(each.pk != submission.theorem_id for each in private):
            imports.require_public(private)
        premises = list(
            Theorem.objects.filter(module__in=[UUID(key) for key in outcome.premises]).only(*imports.FIELDS)
        )
        if len(premises) != len(outcome.premises):
            raise ServiceFault(f"a premise of submission {submission.pk} is not a published theorem")
        _require_usable(submission, premises)
    except Rejection as rejection:
        _append(submission, *messages.for_solution(rejection), rejection, seconds)
        return
    Premise.objects.bulk_create(Premise(submission=submission, theorem=each) for each in premises)
    is_whole = all(each.status == Theorem.Status.PROVED for each in premises)
    _append(submission, Status.ACCEPTED if is_whole else Status.SKETCH_ACCEPTED, "", outcome, seconds)
    status.settle(submission.theorem_id)
    proof_accepted.send(Submission, submission=submission)


def record_service_error(submission: Submission) -> None:
    _append(submission, Status.ERROR, SERVICE_ERROR_MESSAGE, Rejection(SERVICE_ERROR, ""), None)


def _require_usable(submission: Submission, premises: Sequence[Theorem]) -> None:
    if false := imports.listed([each for each in premises if each.status == Theorem.Status.DISPROVED]):
        raise Rejection("disproved_premise", f"The proof uses a Disproved theorem: {false}. Find another way.")
    unproved = imports.listed([each for each in premises if each.status == Theorem.Status.OPEN])
    if unproved and submission.proof_type == Submission.ProofType.DISPROVE:
        raise Rejection("open_premise", f"A disproof may use only Proved theorems, and these are Open: {unproved}.")


def _append(
    submission: Submission, verdict: str, message: str, outcome: Checked | Rejection, seconds: float | None
) -> None:
    environment = submission.theorem.environment
    submission.verdict = Verdict.objects.create(
        submission=submission,
        status=verdict,
        error_code=outcome.code if isinstance(outcome, Rejection) else "",
        error_message=message,
        diagnostics=[asdict(each) for each in outcome.diagnostics],
        seconds=seconds,
        toolchain=environment.toolchain,
        library_revision=environment.revision,
        judge_version=judge_version(),
    )
    # Only `status.settle` makes a submission ACCEPTED.
    submission.status = Status.SKETCH_ACCEPTED if verdict == Status.ACCEPTED else verdict
    submission.save(update_fields=["verdict", "status", "is_private", "updated_at"])
    waiting.announce(submission.pk)
