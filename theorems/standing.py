"""Accounts' counts and trust. One definition serves both the running totals and the recount."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from uuid import UUID

from django.db import transaction
from django.db.models import Count, F, OuterRef, Subquery, Sum
from django.db.models.functions import Coalesce

from prove2me.accounts.models import COUNTERS, User
from prove2me.database import sql
from theorems.locks import lock_environment
from theorems.models import Environment, Rating, Submission, Theorem, Vote

Tally = Counter[tuple[UUID, str]]
"""By account and counter."""


# One statement, since every verdict runs it twice.
EARNINGS = """
WITH theorem AS NOT MATERIALIZED (SELECT * FROM theorems_theorem WHERE {chosen}),
proof AS NOT MATERIALIZED (SELECT proof.* FROM theorems_submission proof JOIN theorem ON theorem.id = proof.theorem_id)
SELECT creator_id, CASE WHEN is_private THEN 'private_submitted_count' ELSE 'submitted_count' END, count(*)
FROM theorem GROUP BY 1, 2
UNION ALL
SELECT author_id, CASE WHEN is_private THEN 'private_solved_count' ELSE 'solved_count' END, count(DISTINCT theorem_id)
FROM proof WHERE status = 'ACCEPTED' GROUP BY 1, 2
UNION ALL
SELECT first.author_id, 'trust', count(*)
FROM theorem JOIN theorems_submission first ON first.id = theorem.first_solution_id
WHERE NOT theorem.is_private AND (theorem.in_public_mission OR first.author_id <> theorem.creator_id) GROUP BY 1
UNION ALL
SELECT creator_id, 'trust', sum(value) FROM theorem JOIN theorems_vote vote ON vote.theorem_id = theorem.id
WHERE voter_id <> creator_id AND NOT is_private GROUP BY 1
UNION ALL
SELECT author_id, 'trust', sum(value) FROM proof JOIN theorems_vote vote ON vote.submission_id = proof.id
WHERE voter_id <> author_id AND NOT is_private GROUP BY 1
"""


def earned_on(theorem_ids: Collection[UUID] | None) -> Tally:
    """What these theorems and their submissions are worth, and to whom. None stands for all theorems."""
    tally: Tally = Counter()
    chosen = "true" if theorem_ids is None else "id = ANY(%(ids)s::uuid[])"
    for account, counter, amount in sql.run(EARNINGS.format(chosen=chosen), {"ids": list(theorem_ids or ())}):
        tally[account, counter] += amount
    return tally


@contextmanager
def tallying(theorem_ids: Collection[UUID]) -> Iterator[None]:
    """Wrap any change to what these theorems are worth. The caller holds their environment's lock."""
    before = earned_on(theorem_ids)
    yield
    change = earned_on(theorem_ids)
    change.subtract(before)
    _add(change)


@transaction.atomic
def recount() -> None:
    """Derive every stored counter again: those of accounts, and the votes on theorems and submissions."""
    lock_environment(*Environment.objects.values_list("pk", flat=True))
    for target, rows in (("theorem", Theorem.objects), ("submission", Submission.objects)):
        votes = Vote.objects.filter(**{target: OuterRef("pk")}).values(target).annotate(total=Sum("value"))
        total = Coalesce(Subquery(votes.values("total")), 0)
        rows.exclude(vote_count=total).update(vote_count=total)
    change = earned_on(None)
    for account, ratings in Rating.objects.values_list("rater").annotate(Count("pk")).order_by():
        change[account, "rating_count"] = ratings
    for account, *counts in User.objects.values_list("pk", *COUNTERS):
        change.subtract({(account, counter): count for counter, count in zip(COUNTERS, counts, strict=True)})
    _add(change)


def _add(change: Tally) -> None:
    updates: dict[UUID, dict[str, object]] = defaultdict(dict)
    for (account, counter), amount in change.items():
        if amount:
            updates[account][counter] = F(counter) + amount
    # In one order, or two environments' transactions could deadlock.
    for account in sorted(updates):
        User.objects.filter(pk=account).update(**updates[account])
