"""Stores what the judge found about a submission, with all that follows from it, in the caller's transaction."""

import logging
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.dispatch import Signal
from django.utils import timezone

from lean_worker import messages
from lean_worker.errors import OUTDATED, Rejection, ServiceFault
from lean_worker.judge import Checked
from lean_worker.toolchain import judge_version
from prove2me import waiting
from theorems import standing
from theorems.locks import lock_environment
from theorems.models import Environment, Premise, Submission, SubmissionImport, Theorem, Verdict
from theorems.publications import dependencies, versions
from theorems.queue.jobs import Unjudged
from theorems.submissions import status

logger = logging.getLogger(__name__)

Status = Submission.Status
Judgement = Checked | Rejection

proof_accepted = Signal()
"""Sent with the `submission` of a proof or a sketch that has passed, in its transaction and under the lock."""

REVOKED = "\n\nThis proof had passed, and lost that verdict when it was judged again."
TRIED_AGAIN = "\n\nThis proof is kept, and will be tried again once all that it rests on is up to date."


def record(
    submission: Submission, outcome: Judgement, imported: Sequence[Theorem], *, seconds: float | None = None
) -> None:
    """Give a pending or rejected submission a verdict. Visibility and statuses are read again, after Lean.

    Lean's word is not yet the verdict. Say it passed a proof of G that uses lemma A. If A is Proved by now, the proof
    is ACCEPTED and settles G. If A is Open, it is SKETCH_ACCEPTED. If A was disproved while Lean ran, or A is private
    to others than G is, it is FAILED. If it failed and names such work, only its author sees it.
    """
    lock_environment(submission.theorem.environment_id)
    require_current(submission, outcome, imported)
    names_private_work = isinstance(outcome, Rejection) and dependencies.may_be_private(submission)
    if names_private_work:
        # As imports, these show it when they are made public, and take it along when they are removed.
        imported = list(dict.fromkeys([*imported, *dependencies.private_mentions(submission)]))
    involved = Theorem.objects.filter(pk__in=[submission.theorem_id, *(each.pk for each in imported)])
    private = list(involved.filter(is_private=True).only(*dependencies.FIELDS))
    target = next((each for each in private if each.pk == submission.theorem_id), None)
    submission.is_private, submission.team_id = names_private_work or bool(private), target.team_id if target else None
    submission.is_author_only = bool(submission.team_id) and (
        any(each.team_id != submission.team_id for each in private)
        or (isinstance(outcome, Rejection) and dependencies.may_be_private(submission, submission.team_id))
    )
    if submission.verdict_id:
        submission.imports.all().delete()
        submission.premises.all().delete()
    SubmissionImport.objects.bulk_create(
        SubmissionImport(submission=submission, imported=each, ordinal=ordinal) for ordinal, each in enumerate(imported)
    )
    try:
        if isinstance(outcome, Rejection):
            raise outcome.with_traceback(None)
        dependencies.require_open_to(target.private_to if target else None, private)
        premises = _premises_of(submission, outcome)
        _require_usable(submission, premises)
    except Rejection as rejection:
        _enforce(submission, note(submission, rejection, seconds, remark=TRIED_AGAIN * (rejection.code == OUTDATED)))
        return
    Premise.objects.bulk_create(Premise(submission=submission, theorem=each) for each in premises)
    _enforce(submission, note(submission, outcome, seconds, premises))
    status.settle(submission.theorem_id)
    proof_accepted.send(Submission, submission=submission)


def require_current(submission: Submission, outcome: Judgement, imported: Sequence[Theorem]) -> None:
    """What Lean said of a module that has since been replaced says nothing of the new one. The job then runs again."""
    read = [submission.theorem, *imported]
    if isinstance(outcome, Rejection):
        versions.require_unchanged(read)
    else:
        versions.require_current([*(each.module_id for each in read), *map(UUID, outcome.against)])


def revoke(environment: Environment, submissions: QuerySet[Submission], rejection: Rejection) -> None:
    """Reject all of these at once, without Lean, and let statuses follow. Hold the environment's lock."""
    theorem_of = dict(submissions.values_list("pk", "theorem"))
    if not theorem_of:
        return
    said = [_verdict(environment, pk, rejection) for pk in theorem_of]
    theorem_ids = set(theorem_of.values())
    with standing.tallying(theorem_ids):
        Premise.objects.filter(submission__in=list(theorem_of)).delete()
        status.put_in_force(said, status=said[0].status, accepted_at=None, updated_at=timezone.now())
    status.reopen(theorem_ids)


