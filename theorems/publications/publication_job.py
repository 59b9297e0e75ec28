"""The job that judges a publication, or several that stand or fall together, and gives each its name.

It judges one file in each turn, so other accounts' work goes in between. A file that passes is kept as a module with
no name, which later files of the job can import. The last turn names all of these modules, or deletes them.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from functools import partial
from uuid import UUID

from django.db.models import QuerySet
from django.db.models.functions import Now

from lean_worker.errors import Rejection
from lean_worker.judge import Judge, Published
from lean_worker.sources import Imports
from prove2me import waiting
from theorems import standing
from theorems.access import theorems_open_to
from theorems.declarations import advice, signatures
from theorems.models import Job, ModuleImport, Publication, Theorem
from theorems.models.theorems import Declaration
from theorems.publications import dependencies, modules, predecessors, versions
from theorems.queue import jobs
from theorems.search import tags

Status = Publication.Status
WITHHELD = "withheld"
GONE = "unknown import: private work that this imports was replaced or deleted meanwhile. Send it again."


def run(job: Job, judge: Judge) -> jobs.Write:
    store = judge_one(job, judge, job.publications.get())

    def write() -> None:
        store()
        publish_passed(job)

    return write


def unjudged(job: Job) -> QuerySet[Publication]:
    return job.publications.filter(status__in=Publication.UNFINISHED, checked=None)


def judge_one(
    job: Job,
    judge: Judge,
    publication: Publication,
    on_pass: Callable[[Published, Imports], None] | None = None,
    *,
    check_name: Callable[[Publication], object] | None = None,
    prepare: Callable[[Imports], None] | None = None,
) -> jobs.Write:
    """The write keeps its module or its error, and publishes nothing. Without `check_name`, its name must be free."""
    imported_ids: list[UUID] = []
    try:
        (check_name or predecessors.require_free_name)(publication)
        imported_ids = imports_of(job, judge, publication)
        job.publications.filter(pk=publication.pk, status=Status.PENDING).update(
            status=Status.COMPILING, updated_at=Now()
        )
        imports = dependencies.closure(imported_ids)
        # An earlier draft was compiled against a version that has since been replaced.
        if len({each.name for each in imports.closure}) < len(imports.closure):
            raise Rejection("unknown_import", GONE)
        if prepare:
            prepare(imports)
        published = judge.publish(modules.draft_of(publication), imports, allow_metaprograms=job.account.is_admin)
    except Rejection as rejection:
        importable = theorems_open_to(publication.private_to)
        return partial(_fail_on, imported_ids, publication, advice.with_imports(rejection, job.environment, importable))
    if on_pass:
        on_pass(published, imports)
    return partial(keep, publication, published, imported_ids)


def imports_of(job: Job, judge: Judge, publication: Publication) -> list[UUID]:
    names = judge.platform_imports(modules.draft_of(publication).text)
    siblings = job.publications.filter(module_name__in=names).exclude(pk=publication.pk)
    found = {each.module_name: _module_of_sibling(each) for each in siblings}
    others = [name for name in names if name not in found]
    imported = dependencies.find(job, others)
    dependencies.require_all(job, others, imported)
    modules.require_importable(imported, publication.private_to)
    found |= {each.module_name: each.module_id for each in imported}
    return [found[name] for name in names]


def _module_of_sibling(sibling: Publication) -> UUID:
    name = sibling.module_name
    if sibling.checked_id is None:
        raise Rejection("unknown_import", f"unknown import: {name}. That draft must come before this one, and compile.")
    if not sibling.is_definition:
        reason = "Imported platform theorems must be Proved at submission time"
        raise Rejection("unproved_import", f"{reason}, and {name} is only a draft.")
    return sibling.checked_id


def _fail_on(imported_ids: Sequence[UUID], publication: Publication, rejection: Rejection) -> None:
    versions.require_current(imported_ids)
    fail(publication, rejection)


def keep(publication: Publication, published: Published, imported_ids: Sequence[UUID]) -> None:
    versions.require_current(imported_ids)
    publication.checked = modules.store(publication.environment_id, published, imported_ids)
    publication.diagnostics = [asdict(each) for each in modules.draft_of(publication).in_fields(published.diagnostics)]
    publication.save(update_fields=["checked", "diagnostics", "updated_at"])


def publish_passed(job: Job, *, dry: bool = False) -> None:
    """Once all of the job's files are judged, publish all or none, and if `dry` none."""
    everything = list(job.publications.order_by("created_at"))
    passed = {each: each.checked_id for each in everything if each.checked_id}
    module_ids = list(passed.values())
    for publication, module_id in list(passed.items()):
        try:
            # Either may have changed since Lean started.
            predecessors.require_free_name(publication)
            require_imports(publication, module_id, module_ids)
        except Rejection as rejection:
            fail(publication, rejection)
            del passed[publication]
    if dry or len(passed) < len(everything):
        cause = "a check publishes nothing" if dry else "is published only together with the others, and one failed"
        for publication in passed:
            fail(publication, Rejection(WITHHELD, f"This passed, but {cause}."))
        modules.discard(module_ids)
    else:
        attach(passed)


