"""What a theorem's statement and each of its checked proofs import."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from django.db.models import Exists, F, OuterRef, Value

from prove2me.accounts.models import User
from theorems.access import visible_submissions, visible_theorems
from theorems.graphs.dead_sketches import dead_lemmas
from theorems.models import Premise, Submission, Theorem

CHILD_FIELDS = ("name", "title", "status", "deprecated_at", "environment__revision")


@dataclass(frozen=True)
class Decomposition:
    submission_id: UUID | None
    created_by: UUID
    created_at: datetime
    deprecated_at: datetime | None
    deprecated_by: UUID | None
    children: list[Theorem]
    """Each also has `ordinal` and `used`."""
    dead_lemmas: Sequence[Theorem] = ()


def decompositions_of(reader: User | None, theorem: Theorem) -> list[Decomposition]:
    """The statement's first, then the proofs', oldest first. Deprecated ones are here too, and say so."""
    children = visible_theorems(reader).select_related("environment").only(*CHILD_FIELDS)
    of_statement = children.filter(module__importers__module=theorem.module_id).annotate(
        ordinal=F("module__importers__ordinal"), used=Value(True)
    )
    found = [
        Decomposition(None, theorem.creator_id, theorem.created_at, None, None, [*of_statement.order_by("ordinal")])
    ]

    proofs = visible_submissions(reader).filter(theorem=theorem, status__in=Submission.CHECKED)
    of_proofs = children.filter(importing_submissions__submission__in=proofs).annotate(
        proof_id=F("importing_submissions__submission"),
        ordinal=F("importing_submissions__ordinal"),
        used=Exists(Premise.objects.filter(submission=OuterRef("proof_id"), theorem=OuterRef("pk"))),
    )
    by_proof: dict[UUID, list[Theorem]] = defaultdict(list)
    for child in of_proofs.order_by("ordinal"):
        by_proof[child.proof_id].append(child)
    rows = proofs.order_by("created_at", "pk").values_list(
        "pk", "author", "created_at", "deprecated_at", "deprecated_by"
    )
    dead = dead_lemmas(list(by_proof))
    found += [Decomposition(*row, by_proof[row[0]], dead[row[0]]) for row in rows]
    return [each for each in found if each.children]
