"""Replacing private work in place, and bringing what rests on it up to date.

Say statement S imports definition D, and has a proof. `replace` gives D a new module. S is then outdated, and its proof
has lost its verdict. `catch_up` queues S, whose job compiles its text against the new D and swaps its module in turn.
That job calls `catch_up` for S, which queues the proof. So each step is queued once all that it imports is current.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from uuid import UUID

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.dispatch import Signal
from django.utils import timezone

from lean_worker.errors import OUTDATED, Rejection
from lean_worker.judge import Judge, Published
from prove2me.database import sql
from prove2me.rows import assign
from theorems.curation import editing
from theorems.declarations import signatures
from theorems.locks import lock_environment
from theorems.models import Audit, Job, Publication, Recompilation, Signature, Submission, SubmissionImport, Theorem
from theorems.publications import dependencies, modules, predecessors, publication_job, versions
from theorems.queue import jobs
from theorems.search import tags
from theorems.submissions import rejudging, verdicts

replaced = Signal()
"""Sent with the `theorem_ids` that have a new module, under the environment's lock."""

REPLACED = "Its theorem, or work that it imports, was replaced."
IS_OUTDATED = Q(verdict__error_code=OUTDATED)

SWAP = """
UPDATE theorems_theorem theorem
SET module_id = new.module, preamble = new.preamble, formal_statement = new.statement, replaced_at = %s,
    is_outdated = false, recompile_error = '', readback = '', readback_model = ''
FROM unnest(%s::uuid[], %s::uuid[], %s::text[], %s::text[]) AS new(id, module, preamble, statement)
WHERE theorem.id = new.id
"""


@dataclass(frozen=True)
class Version:
    module_id: UUID
    preamble: str
    formal_statement: str


def replace(pairs: Sequence[tuple[Theorem, Publication]]) -> None:
    """Give each theorem the `checked` module and the texts of its publication, which is then PUBLISHED.

    Hold the environment's lock, and call `catch_up` afterwards. The caller decides who may. The theorems that it passes
    are brought up to date. Before changing anything, this raises `Rejection` for a pair that cannot be, and
    `jobs.Stale` if a module was compiled against work that has since changed.
    """
    if not pairs:
        return
    rows = Theorem.objects.in_bulk([theorem.pk for theorem, _ in pairs])
    if len(rows) < len(pairs):
        raise jobs.Stale
    new = {}
    for theorem, publication in pairs:
        predecessors.require_replaceable(rows[theorem.pk], publication)
        assert publication.checked_id
        new[rows[theorem.pk]] = Version(publication.checked_id, publication.preamble, publication.formal_statement)
    _swap(new)
    for theorem, publication in pairs:
        reword(rows[theorem.pk], publication)
        publication_job.succeed(publication, theorem)
    swapped = {row["id"]: row for row in Theorem.objects.filter(pk__in=list(rows)).values()}
    for theorem, _ in pairs:
        assign(theorem, swapped[theorem.pk])


def reword(theorem: Theorem, publication: Publication) -> None:
    """What the publication leaves out stays as it is."""
    title = publication.title if publication.title != publication.name else ""
    labels = {"title": title, "source": publication.source, "tags": tags.normalise(publication.tags)}
    if changed := {field: value for field, value in labels.items() if value and value != getattr(theorem, field)}:
        theorem.save(update_fields=assign(theorem, changed))
    if publication.description not in ("", theorem.description):
        editing.describe(publication.account, theorem, publication.description, "It was replaced.")


