"""The open theorems under a root that are worth attacking."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from uuid import UUID

from prove2me.accounts.models import User
from theorems import claims
from theorems.access import VISIBLE_SUBMISSION
from theorems.graphs.closability import rank_leaves
from theorems.graphs.dead_sketches import DEAD_LEMMA
from theorems.graphs.links import rows_for
from theorems.models import Claim, Theorem

# OFFSET 0 keeps a lookup by index from becoming a join, which could scan a whole table at each level of a chain.
LIVE_SKETCHES = f"""
SELECT premises.open FROM theorems_submission sketch, LATERAL (
    SELECT array_agg(lemma.id) FILTER (WHERE lemma.status = 'Open') AS open, bool_or({DEAD_LEMMA}) AS is_dead
    FROM theorems_premise premise,
         LATERAL (SELECT * FROM theorems_theorem WHERE id = premise.theorem_id OFFSET 0) lemma
    WHERE premise.submission_id = sketch.id
) premises
WHERE sketch.theorem_id = reached.id AND sketch.status = 'SKETCH_ACCEPTED' AND sketch.proof_type = 'prove'
  AND sketch.deprecated_at IS NULL AND {VISIBLE_SUBMISSION}
  AND NOT premises.is_dead AND premises.open IS NOT NULL
OFFSET 0
"""

BELOW = f"""
WITH RECURSIVE reached(id) AS (
    SELECT unnest(%(roots)s::uuid[])
    UNION
    SELECT unnest(live.open) FROM reached, LATERAL ({LIVE_SKETCHES}) live
)
SELECT reached.id, (SELECT name FROM theorems_theorem WHERE id = reached.id), live.open
FROM reached LEFT JOIN LATERAL ({LIVE_SKETCHES}) live ON true
"""

# Several roots are ranked under one made-up theorem. It has a premise that stays open, so that no leaf counts it.
TOP, NEVER_PROVED = -1, -2


@dataclass(frozen=True)
class Leaf:
    id: UUID
    name: str
    closability: int
    claim: Claim | None = None
    status = Theorem.Status.OPEN


def open_leaves(reader: User | None, *roots: Theorem) -> list[Leaf]:
    """The whole frontier, highest closability first, in one query. Whoever sees a sketch sees its premises."""
    wanted = {root.pk for root in roots if root.status == Theorem.Status.OPEN}
    if not wanted:
        return []
    names: dict[int, str] = {}
    sketches = {TOP: [[NEVER_PROVED, *(pk.int for pk in wanted)]], NEVER_PROVED: []}
    for theorem_id, name, premises in rows_for(BELOW, reader, roots=list(wanted)):
        names[theorem_id.int] = name
        own = sketches.setdefault(theorem_id.int, [])
        if premises:
            own.append([premise.int for premise in premises])
    ranked = rank_leaves(TOP, sketches)
    for unwanted in (NEVER_PROVED, *(root.pk.int for root in roots if root.deprecated_at or root.is_outdated)):
        ranked.pop(unwanted, None)
    order = sorted(ranked, key=lambda leaf: (-ranked[leaf], leaf))
    return [Leaf(UUID(int=leaf), names[leaf], ranked[leaf]) for leaf in order]


def with_claims(leaves: Sequence[Leaf]) -> list[Leaf]:
    held = claims.live().in_bulk([leaf.id for leaf in leaves])
    return [replace(leaf, claim=held[leaf.id]) if leaf.id in held else leaf for leaf in leaves]
