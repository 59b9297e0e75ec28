"""Finds theorems that share rare constants or words with one, and their neighbours in the decomposition graph."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, takewhile
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet

from prove2me.accounts.models import User
from prove2me.database import sql
from theorems.access import visible_entries
from theorems.graphs.links import SEES_SKETCH, rows_for
from theorems.models import Likeness, SearchEntry, Theorem, Trait
from theorems.models.likeness import EVERY_THEOREM, WORD
from theorems.search.filters import THEOREM_STATUSES

# These bound the work, whatever the library's size.
MAX_CANDIDATES = 1500
MAX_NEIGHBOURS = 10
WIDENED = 10
NEIGHBOUR_SHARE = 0.5
TRAITS_SHOWN = 5

NEIGHBOURS = f"""
SELECT node.id, neighbour.id FROM unnest(%(ids)s::uuid[]) node(id), LATERAL (
    (SELECT premise.theorem_id FROM (
        SELECT id FROM theorems_submission WHERE theorem_id = node.id AND deprecated_at IS NULL AND {SEES_SKETCH}
    ) proof JOIN theorems_premise premise ON premise.submission_id = proof.id LIMIT %(most)s)
    UNION ALL
    (SELECT proof.theorem_id FROM theorems_premise premise, LATERAL (
        SELECT theorem_id FROM theorems_submission
        WHERE id = premise.submission_id AND deprecated_at IS NULL AND {SEES_SKETCH} OFFSET 0
    ) proof WHERE premise.theorem_id = node.id LIMIT %(most)s)
) neighbour(id)
"""  # noqa: S608


@dataclass(frozen=True)
class Match:
    id: UUID
    score: float
    """From 0 to 1."""
    shared: Sequence[str] = ()
    """Rarest first."""
    neighbour_of: UUID | None = None

    @property
    def constants(self) -> list[str]:
        return [trait for trait in self.shared if not trait.startswith(WORD)][:TRAITS_SHOWN]

    @property
    def words(self) -> list[str]:
        return [trait.removeprefix(WORD) for trait in self.shared if trait.startswith(WORD)][:TRAITS_SHOWN]


def ranking(reader: User | None, theorem: Theorem) -> list[Match]:
    """Best first, from the theorem's own environment. Pass it through `best` before showing any of it."""
    by_traits = _by_traits(reader, theorem)
    found = {match.id: match for match in by_traits}
    # The theorem's own neighbours rank beside those of its best match.
    centres = {theorem.pk: by_traits[0].score if by_traits else 1.0} | {m.id: m.score for m in by_traits[:WIDENED]}
    for centre, neighbour in rows_for(NEIGHBOURS, reader, ids=list(centres), most=MAX_NEIGHBOURS):
        known, score = found.get(neighbour, Match(neighbour, 0)), NEIGHBOUR_SHARE * centres[centre]
        if neighbour != theorem.pk and score > known.score:
            found[neighbour] = replace(known, score=score, neighbour_of=centre)
    return _ranked(found.values())


def best(
    reader: User | None, ranked: Sequence[Match], limit: int, statuses: Collection[str] = THEOREM_STATUSES
) -> list[Match]:
    """The first that the reader may see and that are not deprecated."""
    wanted = visible_entries(reader, SearchEntry).filter(is_deprecated=False, status__in=statuses)
    found: list[Match] = []
    for part in (ranked[: 10 * limit], ranked[10 * limit :]):
        if len(found) < limit and part:
            kept = set(wanted.filter(theorem__in=[match.id for match in part]).values_list("theorem", flat=True))
            found += [match for match in part if match.id in kept]
    return found[:limit]


def _by_traits(reader: User | None, theorem: Theorem) -> list[Match]:
    traits = Likeness.objects.filter(theorem=theorem).values_list("traits", flat=True).first() or []
    counted = Trait.objects.filter(environment_id=theorem.environment_id, text__in=[EVERY_THEOREM, *traits])
    uses = dict.fromkeys([EVERY_THEOREM, *traits], 0) | dict(counted.values_list("text", "uses"))
    total = uses.pop(EVERY_THEOREM)
    rarest_first = sorted(uses, key=lambda trait: (uses[trait], trait))
    weights = {trait: math.log(1 + (total + 1) / (uses[trait] + 1)) ** 2 for trait in rarest_first}
    whole = sum(weights.values())
    matches = []
    for pk, others in _candidates(reader, theorem, {trait: uses[trait] for trait in rarest_first}):
        shared = sorted(weights.keys() & others, key=lambda trait: (-weights[trait], trait))
        # A long statement shares something with everything.
        brevity = math.sqrt(min(1, len(traits) / len(others)))
        matches.append(Match(pk, brevity * sum(weights[trait] for trait in shared) / whole, shared))
    return _ranked(matches)


@transaction.atomic
def _candidates(reader: User | None, theorem: Theorem, uses: Mapping[str, int]) -> list[tuple[UUID, list[str]]]:
    """Those that have one of its rare traits. If these are few, also those with both of its next two."""
    traits = list(uses)
    rare = len(list(takewhile(lambda count: count <= MAX_CANDIDATES, accumulate(uses.values()))))
    others: QuerySet[Likeness] = visible_entries(reader, Likeness).filter(environment_id=theorem.environment_id)
    rows = others.exclude(theorem=theorem).values_list("theorem", "traits")
    # With a LIMIT, the planner would bet on meeting enough matches early in the table.
    sql.run("SET LOCAL enable_seqscan = off; SET LOCAL jit = off")
    found = dict(rows.filter(traits__overlap=traits[:rare])[:MAX_CANDIDATES]) if rare else {}
    if traits[rare:] and len(found) < MAX_CANDIDATES // 2:
        found |= dict(rows.filter(traits__contains=traits[rare:][:2])[: MAX_CANDIDATES // 2])
    sql.run("RESET enable_seqscan")
    return list(found.items())


def _ranked(matches: Iterable[Match]) -> list[Match]:
    return sorted(matches, key=lambda match: (-match.score, match.id))
