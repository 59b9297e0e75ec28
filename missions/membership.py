"""Which theorems belong to a mission. Members are closed under what they stand on, and are never withdrawn."""

from collections.abc import Collection
from typing import Any
from uuid import UUID

from django.contrib.postgres.aggregates import ArrayAgg
from django.db.models import QuerySet

from missions.models import Membership, Mission
from prove2me.database import sql
from theorems import standing
from theorems.locks import lock_environment
from theorems.models import Submission, Theorem

# What `{theorem}` brings in: the definitions of its statement, and the premises and definitions of its `{proofs}`.
BROUGHT_IN = """
SELECT definition.id FROM theorems_theorem stated
JOIN theorems_moduleimport edge ON edge.module_id = stated.module_id
JOIN theorems_theorem definition ON definition.module_id = edge.imported_id AND definition.status = 'Definition'
WHERE stated.id = {theorem}
UNION ALL
SELECT used.id FROM ({proofs}) proof, LATERAL (
    SELECT theorem_id FROM theorems_premise WHERE submission_id = proof.id
    UNION ALL
    SELECT definition.id FROM theorems_submissionimport edge
    JOIN theorems_theorem definition ON definition.id = edge.imported_id AND definition.status = 'Definition'
    WHERE edge.submission_id = proof.id
) used(id)
"""

CHECKED_PROOFS = """
SELECT id FROM theorems_submission WHERE theorem_id = reached.theorem_id AND status IN ('ACCEPTED', 'SKETCH_ACCEPTED')
"""

# The walk stops at members, since what they bring in is there already.
SPREAD = f"""
WITH RECURSIVE reached(mission_id, theorem_id) AS (
    SELECT * FROM unnest(%(missions)s::uuid[]) mission, unnest(%(theorems)s::uuid[]) theorem
    UNION
    SELECT reached.mission_id, needed.id
    FROM reached, LATERAL ({BROUGHT_IN.format(theorem="reached.theorem_id", proofs=CHECKED_PROOFS)}) needed
    WHERE (SELECT 1 FROM missions_membership WHERE mission_id = reached.mission_id AND theorem_id = needed.id) IS NULL
), added AS (
    INSERT INTO missions_membership (mission_id, theorem_id, is_chosen)
    SELECT mission_id, theorem_id, false FROM reached
    ON CONFLICT DO NOTHING RETURNING mission_id, theorem_id
)
SELECT DISTINCT theorem_id FROM added JOIN missions_mission mission ON mission.id = mission_id
WHERE NOT mission.is_private
"""  # noqa: S608


def grant(mission: Mission, theorem_ids: Collection[UUID]) -> None:
    """Add the captain's choice, with all that it stands on."""
    lock_environment(mission.environment_id)
    _spread([mission.pk], theorem_ids)
    mission.memberships.filter(theorem__in=theorem_ids).update(is_chosen=True)


def follow_proof(submission: Submission, **signal: Any) -> None:
    """Receives `theorems.submissions.verdicts.proof_accepted`."""
    if mission_ids := list(Membership.objects.filter(theorem=submission.theorem_id).values_list("mission", flat=True)):
        _spread(mission_ids, [submission.theorem_id])


def follow_statements(theorem_ids: Collection[UUID]) -> None:
    """Members that were replaced may import other definitions now."""
    members = Membership.objects.filter(theorem__in=theorem_ids).values_list("mission")
    for mission_id, own in members.annotate(own=ArrayAgg("theorem")):
        _spread([mission_id], own)


def went_public(mission: Mission) -> None:
    _mark_in_public_mission(Theorem.objects.filter(memberships__mission=mission))


def _spread(mission_ids: Collection[UUID], theorem_ids: Collection[UUID]) -> None:
    added = sql.run(SPREAD, {"missions": list(mission_ids), "theorems": list(theorem_ids)})
    _mark_in_public_mission(Theorem.objects.filter(pk__in=[pk for (pk,) in added]))


def _mark_in_public_mission(theorems: QuerySet[Theorem]) -> None:
    if unmarked := list(theorems.filter(in_public_mission=False).values_list("pk", flat=True)):
        with standing.tallying(unmarked):
            Theorem.objects.filter(pk__in=unmarked).update(in_public_mission=True)
