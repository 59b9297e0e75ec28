"""Status is a least fixed point: a theorem is settled by a checked proof whose premises are all Proved."""

import heapq
import logging
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime
from uuid import UUID

from django.db.models import F, OuterRef, Q, Subquery
from django.utils import timezone

from prove2me.database import sql
from theorems import standing
from theorems.models import Premise, Submission, Theorem, Verdict

logger = logging.getLogger(__name__)

OPEN, PROVED, DISPROVED = Theorem.Status.OPEN, Theorem.Status.PROVED, Theorem.Status.DISPROVED
ACCEPTED, SKETCH, ERROR = Submission.Status.ACCEPTED, Submission.Status.SKETCH_ACCEPTED, Submission.Status.ERROR

CONTRADICTION_CODE = "contradiction"
CONTRADICTION = (
    "Verification service error: this proof passed, but so did one of the opposite, so the judge is at fault. "
    "The theorem keeps its status, and the admins have been alerted."
)

ABOVE = """
WITH RECURSIVE reached(id) AS (
    SELECT unnest(%(start)s::uuid[])
    UNION
    SELECT parent.id FROM reached
    JOIN theorems_premise premise ON premise.theorem_id = reached.id
    JOIN theorems_submission proof ON proof.id = premise.submission_id
    JOIN theorems_theorem parent ON parent.id = proof.theorem_id
    WHERE proof.status IN ('ACCEPTED', 'SKETCH_ACCEPTED') AND (parent.status = 'Open' OR %(through_settled)s)
)
SELECT id FROM reached
"""

STORE = """
UPDATE theorems_theorem theorem SET status = new.status, first_solution_id = new.solution
FROM unnest(%s::uuid[], %s::text[], %s::uuid[]) AS new(id, status, solution)
WHERE theorem.id = new.id
"""


@dataclass(order=True)
class Proof:
    """Ordered so that of two proofs which are both whole, the one that was whole first settles the theorem."""

    whole_since: datetime
    is_not_first: bool
    created_at: datetime
    id: UUID
    theorem_id: UUID = field(compare=False)
    shows: str = field(compare=False)
    status: str = field(compare=False)
    missing: set[UUID] = field(compare=False, default_factory=set)


Settled = dict[UUID, tuple[str, UUID | None]]
"""By theorem: its status and the proof that settles it."""


def settle(theorem_id: UUID) -> None:
    """Bring everything up to date after a theorem has gained a checked proof. Hold the environment's lock.

    Say G has a sketch that uses A and B, and A is Proved. B gains a proof. Then B and all that is Open above it, here
    G, are in doubt. They start as Open, and each proof with no premise missing settles its theorem: first B, which
    completes the sketch, which settles G. Starting from Open is why two sketches that use each other prove nothing.
    """
    _settle([theorem_id], _above([theorem_id], through_settled=False) if _has_just_closed(theorem_id) else set())


def reopen(theorem_ids: Collection[UUID]) -> Settled:
    """The same for theorems that have lost a proof. Gives those that are no longer Proved, or Disproved, as they were.

    If B above loses its proof, B and G start as Open again and nothing settles them, so both are returned.
    """
    return _settle(theorem_ids, _above(theorem_ids, through_settled=True))


def _settle(theorem_ids: Collection[UUID], in_doubt: set[UUID]) -> Settled:
    now = timezone.now()
    proofs = _proofs_touching(theorem_ids, in_doubt, now)
    rows = Theorem.objects.filter(pk__in={*in_doubt, *(proof.theorem_id for proof in proofs)})
    before: Settled = {pk: (status, first) for pk, status, first in rows.values_list("pk", "status", "first_solution")}
    after = before | dict.fromkeys(in_doubt, (OPEN, None))
    verdicts = _derive(proofs, after)

    changed = [proof for proof in proofs if verdicts[proof.id] != proof.status]
    moved = {pk: state for pk, state in after.items() if state != before[pk]}
    with standing.tallying({*moved, *(proof.theorem_id for proof in changed)}):
        for status in (ACCEPTED, SKETCH):
            Submission.objects.filter(pk__in=[proof.id for proof in changed if verdicts[proof.id] == status]).update(
                status=status, accepted_at=now if status == ACCEPTED else None, updated_at=now
            )
        _record_events([proof.id for proof in changed if verdicts[proof.id] != ERROR], now)
        for proof in changed:
            if verdicts[proof.id] == ERROR:
                _record_contradiction(proof.id)
        if moved:
            sql.run(STORE, [list(moved), *map(list, zip(*moved.values(), strict=True))])
    return {pk: before[pk] for pk, (status, _) in moved.items() if before[pk][0] not in (OPEN, status)}