def revise(submission: Submission, outcome: Judgement, seconds: float | None) -> tuple[Verdict, status.Settled]:
    """Give a checked submission a new verdict, and tell what that reopens. Hold the environment's lock.

    What has become of its premises is not held against it: a proof that passes again keeps its date and its credit.
    """
    if isinstance(outcome, Rejection):
        with standing.tallying([submission.theorem_id]):
            submission.premises.all().delete()
            _enforce(submission, verdict := note(submission, outcome, seconds, remark=REVOKED))
        return verdict, status.reopen([submission.theorem_id])
    premises = _premises_of(submission, outcome)
    submission.verdict = verdict = note(submission, outcome, seconds, premises)
    submission.save(update_fields=["verdict", "updated_at"])
    if {each.pk for each in premises} == set(submission.premises.values_list("theorem", flat=True)):
        return verdict, {}
    submission.premises.all().delete()
    Premise.objects.bulk_create(Premise(submission=submission, theorem=each) for each in premises)
    reopened = status.reopen([submission.theorem_id])
    proof_accepted.send(Submission, submission=submission)
    return verdict, reopened


def foresee(submission: Submission, outcome: Checked) -> tuple[str, list[Theorem]]:
    """The status and premises that `record` would give a file that has passed. Raises the `Rejection`, if any."""
    require_current(submission, outcome, [])
    premises = _premises_of(submission, outcome)
    _require_usable(submission, premises)
    return _status_on(premises), premises


def note(
    submission: Submission,
    outcome: Judgement,
    seconds: float | None,
    premises: Sequence[Theorem] = (),
    remark: str = "",
) -> Verdict:
    """Put a judgement on the record without putting it in force. A `remark` follows its message."""
    verdict = _verdict(submission.theorem.environment, submission.pk, outcome, premises)
    verdict.seconds, verdict.error_message = seconds, verdict.error_message + remark
    verdict.save(force_insert=True)
    transaction.on_commit(partial(logger.info, "Submission %s was judged %s", submission.pk, verdict.status))
    return verdict


def _require_usable(submission: Submission, premises: Sequence[Theorem]) -> None:
    if false := dependencies.listed([each for each in premises if each.status == Theorem.Status.DISPROVED]):
        raise Rejection("disproved_premise", f"The proof uses a Disproved theorem: {false}. Find another way.")
    unproved = dependencies.listed([each for each in premises if each.status == Theorem.Status.OPEN])
    # When outdated proofs are tried again, those of its premises may come later.
    is_retried = submission.verdict and submission.verdict.error_code == OUTDATED
    if unproved and submission.proof_type == Submission.ProofType.DISPROVE and not is_retried:
        raise Rejection("open_premise", f"A disproof may use only Proved theorems, and these are Open: {unproved}.")


def _premises_of(submission: Submission, outcome: Checked) -> list[Theorem]:
    premises = list(
        Theorem.objects.filter(module__in=[UUID(key) for key in outcome.premises]).only(*dependencies.FIELDS)
    )
    if len(premises) != len(outcome.premises):
        raise ServiceFault(f"a premise of submission {submission.pk} is not a published theorem")
    return premises


def _status_on(premises: Sequence[Theorem]) -> str:
    is_whole = all(each.status == Theorem.Status.PROVED for each in premises)
    return Status.ACCEPTED if is_whole else Status.SKETCH_ACCEPTED


def worded(rejection: Rejection) -> tuple[str, str]:
    return (Status.ERROR, rejection.detail) if isinstance(rejection, Unjudged) else messages.for_solution(rejection)


def _verdict(
    environment: Environment, submission_id: UUID, outcome: Judgement, premises: Sequence[Theorem] = ()
) -> Verdict:
    judged_as, message = worded(outcome) if isinstance(outcome, Rejection) else (_status_on(premises), "")
    return Verdict(
        submission_id=submission_id,
        status=judged_as,
        error_code=outcome.code if isinstance(outcome, Rejection) else "",
        error_message=message,
        diagnostics=[asdict(each) for each in outcome.diagnostics],
        toolchain=environment.toolchain,
        library_revision=environment.revision,
        judge_version=judge_version(),
    )


def _enforce(submission: Submission, verdict: Verdict) -> None:
    submission.verdict = verdict
    # Only `status.settle` makes a submission ACCEPTED.
    submission.status = Status.SKETCH_ACCEPTED if verdict.status == Status.ACCEPTED else verdict.status
    submission.accepted_at = None
    submission.save(
        update_fields=["verdict", "status", "accepted_at", "is_private", "team", "is_author_only", "updated_at"]
    )
    waiting.announce(submission.pk)
