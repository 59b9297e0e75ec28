"""The job that runs one check. It takes the steps of a submission or a publication, and stores only its answer."""

import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from typing import Any, NotRequired, TypedDict
from uuid import UUID

from lean_worker import diagnostics, messages, workbench
from lean_worker.diagnostics import Diagnostic
from lean_worker.errors import Rejection
from lean_worker.judge import Judge
from prove2me import waiting
from theorems.access import theorems_open_to, visible_theorems
from theorems.declarations import advice
from theorems.models import Check, Job, Publication, Submission, Theorem
from theorems.publications import dependencies, modules, predecessors, publication_job
from theorems.queue import jobs
from theorems.submissions import submission_job, verdicts

OK = "OK"
COMPILED = (OK, Submission.Status.SORRY, *Submission.CHECKED)


class Question(TypedDict):
    timeout: int
    code: NotRequired[str]
    extract: NotRequired[bool]
    theorem_id: NotRequired[str]
    proof_type: NotRequired[str]
    problem: NotRequired[dict[str, Any]]
    replace: NotRequired[bool]
    form: NotRequired[dict[str, str]]
    """What a person typed into a page. A question that has this is kept beside its answer."""


@dataclass(frozen=True)
class Answer:
    status: str
    diagnostics: Sequence[Diagnostic] = ()
    error_code: str = ""
    error_message: str = ""
    extras: dict[str, Any] = field(default_factory=dict)


def run(job: Job, judge: Judge) -> jobs.Write:
    question: Question | None = Check.objects.filter(job=job).values_list("question", flat=True).first()
    if question is None:  # the job comes from a backup, which holds no checks
        return lambda: None
    started = time.monotonic()
    form = _try_problem if "problem" in question else _try_proof if "theorem_id" in question else _try_code
    with judge.within(question["timeout"]):
        try:
            answer = form(job, judge, question)
        except Rejection as rejection:
            answer = _rejected(rejection)
        if question.get("extract") and answer.status in COMPILED:
            answer = _with_extraction(job, judge, question, answer)
    return partial(_store, job, answer, time.monotonic() - started)


def _try_code(job: Job, judge: Judge, question: Question) -> Answer:
    try:
        said = judge.compile(question["code"], dependencies.of_source(job, judge, question["code"])).diagnostics
    except Rejection as rejection:
        return _rejected(advice.with_imports(rejection, job.environment, visible_theorems(job.account)))
    sorry = messages.reported_sorry(said)
    return _rejected(sorry) if sorry else Answer(OK, said)


def _try_proof(job: Job, judge: Judge, question: Question) -> Answer:
    theorem = target_of(job, question["theorem_id"])
    unsent = Submission(theorem=theorem, source=question["code"], proof_type=question["proof_type"])
    outcome = submission_job.examine(job, judge, unsent).outcome
    if isinstance(outcome, Rejection):
        importable = theorems_open_to(theorem.private_to) if theorem.is_private else visible_theorems(job.account)
        return _rejected(advice.with_imports(outcome, job.environment, importable, theorem.module_name))
    status, premises = verdicts.foresee(unsent, outcome)
    return Answer(status, outcome.diagnostics, extras={"premises": [as_lemma(each) for each in premises]})


def target_of(job: Job, theorem_id: UUID | str) -> Theorem:
    if theorem := visible_theorems(job.account).filter(pk=theorem_id).first():
        return theorem
    raise Rejection("removed", "This theorem has been deleted.")


def as_lemma(theorem: Theorem) -> dict[str, str]:
    return {"theorem_id": str(theorem.pk), "theorem_name": theorem.name, "status": theorem.status}


def _with_extraction(job: Job, judge: Judge, question: Question, answer: Answer) -> Answer:
    code, holes = question["code"], list[workbench.Hole]()
    try:
        if answer.status == Submission.Status.SORRY:
            target = target_of(job, question["theorem_id"]).name if "theorem_id" in question else None
            code, holes = workbench.extract(judge, code, dependencies.of_source(job, judge, code), target)
    except Rejection as rejection:
        return replace(_rejected(rejection), diagnostics=rejection.diagnostics or answer.diagnostics)
    return replace(answer, extras=answer.extras | {"extracted": code, "holes": [asdict(each) for each in holes]})


def _try_problem(job: Job, judge: Judge, question: Question) -> Answer:
    unsent = Publication(
        account=job.account, team_id=job.team_id, environment_id=job.environment_id, **question["problem"]
    )
    draft = modules.draft_of(unsent)
    try:
        (predecessors.to_replace if question.get("replace") else predecessors.require_free_name)(unsent)
        imports = dependencies.closure(publication_job.imports_of(job, judge, unsent))
        published = judge.publish(draft, imports)
    except Rejection as rejection:
        importable = theorems_open_to(unsent.private_to)
        said, message = modules.worded(unsent, advice.with_imports(rejection, job.environment, importable))
        return Answer(Publication.Status.FAILED, said, rejection.code, message)
    try:
        findings = [asdict(each) for each in workbench.findings(judge, published, imports)]
    finally:
        judge.cache.discard(published.key)
    extras = {"checked_statement": published.checked_statement, "findings": findings}
    return Answer(OK, draft.in_fields(published.diagnostics), extras=extras)


def _rejected(rejection: Rejection) -> Answer:
    status, message = messages.for_solution(rejection)
    return Answer(status, rejection.diagnostics, rejection.code, message)


def _store(job: Job, answer: Answer, seconds: float | None) -> None:
    goals = [{"line": at.line, "column": at.column, "goal": goal} for at, goal in diagnostics.goals(answer.diagnostics)]
    said = [asdict(each) for each in answer.diagnostics if each.kind != diagnostics.GOAL]
    checks = Check.objects.filter(job=job)
    checks.update(**vars(answer) | {"diagnostics": said}, goals=goals, seconds=seconds)
    checks.exclude(question__has_key="form").update(question={})
    for check_id in checks.values_list("pk", flat=True):
        waiting.announce(check_id)


def give_up(job: Job, why: jobs.Unjudged) -> None:
    _store(job, Answer(Submission.Status.ERROR, (), why.code, why.detail), None)


KIND = jobs.Kind("check", run, give_up, lock=lambda job: None)