def _has_just_closed(theorem_id: UUID) -> bool:
    """Most verdicts settle nothing, and then nothing above the theorem needs a look."""
    proofs = Submission.objects.filter(theorem_id=theorem_id, theorem__status=OPEN, status=SKETCH)
    return proofs.exclude(premises__theorem__status__in=[OPEN, DISPROVED]).exists()


def _above(theorem_ids: Collection[UUID], *, through_settled: bool) -> set[UUID]:
    return {pk for (pk,) in sql.run(ABOVE, {"start": list(theorem_ids), "through_settled": through_settled})}


def _proofs_touching(theorem_ids: Collection[UUID], in_doubt: Collection[UUID], now: datetime) -> list[Proof]:
    users = Premise.objects.filter(theorem__in=in_doubt).values_list("submission_id", flat=True)
    touching = Q(theorem__in={*theorem_ids, *in_doubt}) | Q(pk__in=list(users))
    rows = Submission.objects.filter(touching, status__in=Submission.CHECKED).values_list(
        "accepted_at", "theorem__first_solution", "created_at", "pk", "theorem_id", "proof_type", "status"
    )
    proofs = {
        pk: Proof(since or now, first != pk, created, pk, theorem, PROVED if kind == "prove" else DISPROVED, status)
        for since, first, created, pk, theorem, kind, status in rows
    }
    premises = Premise.objects.filter(submission__in=list(proofs))
    for proof_id, premise_id, status in premises.values_list("submission_id", "theorem_id", "theorem__status"):
        if status != PROVED or premise_id in in_doubt:
            proofs[proof_id].missing.add(premise_id)
    return list(proofs.values())


def _derive(proofs: list[Proof], theorems: Settled) -> dict[UUID, str]:
    """Settle in `theorems` all that the proofs can, and give each proof's status."""
    verdicts: dict[UUID, str] = {proof.id: SKETCH for proof in proofs}
    waiting_on = defaultdict(list)
    for proof in proofs:
        for premise_id in proof.missing:
            waiting_on[premise_id].append(proof)
    whole = sorted(proof for proof in proofs if not proof.missing)
    while whole:
        proof = heapq.heappop(whole)
        if theorems[proof.theorem_id][0] == OPEN:
            theorems[proof.theorem_id] = (proof.shows, proof.id)
            for parent in waiting_on[proof.theorem_id] if proof.shows == PROVED else ():
                parent.missing.remove(proof.theorem_id)
                if not parent.missing:
                    heapq.heappush(whole, parent)
        verdicts[proof.id] = ACCEPTED if theorems[proof.theorem_id][0] == proof.shows else ERROR
    return verdicts


def _record_events(submission_ids: list[UUID], now: datetime) -> None:
    """Give each sketch that has closed or opened again a verdict that says so, and that repeats its last judgement."""
    in_force = Verdict.objects.filter(submission__in=submission_ids, submission__verdict=F("pk"))
    events = list(in_force.exclude(status=F("submission__status")))
    for each in events:
        each.pk, each.created_at = None, now
        each.status, each.event = (
            (ACCEPTED, Verdict.Event.CLOSED) if each.status == SKETCH else (SKETCH, Verdict.Event.REOPENED)
        )
    put_in_force(events)


def put_in_force(verdicts: list[Verdict], **changes: object) -> None:
    """Store new verdicts, one for each submission, and make `changes` to those submissions."""
    Verdict.objects.bulk_create(verdicts)
    newest = Subquery(Verdict.objects.filter(submission=OuterRef("pk")).order_by("-pk").values("pk")[:1])
    Submission.objects.filter(pk__in=[each.submission_id for each in verdicts]).update(verdict=newest, **changes)


def _record_contradiction(submission_id: UUID) -> None:
    logger.critical("The judge passed both a proof and a disproof: see submission %s", submission_id)
    verdict = Verdict.objects.get(submission=submission_id, submission__verdict=F("pk"))
    verdict.pk, verdict.created_at, verdict.event = None, timezone.now(), Verdict.Event.JUDGED
    verdict.status, verdict.error_code, verdict.error_message = ERROR, CONTRADICTION_CODE, CONTRADICTION
    put_in_force([verdict], status=ERROR, accepted_at=None, updated_at=verdict.created_at)