def require_imports(publication: Publication, module_id: UUID, siblings: Sequence[UUID] = ()) -> None:
    edges = ModuleImport.objects.filter(module=module_id).exclude(imported__in=siblings)
    wanted = list(edges.values_list("imported", flat=True))
    imported = list(Theorem.objects.filter(module__in=wanted).only(*dependencies.FIELDS))
    if len(imported) < len(wanted) or any(each.is_outdated for each in imported):
        raise Rejection("unknown_import", GONE)
    modules.require_importable(imported, publication.private_to)


def attach(module_ids: Mapping[Publication, UUID]) -> list[Theorem]:
    """Publish checked modules under their publications' names. The caller holds the environment's lock."""
    versions.require_current(versions.imports_of(list(module_ids.values())))
    theorems = [_theorem_of(publication, module_id) for publication, module_id in module_ids.items()]
    with standing.tallying(ids := [each.pk for each in theorems]):
        Theorem.objects.bulk_create(theorems)
    signatures.index_on_commit(ids)
    for publication, theorem in zip(module_ids, theorems, strict=True):
        succeed(publication, theorem)
    return theorems


def _theorem_of(publication: Publication, module_id: UUID) -> Theorem:
    declared = {each.attname: getattr(publication, each.attname) for each in Declaration._meta.fields}
    return Theorem(
        environment_id=publication.environment_id,
        module_id=module_id,
        creator_id=publication.account_id,
        status=Theorem.Status.DEFINITION if publication.is_definition else Theorem.Status.OPEN,
        **declared | {"tags": tags.normalise(publication.tags)},
    )


def succeed(publication: Publication, theorem: Theorem) -> None:
    publication.theorem = theorem
    _finish(publication, Status.PUBLISHED)


def fail(publication: Publication, rejection: Rejection) -> None:
    diagnostics, message = modules.worded(publication, rejection)
    publication.diagnostics = [asdict(each) for each in diagnostics]
    _finish(publication, Status.FAILED, rejection.code, message)


def give_up(job: Job, why: jobs.Unjudged) -> None:
    unfinished = list(job.publications.filter(status__in=Publication.UNFINISHED))
    module_ids = [each.checked_id for each in unfinished if each.checked_id]
    for publication in unfinished:
        _finish(publication, Status.ERROR, why.code, why.detail)
    modules.discard(module_ids)


def _finish(publication: Publication, status: str, code: str = "", message: str = "") -> None:
    publication.status, publication.error_code, publication.error_message = status, code, message
    publication.checked = None
    publication.save(
        update_fields=["status", "error_code", "error_message", "diagnostics", "checked", "theorem", "updated_at"]
    )
    waiting.announce(publication.pk)


KIND = jobs.Kind("publication", run, give_up)
