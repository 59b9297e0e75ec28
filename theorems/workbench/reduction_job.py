"""The job that judges a reduction's definitions, lemmas and sketch, and then publishes all of them or none.

It takes one turn and has one file's time, so nothing is stored until its one write.
"""

import time
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from functools import partial
from uuid import UUID

from django.db import transaction

from lean_worker import diagnostics, messages, workbench
from lean_worker.errors import Rejection, Undecided
from lean_worker.judge import Checked, Judge, Published
from lean_worker.sources import Imports, without_bom
from prove2me import waiting
from theorems.access import visible_theorems
from theorems.declarations import advice
from theorems.models import Job, Publication, Reduction, Submission, Theorem
from theorems.publications import dependencies, modules, predecessors, publication_job, versions
from theorems.publications.publishing import Publishable
from theorems.queue import jobs
from theorems.submissions import submission_job, submitting, verdicts
from theorems.workbench import check_job, splitting


@dataclass(frozen=True)
class Passed:
    publication: Publication
    published: Published
    imports: Sequence[str]


class Staging:
    """Files that have passed and are not stored yet. Later ones can import them."""

    def __init__(self, job: Job, judge: Judge, private_to: UUID | None) -> None:
        self._job, self._judge, self._private_to = job, judge, private_to
        self._stored: dict[str, Theorem] = {}
        self.passed: dict[str, Passed] = {}

    def imports(self, names: Sequence[str]) -> Imports:
        wanted = [name for name in names if name not in self.passed and name not in self._stored]
        found = dependencies.find(self._job, wanted)
        dependencies.require_all(self._job, wanted, found)
        dependencies.require_open_to(self._private_to, found)
        self._stored |= {each.module_name: each for each in found}
        everything = dependencies.closure([each.module_id for each in self._stored.values()])
        for each in self.passed.values():
            everything = everything.adding(each.published.key, each.published.frozen, each.imports)
        keys = {name: str(each.module_id) for name, each in self._stored.items()}
        keys |= {name: each.published.key for name, each in self.passed.items()}
        return everything.only([keys[name] for name in dict.fromkeys(names)])

    def add(self, item: Publishable) -> None:
        """Judge it, unless its sender can already import something of that name."""
        job = self._job
        if dependencies.find(job, [item.module_name]):
            return
        unsent = Publication(account=job.account, environment_id=job.environment_id, job=job, **asdict(item))
        predecessors.require_free_name(unsent)
        draft = modules.draft_of(unsent)
        try:
            names = self._judge.platform_imports(draft.text)
            imports = self.imports(names)
            modules.require_importable([self._stored[name] for name in names if name in self._stored], self._private_to)
            self.passed[item.module_name] = Passed(unsent, self._judge.publish(draft, imports), imports.direct)
        except Undecided:
            raise
        except Rejection as rejection:
            reason = messages.for_publication(rejection, is_problem=not unsent.is_definition)
            raise Rejection(
                "unpublishable", f"`{item.name}` cannot be published: {reason}\n\nIts file:\n{draft.text}"
            ) from None

    def confirm(self, lemma: Publishable, witnesses: Sequence[str], header: Sequence[str]) -> None:
        """Have the kernel confirm that the lemma, as it will be imported, means what it meant in the file."""
        imports = self.imports([*header, lemma.module_name])
        try:
            for witness in witnesses:
                self._judge.verify(witness.encode(), imports)
        except Rejection as rejection:
            if isinstance(rejection, Undecided):
                raise
            if lemma.module_name in self.passed:
                reason = "would mean something else in a file of its own. Spell out its types and instances"
                raise Rejection("changed_meaning", f"`{lemma.name}` {reason}.") from None
            raise Rejection(
                "name_taken", f"`{lemma.name}` exists and says something else: choose another name."
            ) from None

    def discard(self) -> None:
        for each in self.passed.values():
            self._judge.cache.discard(each.published.key)


@dataclass(frozen=True)
class Result:
    passed: Sequence[Passed]
    lemma_modules: Sequence[str]
    sketch: Submission
    sketch_imports: Sequence[str]
    outcome: Checked
    seconds: float


def run(job: Job, judge: Judge) -> jobs.Write:
    reduction = Reduction.objects.get(job=job)
    try:
        with judge.within(judge.limits.seconds):
            return partial(_publish_or_fail, job, reduction, _examine(job, judge, reduction))
    except Rejection as rejection:
        return partial(_fail, reduction, advice.with_imports(rejection, job.environment, visible_theorems(None)))


def _target(job: Job, reduction: Reduction) -> Theorem:
    return check_job.target_of(job, reduction.theorem_id)


