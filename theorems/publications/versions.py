"""Private work can get a new module. This tells current modules from former ones, and finds what imports either."""

from collections.abc import Collection, Mapping
from uuid import UUID

from django.db.models import Q

from prove2me.database import sql
from theorems.models import FormerModule, Module, ModuleImport, Theorem
from theorems.publications import dependencies, modules
from theorems.queue.jobs import Stale

# Each step is a subquery on an index, so that a long chain takes linear time whatever the planner knows.
MODULES_ABOVE = """
WITH RECURSIVE reached(id) AS (
    SELECT unnest(%s::uuid[])
    UNION
    SELECT unnest(ARRAY(SELECT module_id FROM theorems_moduleimport WHERE imported_id = reached.id)) FROM reached
)
SELECT id FROM reached
"""

# Those whose text names `reached.id` in its header, whichever of its modules they were compiled against.
IMPORTERS = """
unnest(ARRAY(
    SELECT (SELECT id FROM theorems_theorem WHERE module_id = edge.module_id) FROM theorems_moduleimport edge
    WHERE edge.imported_id = ANY(
        ARRAY(SELECT module_id FROM theorems_formermodule WHERE theorem_id = reached.id)
        || (SELECT module_id FROM theorems_theorem WHERE id = reached.id)
    )
)) importer(id) WHERE importer.id IS NOT NULL
"""

DIRECT_IMPORTERS = f"SELECT importer.id, reached.id FROM unnest(%s::uuid[]) reached(id), {IMPORTERS}"

WORK_ABOVE = f"""
WITH RECURSIVE reached(id) AS (SELECT unnest(%s::uuid[]) UNION SELECT importer.id FROM reached, {IMPORTERS})
SELECT id FROM reached
"""

UNUSED = """
WITH RECURSIVE former AS (
    SELECT module_id AS id FROM theorems_formermodule
    WHERE (SELECT environment_id FROM theorems_module WHERE id = module_id) = %s
), needed(id) AS (
    SELECT id FROM former WHERE (
        SELECT 1 FROM theorems_moduleimport edge
        WHERE imported_id = former.id
          AND NOT EXISTS (SELECT FROM theorems_formermodule WHERE module_id = edge.module_id) LIMIT 1
    ) IS NOT NULL
    UNION
    SELECT unnest(ARRAY(
        SELECT imported_id FROM theorems_moduleimport edge
        JOIN theorems_formermodule below ON below.module_id = edge.imported_id WHERE edge.module_id = needed.id
    )) FROM needed
)
SELECT id FROM former EXCEPT SELECT id FROM needed
"""


def require_current(module_ids: Collection[UUID]) -> None:
    """For a write that stores what Lean accepted on these modules. Hold the environment's lock.

    None was replaced or deleted, nor anything that it imports. Of a module with no name, pass the imports instead.
    """
    current = Module.objects.filter(pk__in=module_ids, former=None).exclude(theorem__is_outdated=True)
    if current.count() < len(set(module_ids)):
        raise Stale


def require_unchanged(theorems: Collection[Theorem]) -> None:
    """For a write that stores what was found wrong: these rows are still as they were read."""
    now = Theorem.objects.filter(pk__in=[each.pk for each in theorems]).values_list("module", "is_outdated")
    if set(now) != {(each.module_id, each.is_outdated) for each in theorems}:
        raise Stale


def require_same_audience(theorems: Collection[Theorem]) -> None:
    """For a write that was decided by who sees these: none has been deleted, shared or made public since."""
    now = Theorem.objects.filter(pk__in=[each.pk for each in theorems]).values_list("pk", "is_private", "team")
    if set(now) != {(each.pk, each.is_private, each.team_id) for each in theorems}:
        raise Stale


def imports_of(module_ids: Collection[UUID]) -> set[UUID]:
    return set(ModuleImport.objects.filter(module__in=module_ids).values_list("imported", flat=True))


def modules_above(module_ids: Collection[UUID]) -> set[UUID]:
    """These, and all that import them, directly or not."""
    return {pk for (pk,) in sql.run(MODULES_ABOVE, [list(module_ids)])}


def work_above(theorem_ids: Collection[UUID]) -> list[UUID]:
    """These, and the statements and definitions that import them, directly or not, outdated ones included."""
    return [pk for (pk,) in sql.run(WORK_ABOVE, [list(theorem_ids)])]


def importers(theorem_ids: Collection[UUID]) -> list[tuple[UUID, UUID]]:
    """Each statement or definition that imports one of these directly, with that one."""
    return sql.run(DIRECT_IMPORTERS, [list(theorem_ids)])


def importing_outdated(theorem_ids: Collection[UUID]) -> set[UUID]:
    """Those of these that cannot be compiled again yet."""
    imports = Theorem.objects.filter(pk__in=theorem_ids).values_list("pk", flat=True)
    through = ("module__imports__imported__theorem", "module__imports__imported__former__theorem")
    return {pk for path in through for pk in imports.filter(Q((f"{path}__is_outdated", True)))}


def imported_by(theorem: Theorem) -> list[Theorem]:
    """What the names in its header stand for now, in order."""
    header = ModuleImport.objects.filter(module=theorem.module_id).order_by("ordinal")
    names = list(header.values_list("imported__name", flat=True))
    named = Theorem.objects.filter(environment_id=theorem.environment_id, module_name__in=names)
    return sorted(named.only(*dependencies.FIELDS), key=lambda each: names.index(each.module_name))


def retire(theorem_by_module: Mapping[UUID, UUID | None]) -> None:
    FormerModule.objects.bulk_create(
        FormerModule(module_id=module, theorem_id=theorem) for module, theorem in theorem_by_module.items()
    )


def delete_unused(environment_id: int) -> None:
    """Hold the environment's lock."""
    if unused := [pk for (pk,) in sql.run(UNUSED, [environment_id])]:
        modules.discard(unused)
