"""Who did how much for a set of missions."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from missions.membership import BROUGHT_IN
from missions.models import Mission
from prove2me.accounts.models import User
from prove2me.database import sql
from theorems.graphs.dead_sketches import DEAD_LEMMA

METRICS = ("accepted_solutions", "submitted_problems")
WINDOWS = {"all": None, "month": timedelta(days=30)}
PAGE_SIZE = 20

# A theorem's first solution, and the live sketches that were sent while it was Open, unless it turned out false.
PROOFS_THAT_COUNT = f"""
SELECT parent.first_solution_id AS id WHERE parent.first_solution_id IS NOT NULL
UNION ALL
SELECT sketch.id FROM theorems_submission sketch
WHERE parent.status IN ('Open', 'Proved') AND sketch.theorem_id = parent.id
AND sketch.status IN ('ACCEPTED', 'SKETCH_ACCEPTED') AND sketch.deprecated_at IS NULL
AND sketch.created_at < coalesce(
    (SELECT accepted_at FROM theorems_submission WHERE id = parent.first_solution_id), 'infinity'
)
AND NOT EXISTS (
    SELECT FROM theorems_premise premise JOIN theorems_theorem lemma ON lemma.id = premise.theorem_id
    WHERE premise.submission_id = sketch.id AND {DEAD_LEMMA}
)
"""  # noqa: S608

# Public work stands on public work alone, so only the start of the walk needs a look at visibility.
SCORES = f"""
WITH RECURSIVE reached(id) AS (
    SELECT member.theorem_id FROM missions_membership member
    JOIN missions_mission mission ON mission.id = member.mission_id
    JOIN theorems_theorem chosen ON chosen.id = member.theorem_id
    WHERE member.mission_id = ANY(%(missions)s) AND member.is_chosen AND (mission.is_private OR NOT chosen.is_private)
    UNION
    SELECT needed.id FROM reached JOIN theorems_theorem parent USING (id),
    LATERAL ({BROUGHT_IN.format(theorem="parent.id", proofs=PROOFS_THAT_COUNT)}) needed
)
SELECT account.id, account.username, sum(credit.solved), sum(credit.submitted)
FROM reached JOIN theorems_theorem theorem USING (id)
LEFT JOIN theorems_submission solution ON solution.id = theorem.first_solution_id,
LATERAL (
    VALUES (solution.author_id, solution.accepted_at, 1, 0), (theorem.creator_id, theorem.created_at, 0, 1)
) credit(account_id, earned_at, solved, submitted)
JOIN accounts_user account ON account.id = credit.account_id
WHERE theorem.deprecated_at IS NULL AND account.is_active
AND credit.earned_at >= coalesce(%(since)s::timestamptz, '-infinity')
GROUP BY account.id ORDER BY lower(account.username), account.id
"""  # noqa: S608


@dataclass
class Row:
    user_id: UUID
    username: str
    accepted_solutions: int
    submitted_problems: int
    rank: int = 0

    @property
    def initials(self) -> str:
        words = re.findall(r"[^\W_]+", self.username)
        return (words[0][0] + words[1][0] if len(words) > 1 else "".join(words)[:2]).upper()


@dataclass(frozen=True)
class Leaderboard:
    rows: Sequence[Row]
    my_rank: Row | None
    total: int


def leaderboard(
    reader: User | None, missions: QuerySet[Mission], metric: str = METRICS[0], window: str = "all", page: int = 0
) -> Leaderboard:
    """`missions` must be ones that the reader may see. Equal scores share a rank, and a score of 0 has none."""
    span = WINDOWS[window]
    mission_ids = list(missions.values_list("pk", flat=True))
    scores = sql.run(SCORES, {"missions": mission_ids, "since": timezone.now() - span if span else None})
    everyone = [Row(*columns) for columns in scores]
    ranked = sorted((row for row in everyone if getattr(row, metric)), key=lambda row: -getattr(row, metric))
    ranks: dict[int, int] = {}
    for place, row in enumerate(ranked, start=1):
        row.rank = ranks.setdefault(getattr(row, metric), place)
    mine = next((row for row in ranked if reader and row.user_id == reader.pk), None)
    return Leaderboard(ranked[page * PAGE_SIZE : (page + 1) * PAGE_SIZE], mine, len(ranked))
