"""The job that judges one submission."""

import time
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial

from lean_worker.errors import Rejection
from lean_worker.judge import Checked, Judge
from lean_worker.sources import Imports
from theorems.access import visible_theorems
from theorems.declarations import advice
from theorems.models import Job, Submission, Theorem
from theorems.publications import dependencies
from theorems.queue import jobs
from theorems.submissions import verdicts


@dataclass(frozen=True)
class Examination:
    outcome: Checked | Rejection
    imported: Sequence[Theorem] = ()
    seconds: float | None = None


def run(job: Job, judge: Judge) -> jobs.Write:
    submission = Submission.objects.select_related("theorem").get(job=job)
    # Only an import sends proofs in the background, and they share processes with its statements.
    key = job.account_id, submission.theorem.private_to
    with judge.batch(key) if job.priority == jobs.BACKGROUND else nullcontext():
        examined = examine(job, judge, submission)
    outcome, target = examined.outcome, submission.theorem
    if isinstance(outcome, Rejection):
        # Others may read the verdict, now or once the theorem is made public, so it names no private module.
        outcome = advice.with_imports(outcome, target.environment, visible_theorems(None), target.module_name)
    return partial(verdicts.record, submission, outcome, examined.imported, seconds=examined.seconds)


def examine(job: Job, judge: Judge, submission: Submission) -> Examination:
    target = submission.theorem
    dependencies.wait_for_revisions(job, [target])
    started = time.monotonic()
    imported: list[Theorem] = []
    outcome: Checked | Rejection
    try:
        names = judge.platform_imports(submission.source)
        imported = dependencies.find(job, names, target.private_to)
        dependencies.require_all(job, names, imported)
        dependencies.require_open_to(target.private_to, imported)
        outcome = judge_under(judge, submission, dependencies.closure([each.module_id for each in imported]))
    except Rejection as rejection:
        outcome = rejection
    return Examination(outcome, imported, time.monotonic() - started)


def judge_under(judge: Judge, submission: Submission, closure: Imports) -> Checked:
    target = submission.theorem
    dependencies.require_up_to_date([target])
    if any(module.key == str(target.module_id) for module in closure.closure):
        raise Rejection(
            "imports_target",
            f"A proof may not import its own target theorem ({target.module_name}), directly or through another "
            "module: import what the target's preamble imports, or copy the preamble.",
        )
    disproof = submission.proof_type == Submission.ProofType.DISPROVE
    return judge.judge(submission.source, closure, dependencies.closure([target.module_id]), disproof=disproof)


def give_up(job: Job, why: jobs.Unjudged) -> None:
    verdicts.record(Submission.objects.get(job=job), why, [])


KIND = jobs.Kind("submission", run, give_up)
