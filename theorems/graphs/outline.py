"""What some theorems really rest on, and what rests on one, for a person to read. Unused imports play no part."""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from django.db.models import Q, QuerySet

from prove2me.accounts.models import User
from theorems.access import VISIBLE_SUBMISSION, visible_submissions, visible_theorems
from theorems.graphs.dead_sketches import mark_dead
from theorems.graphs.links import rows_for
from theorems.models import ModuleImport, Submission, Theorem
from theorems.models.theorems import NAMING

MAX_THEOREMS = 1000

# The proof that settled a theorem, or all its sketches while it is open. OFFSET 0 keeps each step a lookup by index.
PROOFS = f"""
SELECT proof.id, proof.created_at, ARRAY(SELECT theorem_id FROM theorems_premise WHERE submission_id = proof.id) AS uses
FROM (SELECT status, first_solution_id FROM theorems_theorem WHERE id = reached.id OFFSET 0) stated, LATERAL (
    SELECT id, created_at FROM theorems_submission
    WHERE %(under_settled)s AND id = stated.first_solution_id AND {VISIBLE_SUBMISSION}
    UNION ALL
    SELECT id, created_at FROM theorems_submission
    WHERE stated.status = 'Open' AND theorem_id = reached.id AND status = 'SKETCH_ACCEPTED' AND deprecated_at IS NULL
      AND {VISIBLE_SUBMISSION}
    OFFSET 0
) proof OFFSET 0
"""

# PostgreSQL walks level by level, and stops once LIMIT is met.
WALK = f"""
WITH RECURSIVE reached(id) AS (
    SELECT unnest(%(roots)s::uuid[])
    UNION
    SELECT unnest(proof.uses) FROM reached, LATERAL ({PROOFS}) proof
)
SELECT reached.id, proof.id, proof.uses
FROM (SELECT id, row_number() OVER () AS place FROM reached LIMIT %(limit)s) reached
LEFT JOIN LATERAL ({PROOFS}) proof ON cardinality(proof.uses) > 0
ORDER BY place, proof.created_at
"""


@dataclass(frozen=True)
class Outline:
    theorems: dict[UUID, Theorem]
    """The nearest to the roots first, and at most `MAX_THEOREMS`."""
    proofs: dict[UUID, dict[Submission, list[UUID]]]
    """By theorem, each proof that uses lemmas, with those. Some may lie past the limit."""

    @property
    def is_cut(self) -> bool:
        used = (pk for proofs in self.proofs.values() for uses in proofs.values() for pk in uses)
        return any(pk not in self.theorems for pk in used)


def outline(reader: User | None, roots: Sequence[Theorem], *, under_settled: bool = True) -> Outline:
    rows = rows_for(WALK, reader, roots=[root.pk for root in roots], under_settled=under_settled, limit=MAX_THEOREMS)
    found = visible_theorems(reader).only(*NAMING).in_bulk({pk for pk, _, _ in rows})
    light = Submission.objects.select_related("author").only(
        "status", "deprecated_at", "proof_type", "author__username"
    )
    submissions = light.in_bulk([proof_id for _, proof_id, _ in rows if proof_id])
    mark_dead(submissions.values())
    theorems = {pk: found[pk] for pk, _, _ in rows if pk in found}
    proofs: dict[UUID, dict[Submission, list[UUID]]] = {pk: {} for pk in theorems}
    for pk, proof_id, uses in rows:
        if pk in theorems and proof_id in submissions:
            proofs[pk][submissions[proof_id]] = uses
    return Outline(theorems, proofs)


def users_of(reader: User | None, used: Theorem) -> QuerySet[Theorem]:
    """Those whose statement imports it, or whose checked proof uses it. To import a definition is to use it."""
    use = Q(imports__imported=used) if used.is_definition else Q(premises__theorem=used)
    proofs = visible_submissions(reader).filter(status__in=Submission.CHECKED, deprecated_at=None)
    by_proof = proofs.filter(use).values("theorem")
    by_statement = ModuleImport.objects.filter(imported=used.module_id).values("module__theorem")
    return visible_theorems(reader).filter(pk__in=by_proof.union(by_statement)).only(*NAMING).order_by("name")


def imported_by(reader: User | None, theorem: Theorem) -> QuerySet[Theorem]:
    """What its own text imports."""
    imported = ModuleImport.objects.filter(module=theorem.module_id).values("imported")
    return visible_theorems(reader).filter(module__in=imported).only(*NAMING).order_by("name")
