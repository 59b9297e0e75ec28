"""Accounts' counts and trust. One definition serves both the running totals and the recount."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from uuid import UUID

from django.db import transaction
from django.db.models import Count, F, Q, QuerySet, Sum

from prove2me.accounts.models import User
from theorems.locks import lock_environment
from theorems.models import Environment, Submission, Theorem, Vote

COUNTERS = ("trust", "solved_count", "submitted_count", "private_solved_count", "private_submitted_count")

Tally = Counter[tuple[UUID, str]]
"""By account and counter."""


def earned_on(theorems: QuerySet[Theorem]) -> Tally:
    """What these theorems and their submissions are worth, and to whom."""
    tally: Tally = Counter()
    for account, private, count in theorems.values_list("creator", "is_private").annotate(count=Count("*")):
        tally[account, "private_submitted_count" if private else "submitted_count"] += count
    accepted = Submission.objects.filter(theorem__in=theorems, status=Submission.Status.ACCEPTED)
    solved = accepted.values_list("author", "is_private").annotate(count=Count("theorem", distinct=True))
    for account, private, count in solved:
        tally[account, "private_solved_count" if private else "solved_count"] += count
    is_earned = Q(in_public_mission=True) | ~Q(first_solution__author=F("creator"))
    firsts = theorems.filter(is_earned, first_solution__isnull=False, is_private=False)
    for account, count in firsts.values_list("first_solution__author").annotate(count=Count("*")):
        tally[account, "trust"] += count
    for votes, author in (
        (Vote.objects.filter(theorem__in=theorems), "theorem__creator"),
        (Vote.objects.filter(submission__theorem__in=theorems), "submission__author"),
    ):
        for account, total in votes.exclude(voter=F(author)).values_list(author).annotate(total=Sum("value")):
            tally[account, "trust"] += total
    return tally


@contextmanager
def tallying(theorem_ids: Collection[UUID]) -> Iterator[None]:
    """Wrap any change to what these theorems are worth. The caller holds their environment's lock."""
    theorems = Theorem.objects.filter(pk__in=list(theorem_ids))
    before = earned_on(theorems)
    yield
    change = earned_on(theorems)
    change.subtract(before)
    _add(change)


@transaction.atomic
def recount() -> None:
    for environment_id in Environment.objects.order_by("pk").values_list("pk", flat=True):
        lock_environment(environment_id)
    change = earned_on(Theorem.objects.all())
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