def _examine(job: Job, judge: Judge, reduction: Reduction) -> Result:
    target, code = _target(job, reduction), without_bom(reduction.code)
    dependencies.wait_for_revisions(job, [target])
    dependencies.require_up_to_date([target])
    staging, header = Staging(job, judge, target.private_to), judge.platform_imports(code)
    outline = workbench.outline(judge, code, staging.imports(header))
    with workbench.distrusting():
        owner = str(target.private_to or "")
        split = splitting.split(code, outline, target.name, reduction.described, owner)
    with ExitStack() as on_failure:
        on_failure.callback(staging.discard)
        if split.definitions:
            staging.add(split.definitions)
        for lemma, witnesses in split.lemmas:
            if lemma.module_name == target.module_name:
                raise Rejection("name_taken", f"`{lemma.name}` is the target itself: give the lemma another name.")
            staging.add(lemma)
            staging.confirm(lemma, witnesses, header)
        sketch = Submission(theorem=target, source=split.sketch, proof_type=Submission.ProofType.PROVE)
        started, names = time.monotonic(), judge.platform_imports(split.sketch)
        outcome = submission_job.judge_under(judge, sketch, staging.imports(names))
        on_failure.pop_all()
    lemma_modules = [lemma.module_name for lemma, _ in split.lemmas]
    return Result(list(staging.passed.values()), lemma_modules, sketch, names, outcome, time.monotonic() - started)


def _publish_or_fail(job: Job, reduction: Reduction, result: Result) -> None:
    try:
        with transaction.atomic():
            _publish(job, reduction, result)
    except Rejection as rejection:
        _fail(reduction, rejection)


def _publish(job: Job, reduction: Reduction, result: Result) -> None:
    """Names, visibility and statuses may all have changed since Lean started."""
    target = _target(job, reduction)
    versions.require_unchanged([result.sketch.theorem])
    for each in result.passed:
        each.publication.is_private, each.publication.team_id = target.is_private, target.team_id
        each.publication.agent = reduction.agent
        each.publication.save(force_insert=True)
        publication_job.keep(each.publication, each.published, [UUID(key) for key in each.imports])
    publication_job.publish_passed(job)
    if failed := job.publications.filter(theorem=None).exclude(error_code=publication_job.WITHHELD).first():
        raise Rejection(failed.error_code, failed.error_message)
    visible = visible_theorems(job.account).filter(environment_id=job.environment_id).only(*dependencies.FIELDS)
    found = {each.module_name: each for each in visible.filter(module_name__in=result.sketch_imports)}
    dependencies.require_all(job, result.sketch_imports, list(found.values()))
    imported = [found[name] for name in result.sketch_imports]
    dependencies.require_open_to(target.private_to, imported)
    status, _ = verdicts.foresee(result.sketch, result.outcome)
    reduction.submission = _submit(job, reduction, target, result, imported)
    reduction.lemma_ids = [found[name].pk for name in result.lemma_modules]
    _finish(reduction, status, "", "", result.outcome.diagnostics)


def _submit(job: Job, reduction: Reduction, target: Theorem, result: Result, imported: Sequence[Theorem]) -> Submission:
    source = result.sketch.source
    same = {"author": job.account, "theorem": target, "proof_type": result.sketch.proof_type}
    same["source_digest"] = submitting.digest_of(source)
    if earlier := Submission.objects.filter(**same, status__in=Submission.CHECKED, deprecated_at=None).first():
        if reduction.explanation:
            submitting.explain(job.account, earlier, reduction.explanation)
        return earlier
    submission = Submission.objects.create(
        **same,
        job=job,
        source=source,
        explanation=reduction.explanation,
        is_agent=reduction.is_agent,
        agent=reduction.agent,
    )
    verdicts.record(submission, result.outcome, imported, seconds=result.seconds)
    return submission


def _fail(reduction: Reduction, rejection: Rejection) -> None:
    status, message = verdicts.worded(rejection)
    _finish(reduction, status, rejection.code, message, rejection.diagnostics)


def _finish(reduction: Reduction, status: str, code: str, message: str, said: Sequence[diagnostics.Diagnostic]) -> None:
    reduction.status, reduction.error_code, reduction.error_message = status, code, message
    reduction.diagnostics = [asdict(each) for each in said]
    reduction.save()
    waiting.announce(reduction.pk)


def give_up(job: Job, why: jobs.Unjudged) -> None:
    _fail(Reduction.objects.get(job=job), why)


KIND = jobs.Kind("reduction", run, give_up)
