"""Judges finished submissions again, behind live work."""

import logging
from itertools import islice

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from lean_worker.errors import Rejection, RevokedModule, Undecided
from lean_worker.judge import Checked, Judge
from theorems.models import Job, Rejudgement, Reopening, Submission, Verdict
from theorems.models.jobs import CANCELLED
from theorems.queue import jobs
from theorems.submissions import status, submission_job, verdicts
from theorems.submissions.submission_job import Examination

logger = logging.getLogger(__name__)

Result = Rejudgement.Result
BATCH = 1000

CONTRADICTED = Q(verdict__error_code=status.CONTRADICTION_CODE)
PASSED = Q(status__in=Submission.CHECKED) | CONTRADICTED


@transaction.atomic
def order(submissions: QuerySet[Submission], reason: str = "", *, strict: bool = False) -> int:
    """Queue the finished ones, oldest first, and tell how many. One that is queued already takes the new order."""
    finished = submissions.exclude(status=Submission.Status.PENDING).exclude(source_digest="")
    finished = finished.exclude(verdict__error_code=CANCELLED)
    queued = Rejudgement.objects.filter(result=Result.WAITING, job__state=Job.State.QUEUED)
    count = queued.filter(submission__in=finished).update(reason=reason, is_strict=strict)
    new = finished.filter(~Exists(queued.filter(submission=OuterRef("pk")))).order_by("created_at")
    rows = iter(new.values_list("pk", "author", "theorem__environment"))
    while batch := list(islice(rows, BATCH)):
        owners = [(author, environment) for _, author, environment in batch]
        batch_jobs = jobs.enqueue_many(KIND, owners, priority=jobs.BACKGROUND)
        Rejudgement.objects.bulk_create(
            Rejudgement(submission_id=pk, job=job, reason=reason, is_strict=strict)
            for (pk, _, _), job in zip(batch, batch_jobs, strict=True)
        )
        count += len(batch)
    return count


def undecided() -> QuerySet[Submission]:
    """Those whose last rejudge ended without an answer."""
    later = Verdict.objects.filter(
        submission=OuterRef("submission"), pk__gt=OuterRef("verdict"), event=Verdict.Event.JUDGED
    )
    unanswered = Rejudgement.objects.filter(~Exists(later), result=Result.UNDECIDED)
    return Submission.objects.filter(pk__in=unanswered.values("submission"))


def run(job: Job, judge: Judge) -> jobs.Write:
    submission = Submission.objects.select_related("theorem").filter(rejudgements__job=job).first()
    if submission is None:  # it was private, and has been deleted
        return lambda: None
    examined = _examine(job, judge, submission)
    if submission.status in Submission.CHECKED and isinstance(examined.outcome, Rejection):
        # Much may rest on it, so it falls only if it fails twice.
        examined = _examine(job, judge, submission)

    def write() -> None:
        verdicts.require_current(submission, examined.outcome, examined.imported)
        conclude(job, examined)

    return write


def _examine(job: Job, judge: Judge, submission: Submission) -> Examination:
    try:
        return submission_job.examine(job, judge, submission)
    except RevokedModule as fault:
        return Examination(Rejection("kernel", f"it stands on {fault.module}, which the checker now refuses."))


def conclude(job: Job, examined: Examination) -> None:
    rejudgement = Rejudgement.objects.filter(job=job).first()
    if rejudgement is None:
        return
    submission = rejudgement.submission
    outcome, earlier_status = examined.outcome, submission.status
    if isinstance(outcome, Undecided) and not rejudgement.is_strict:
        _leave_undecided(rejudgement, verdicts.note(submission, outcome, examined.seconds))
    elif earlier_status in Submission.CHECKED:
        verdict, reopened = verdicts.revise(submission, outcome, examined.seconds)
        _close(rejudgement, Result.CONFIRMED if isinstance(outcome, Checked) else Result.REVOKED, verdict)
        _record_reopenings(rejudgement, reopened)
    else:
        verdicts.record(submission, outcome, examined.imported, seconds=examined.seconds)
        submission.refresh_from_db(fields=["status", "verdict"])
        _close(
            rejudgement, Result.CONFIRMED if submission.status == earlier_status else Result.CHANGED, submission.verdict
        )


def give_up(job: Job, why: jobs.Unjudged) -> None:
    for rejudgement in Rejudgement.objects.filter(job=job):
        _leave_undecided(rejudgement, verdicts.note(rejudgement.submission, why, None))


def _leave_undecided(rejudgement: Rejudgement, verdict: Verdict) -> None:
    _close(rejudgement, Result.UNDECIDED, verdict)
    logger.error(
        "The rejudge of submission %s ended in %s, so its earlier verdict stands: see `prove2me rejudge --report`",
        rejudgement.submission_id,
        verdict.error_code,
    )


def _close(rejudgement: Rejudgement, result: Result, verdict: Verdict | None) -> None:
    rejudgement.result, rejudgement.verdict = result, verdict
    rejudgement.save(update_fields=["result", "verdict"])


def _record_reopenings(rejudgement: Rejudgement, reopened: status.Settled) -> None:
    Reopening.objects.bulk_create(
        Reopening(theorem_id=pk, earlier_status=earlier_status, earlier_solution_id=solution, cause=rejudgement)
        for pk, (earlier_status, solution) in reopened.items()
        if solution
    )
    if rejudgement.result == Result.REVOKED:
        logger.error("Submission %s no longer passes; theorems reopened: %d", rejudgement.submission_id, len(reopened))
    # A proof of the opposite was held back only by what has now fallen.
    order(Submission.objects.filter(CONTRADICTED, theorem__in=list(reopened)), rejudgement.reason)


KIND = jobs.Kind("rejudge", run, give_up)
