"""What a publication may stand on, and the module that it becomes."""

from collections.abc import Sequence
from dataclasses import asdict
from uuid import UUID

from django.db.models import Max

from lean_worker import messages
from lean_worker.diagnostics import Diagnostic
from lean_worker.errors import Rejection
from lean_worker.judge import Published
from lean_worker.sources import Draft
from lean_worker.toolchain import judge_version
from theorems.models import Module, ModuleImport, Theorem
from theorems.models.theorems import Declaration
from theorems.publications import dependencies
from theorems.publications.compiled import SharedBuilds


def draft_of(declaration: Declaration) -> Draft:
    if declaration.is_definition:
        return Draft.definition(declaration.module_name, declaration.preamble)
    return Draft.problem(declaration.module_name, declaration.name, declaration.preamble, declaration.formal_statement)


def worded(declaration: Declaration, rejection: Rejection) -> tuple[list[Diagnostic], str]:
    """Its diagnostics and its message, with lines that count from the start of the field that was sent."""
    renumbered = Rejection(rejection.code, rejection.detail, draft_of(declaration).in_fields(rejection.diagnostics))
    return renumbered.diagnostics, messages.for_publication(renumbered, is_problem=not declaration.is_definition)


def require_importable(imported: Sequence[Theorem], private_to: UUID | None) -> None:
    dependencies.require_open_to(private_to, imported)
    unproved = [each for each in imported if each.status in (Theorem.Status.OPEN, Theorem.Status.DISPROVED)]
    if unproved:
        reason = "Imported platform theorems must be Proved at submission time"
        raise Rejection("unproved_import", f"{reason}, and these are not: {dependencies.listed(unproved)}.")


def store(environment_id: int, published: Published, imported_ids: Sequence[UUID]) -> Module:
    draft = published.frozen.draft
    deepest = Module.objects.filter(pk__in=imported_ids).aggregate(depth=Max("depth", default=0))["depth"]
    module = Module.objects.create(
        id=UUID(published.key),
        environment_id=environment_id,
        name=draft.module,
        text=draft.text,
        theorem_name=draft.theorem or "",
        statement_line=draft.statement_line,
        export=published.frozen.export,
        checked_statement=published.checked_statement,
        constants=list(published.constants),
        declared=[asdict(each) for each in published.declared],
        has_metaprograms=published.frozen.has_metaprograms,
        depth=deepest + 1,
        judge_version=judge_version(),
    )
    ModuleImport.objects.bulk_create(
        ModuleImport(module=module, imported_id=imported, ordinal=ordinal)
        for ordinal, imported in enumerate(imported_ids)
    )
    if published.build:
        SharedBuilds().put(published.key, published.build)
    return module


def discard(module_ids: Sequence[UUID]) -> None:
    """Delete modules that have no name, and that only these themselves import."""
    ModuleImport.objects.filter(module__in=module_ids).delete()
    Module.objects.filter(pk__in=module_ids).only("pk").delete()