def _swap(new: dict[Theorem, Version]) -> None:
    ids, module_ids = [theorem.pk for theorem in new], [version.module_id for version in new.values()]
    versions.require_current(versions.imports_of(module_ids))
    # What imports outdated work is outdated already.
    above = versions.modules_above([theorem.module_id for theorem in new if not theorem.is_outdated])
    if circular := dependencies.listed([theorem for theorem, version in new.items() if version.module_id in above]):
        reason = "would import its own earlier version, or work that rests on something which is being replaced"
        raise Rejection("import_cycle", f"{circular} {reason}.")
    importers = Theorem.objects.filter(module__in=above, is_outdated=False).exclude(pk__in=ids)
    outdated = list(importers.values_list("pk", flat=True))

    proofs = resting_on([*ids, *outdated]).filter(status__in=Submission.CHECKED)
    verdicts.revoke(next(iter(new)).environment, proofs, Rejection(OUTDATED, REPLACED + verdicts.TRIED_AGAIN))
    Theorem.objects.filter(pk__in=outdated).update(is_outdated=True)
    texts = [[each.preamble for each in new.values()], [each.formal_statement for each in new.values()]]
    sql.run(SWAP, [timezone.now(), ids, module_ids, *texts])
    versions.retire({theorem.module_id: theorem.pk for theorem in new})
    call_off(ids)
    Audit.objects.filter(theorem__in=ids).delete()
    Signature.objects.filter(theorem__in=ids).delete()
    signatures.index_on_commit(ids)
    replaced.send(Theorem, theorem_ids=ids)


def resting_on(theorem_ids: Collection[UUID]) -> QuerySet[Submission]:
    """The submissions of these, and those that import one of them."""
    own = Submission.objects.filter(theorem__in=theorem_ids).values_list("pk", flat=True)
    importing = SubmissionImport.objects.filter(imported__in=theorem_ids).values_list("submission", flat=True)
    return Submission.objects.filter(pk__in=list(own.union(importing)))


def call_off(theorem_ids: Collection[UUID]) -> None:
    waiting = Recompilation.objects.filter(theorem__in=theorem_ids)
    jobs.drop(Job.objects.filter(pk__in=waiting.values("job")))
    waiting.delete()


@transaction.atomic
def catch_up(environment_id: int, replaced_ids: Collection[UUID]) -> None:
    """Queue what is still outdated and rests on these. Repeating it, or naming too many, is harmless."""
    lock_environment(environment_id)
    near = {*replaced_ids, *(importer for importer, _ in versions.importers(replaced_ids))}
    creators = dict(
        Theorem.objects.filter(pk__in=near, is_outdated=True, recompilation=None).values_list("pk", "creator")
    )
    ready = list(creators.keys() - versions.importing_outdated(list(creators)))
    queued = jobs.enqueue_many(KIND, [(creators[pk], environment_id) for pk in ready])
    Theorem.objects.filter(pk__in=ready).exclude(recompile_error="").update(recompile_error="")
    Recompilation.objects.bulk_create(
        Recompilation(theorem_id=pk, job=job) for pk, job in zip(ready, queued, strict=True)
    )
    must_wait = SubmissionImport.objects.filter(submission=OuterRef("pk"), imported__is_outdated=True)
    proofs = resting_on(replaced_ids).filter(IS_OUTDATED, ~Exists(must_wait), theorem__is_outdated=False)
    rejudging.order(proofs, REPLACED, strict=True)
    versions.delete_unused(environment_id)


def _recompile(job: Job, judge: Judge) -> jobs.Write:
    theorem = Theorem.objects.filter(recompilation__job=job).first()
    if theorem is None:  # replaced or deleted since the job was claimed
        return lambda: None
    imported = versions.imported_by(theorem)
    imported_ids = [each.module_id for each in imported]
    outcome: Published | Rejection
    try:
        dependencies.require_up_to_date(imported)
        had_metaprograms = Theorem.objects.filter(pk=theorem.pk, module__has_metaprograms=True).exists()
        imports = dependencies.closure(imported_ids)
        outcome = judge.publish(modules.draft_of(theorem), imports, allow_metaprograms=had_metaprograms)
    except Rejection as rejection:
        outcome = rejection

    def write() -> None:
        versions.require_unchanged([theorem, *imported])
        if isinstance(outcome, Rejection):
            return _leave_outdated(job, outcome)
        module = modules.store(job.environment_id, outcome, imported_ids)
        _swap({theorem: Version(module.pk, theorem.preamble, theorem.formal_statement)})
        return catch_up(job.environment_id, [theorem.pk])

    return write


def _leave_outdated(job: Job, rejection: Rejection) -> None:
    theorem = Theorem.objects.get(recompilation__job=job)
    _, theorem.recompile_error = modules.worded(theorem, rejection)
    theorem.save(update_fields=["recompile_error"])
    Recompilation.objects.filter(job=job).delete()


KIND = jobs.Kind("recompilation", _recompile, _leave_outdated)
