"""What goes into a download. Rows are counted and measured before any text is read."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from graphlib import TopologicalSorter
from uuid import UUID

from django.db.models import Func, IntegerField, QuerySet, Sum

from prove2me.accounts.models import User
from prove2me.database import sql
from prove2me.errors import Conflict, Invalid, TooLarge
from theorems.access import visible_submissions, visible_theorems
from theorems.models import Module, Submission, Theorem
from theorems.submissions import submitting

MAX_FILES = 30_000
MAX_MEBIBYTES = 64

# Each step of both walks is a subquery on an index, so that a long chain takes linear time whatever the planner knows.
# PostgreSQL stops a recursion once LIMIT is met.
PROOFS = """
WITH RECURSIVE reached(id) AS (
    SELECT %s::uuid
    UNION
    SELECT unnest(ARRAY(
        SELECT (SELECT first_solution_id FROM theorems_theorem WHERE id = premise.theorem_id)
        FROM theorems_premise premise WHERE premise.submission_id = reached.id
    )) FROM reached
)
SELECT id,
       (SELECT theorem_id FROM theorems_submission WHERE id = reached.id),
       ARRAY(SELECT theorem_id FROM theorems_premise WHERE submission_id = reached.id ORDER BY theorem_id)
FROM reached LIMIT %s
"""

MODULES = """
WITH RECURSIVE reached(id) AS (
    SELECT unnest(%s::uuid[])
    UNION
    SELECT unnest(ARRAY(SELECT imported_id FROM theorems_moduleimport WHERE module_id = reached.id)) FROM reached
)
SELECT id FROM reached LIMIT %s
"""


@dataclass(frozen=True)
class Proof:
    id: UUID
    theorem_name: str
    module_name: str
    proof_type: str
    author: str
    source: str


@dataclass(frozen=True)
class Contents:
    published: Sequence[Theorem]
    """Each with its `creator` and its `module`."""
    proofs: Sequence[Proof] = ()
    """Each comes after the proofs of its premises."""


def statement(reader: User | None, theorem: Theorem) -> Contents:
    """The theorem and all that it imports."""
    submitting.require_up_to_date([theorem])
    return Contents(_published(reader, [theorem.module_id], Submission.objects.none()))


def whole_proof(reader: User | None, theorem: Theorem, chosen: Submission | None = None) -> Contents:
    """`chosen` or else the first proof, each premise's first proof, and all that these and their statements import."""
    if chosen and chosen.theorem_id != theorem.pk:
        raise Invalid("wrong_theorem", f"That submission is not one of {theorem.name}: check both ids.")
    if chosen and chosen.status != Submission.Status.ACCEPTED:
        raise Conflict("not_accepted", f"That submission is {chosen.status}: only an ACCEPTED one has a certificate.")
    last = chosen.pk if chosen else Theorem.objects.values_list("first_solution", flat=True).get(pk=theorem.pk)
    if last is None:
        raise Conflict("not_settled", f"{theorem.name} is Open: only a Proved or Disproved theorem has a certificate.")
    rows = sql.run(PROOFS, [last, MAX_FILES + 1])
    _require_few(len(rows))
    proof_of = {theorem_id: pk for pk, theorem_id, _ in rows}
    if any(theorem.pk in premises for _, _, premises in rows):
        raise Conflict(
            "circular_proof",
            f"That submission uses a lemma whose first proof uses {theorem.name} itself: certify another submission.",
        )
    submissions = visible_submissions(reader).filter(pk__in=list(proof_of.values()))
    _require_all(submissions.count(), rows)
    stated = submissions.values_list("theorem__module_id", flat=True)
    imported = submissions.filter(imports__isnull=False).values_list("imports__imported__module_id", flat=True)
    published = _published(reader, {theorem.module_id, *stated, *imported.distinct()}, submissions)

    fields = ("pk", "theorem__name", "theorem__module_name", "proof_type", "author__username", "source")
    proofs = {row[0]: Proof(*row) for row in submissions.values_list(*fields)}
    _require_all(submissions.filter(status=Submission.Status.ACCEPTED).count(), rows)
    order = TopologicalSorter({theorem_id: premises for _, theorem_id, premises in rows}).static_order()
    return Contents(published, [proofs[proof_of[theorem_id]] for theorem_id in order])


def imported_by(theorem: Theorem) -> set[UUID]:
    """The theorem's module and all that it imports, directly or not."""
    return set(_closure([theorem.module_id]))


def _closure(module_ids: Collection[UUID | None]) -> list[UUID]:
    return [pk for (pk,) in sql.run(MODULES, [list(module_ids), MAX_FILES + 1])]


def _published(reader: User | None, module_ids: Collection[UUID], beside: QuerySet[Submission]) -> list[Theorem]:
    closure = _closure(module_ids)
    _require_few(len(closure) + beside.count())
    if _size(Module.objects.filter(pk__in=closure), "text") + _size(beside, "source") > MAX_MEBIBYTES << 20:
        raise _too_large(f"{MAX_MEBIBYTES} MiB of Lean")
    rows = visible_theorems(reader).filter(module__in=closure).select_related("module", "creator")
    published = list(rows.only("module_name", "title", "source", "module__text", "creator__username"))
    _require_all(len(published), closure)
    return sorted(published, key=lambda each: each.module_name)


def _size(rows: QuerySet[Module] | QuerySet[Submission], field: str) -> int:
    length = Func(field, function="octet_length", output_field=IntegerField())
    return int(rows.aggregate(size=Sum(length, default=0))["size"])


def _require_few(files: int) -> None:
    if files > MAX_FILES:
        raise _too_large(f"{MAX_FILES:,} Lean files")


def _too_large(limit: str) -> TooLarge:
    return TooLarge(
        "download_too_large", f"A download holds at most {limit}, and this needs more: download its lemmas instead."
    )


def _require_all(visible: int, needed: Collection[object]) -> None:
    """Whoever sees a theorem sees all that it rests on. Should that ever fail, nothing private leaves.

    It also fails if private work is replaced or deleted between two queries, so that no download mixes two versions.
    """
    if visible != len(needed):
        raise Conflict("incomplete", "Part of what this rests on has just changed, or is hidden from you: try again.")
