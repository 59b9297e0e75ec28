"""The job that judges a publication, or several that stand or fall together, and gives each its name."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from uuid import UUID

from django.db.models.functions import Now

from lean_worker import messages
from lean_worker.diagnostics import Diagnostic
from lean_worker.errors import Rejection
from lean_worker.judge import Judge, Published
from lean_worker.sources import Imports, ModuleRef
from prove2me import waiting
from theorems import standing
from theorems.locks import lock_environment
from theorems.models import Job, Module, Publication, Theorem
from theorems.models.jobs import SERVICE_ERROR
from theorems.publications import dependencies, modules
from theorems.queue import jobs
from theorems.search import tags

Status = Publication.Status
WITHHELD = "withheld"


@dataclass(frozen=True)
class Passed:
    """A publication that the judge has passed, and that has no name yet."""

    publication: Publication
    published: Published
    imported: Sequence[Theorem]
    """Those of its imports that were published before its job."""
    imports: Imports

    @property
    def ref(self) -> ModuleRef:
        return ModuleRef(self.published.key, self.publication.module_name, tuple(self.imports.direct))


def run(job: Job, judge: Judge) -> jobs.Write:
    return judge_together(job, judge, [job.publications.get()])


def judge_together(job: Job, judge: Judge, publications: Sequence[Publication], *, dry: bool = False) -> jobs.Write:
    """Judge them in order; each may import earlier ones. The write publishes all or none, and if `dry` none."""
    siblings = {each.module_name for each in publications} if len(publications) > 1 else set()
    passed: dict[str, Passed] = {}
    rejected: dict[Publication, Rejection] = {}
    for publication in publications:
        try:
            passed[publication.module_name] = _judge(job, judge, publication, siblings, passed)
        except Rejection as rejection:
            rejected[publication] = rejection
    return partial(_store, job, list(passed.values()), rejected, dry=dry)


def _judge(
    job: Job, judge: Judge, publication: Publication, siblings: Collection[str], passed: Mapping[str, Passed]
) -> Passed:
    draft = modules.draft_of(publication)
    require_free_name(publication)
    names = judge.platform_imports(draft.text)
    drafts = [_importable_sibling(name, passed) for name in names if name in siblings]
    others = [name for name in names if name not in siblings]
    imported = dependencies.find(job, others)
    dependencies.require_all(job, others, imported)
    modules.require_importable(imported, private=publication.is_private)
    job.publications.filter(pk=publication.pk, status=Status.PENDING).update(status=Status.COMPILING, updated_at=Now())

    stored = dependencies.closure([each.module_id for each in imported])
    keys = {each.module_name: str(each.module_id) for each in imported}
    keys |= {each.ref.name: each.ref.key for each in drafts}
    closure = dict.fromkeys([*stored.closure, *(ref for each in drafts for ref in (*each.imports.closure, each.ref))])
    unstored = {each.published.key: each.published.frozen for each in passed.values()}
    needed = Imports([keys[name] for name in names], list(closure), lambda key: unstored.get(key) or stored.fetch(key))
    published = judge.publish(draft, needed, allow_metaprograms=job.account.is_admin)
    return Passed(publication, published, imported, needed)


def _importable_sibling(name: str, passed: Mapping[str, Passed]) -> Passed:
    if name not in passed:
        raise Rejection("unknown_import", f"unknown import: {name}. That draft must come before this one, and compile.")
    if not passed[name].publication.is_definition:
        reason = "Imported platform theorems must be Proved at submission time"
        raise Rejection("unproved_import", f"{reason}, and {name} is only a draft.")
    return passed[name]


def _store(job: Job, passed: Sequence[Passed], rejected: dict[Publication, Rejection], *, dry: bool) -> None:
    if passed:
        lock_environment(job.environment_id)
    for each in passed:
        try:
            # Either may have changed while Lean ran.
            require_free_name(each.publication)
            current = Theorem.objects.filter(pk__in=[theorem.pk for theorem in each.imported]).only(
                *dependencies.FIELDS
            )
            modules.require_importable(list(current), private=each.publication.is_private)
        except Rejection as rejection:
            rejected[each.publication] = rejection
    if rejected or dry:
        cause = "a check publishes nothing" if dry else "is published only together with the others, and one failed"
        withheld = Rejection(WITHHELD, f"This passed, but {cause}.")
        for publication, why in ({each.publication: withheld for each in passed} | rejected).items():
            fail(publication, why)
        return
    for each in passed:
        module = modules.store(job.environment_id, each.published, [UUID(key) for key in each.imports.direct])
        attach(each.publication, module, each.published.diagnostics)


def require_free_name(publication: Publication) -> None:
    if Theorem.objects.filter(environment_id=publication.environment_id, module_name=publication.module_name).exists():
        raise Rejection(
            "name_taken",
            f"The module {publication.module_name} already exists in this environment, "
            f"so the name {publication.name} is taken: choose another.",
        )


def attach(publication: Publication, module: Module, remarks: Sequence[Diagnostic] = ()) -> Theorem:
    """Publish a checked module under the publication's name. The caller holds the environment's lock."""
    theorem = Theorem(
        environment_id=publication.environment_id,
        module=module,
        creator_id=publication.account_id,
        status=Theorem.Status.DEFINITION if publication.is_definition else Theorem.Status.OPEN,
        name=publication.name,
        module_name=publication.module_name,
        title=publication.title,
        preamble=publication.preamble,
        formal_statement=publication.formal_statement,
        description=publication.description,
        source=publication.source,
        tags=tags.normalise(publication.tags),
        is_private=publication.is_private,
    )
    with standing.tallying([theorem.pk]):
        theorem.save(force_insert=True)
    publication.theorem = theorem
    _finish(publication, Status.PUBLISHED, diagnostics=modules.draft_of(publication).in_fields(remarks))
    return theorem


def fail(publication: Publication, rejection: Rejection) -> None:
    diagnostics = modules.draft_of(publication).in_fields(rejection.diagnostics)
    renumbered = Rejection(rejection.code, rejection.detail, diagnostics)
    message = messages.for_publication(renumbered, is_problem=not publication.is_definition)
    _finish(publication, Status.FAILED, rejection.code, message, diagnostics)


def give_up(job: Job) -> None:
    for publication in job.publications.all():
        _finish(publication, Status.ERROR, SERVICE_ERROR, jobs.SERVICE_ERROR_MESSAGE)


def _finish(
    publication: Publication, status: str, code: str = "", message: str = "", diagnostics: Sequence[Diagnostic] = ()
) -> None:
    publication.status, publication.error_code, publication.error_message = status, code, message
    publication.diagnostics = [asdict(each) for each in diagnostics]
    publication.save(update_fields=["status", "error_code", "error_message", "diagnostics", "theorem", "updated_at"])
    waiting.announce(publication.pk)


KIND = jobs.Kind("publication", run, give_up)
