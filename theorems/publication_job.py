"""The job that judges one publication and, if it passes, gives it its name."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import partial

from django.db.models.functions import Now

from lean_worker import messages
from lean_worker.diagnostics import Diagnostic
from lean_worker.errors import Rejection
from lean_worker.judge import Judge, Published
from prove2me import waiting
from theorems import imports, jobs, modules, standing, tags
from theorems.locks import lock_environment
from theorems.models import Job, Module, Publication, Theorem
from theorems.models.jobs import SERVICE_ERROR

Status = Publication.Status


def run(job: Job, judge: Judge) -> jobs.Write:
    publication = job.publications.get()
    draft = modules.draft_of(publication)
    try:
        require_free_name(publication)
        names = judge.platform_imports(draft.text)
        imported = imports.find(job, names)
        imports.require_all(job, names, imported)
        modules.require_importable(imported, private=publication.is_private)
        job.publications.filter(status=Status.PENDING).update(status=Status.COMPILING, updated_at=Now())
        closure = imports.closure([each.module_id for each in imported])
        published = judge.publish(draft, closure, allow_metaprograms=job.account.is_admin)
    except Rejection as rejection:
        return partial(fail, publication, rejection)
    return partial(_store, publication, published, imported)


def _store(publication: Publication, published: Published, imported: Sequence[Theorem]) -> None:
    lock_environment(publication.environment_id)
    try:
        # Either may have changed while Lean ran.
        require_free_name(publication)
        current = Theorem.objects.filter(pk__in=[each.pk for each in imported]).only(*imports.FIELDS)
        modules.require_importable(list(current), private=publication.is_private)
    except Rejection as rejection:
        fail(publication, rejection)
    else:
        module = modules.store(publication.environment_id, published, [each.module_id for each in imported])
        attach(publication, module, published.diagnostics)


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
