"""Finds theorems and definitions in the index that `models.search` describes. docs/library.md gives the rules."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, reduce
from itertools import pairwise
from operator import add, or_
from typing import Any
from uuid import UUID

from django.contrib.postgres.search import SearchQuery
from django.db import transaction
from django.db.models import Case, Count, Q, QuerySet, Sum, When, Window

from prove2me.accounts.models import User
from prove2me.database import sql
from theorems.access import visible_entries
from theorems.models import Environment, SearchEntry, Term, WordTotal
from theorems.models.search import HAS_LONE_WORD
from theorems.search import spelling
from theorems.search.filters import EntryFilter, TheoremFilter

ORDERS = {
    "relevance": ("size", "-vote_count", "pk"),
    "newest": ("-created_at", "pk"),
    "votes": ("-vote_count", "-created_at", "pk"),
}
# Anything shorter holds no trigram.
SHORTEST_RUN = 3
WORDS_OF_A_SENTENCE = 16
# With the default 4 MB, a common word's bitmap turns lossy and its matches go to disk. Compiling never pays here.
ROOMY = "SET LOCAL work_mem = '64MB'; SET LOCAL jit = off"
# Past this share of a common word's matches, reading them all at once is quicker than walking an index to the page.
EARLY_SHARE = 0.1


@dataclass(frozen=True)
class Scope:
    """Where to look, and for whom."""

    reader: User | None
    environments: Collection[Environment]
    filterset_class: type[EntryFilter] = TheoremFilter
    filters: Mapping[str, Any] = field(default_factory=dict)

    @cached_property
    def filterset(self) -> EntryFilter:
        return self.filterset_class(
            self.filters, visible_entries(self.reader, SearchEntry), self._environment_ids, self.reader
        )

    def entries(self) -> QuerySet[SearchEntry]:
        entries: QuerySet[SearchEntry] = self.filterset.qs
        return entries

    def words(self) -> QuerySet[Term]:
        return visible_entries(self.reader, Term).filter(environment_id__in=self._environment_ids, is_tag=False)

    def stored_total(self, word: str) -> int | None:
        """How many entries match, if the word is common in each environment and the filters need no entry."""
        if self.filterset.data.keys() - {"status", "include_deprecated"}:
            return None
        totals = visible_entries(self.reader, WordTotal).filter(word=word, environment_id__in=self._environment_ids)
        if totals.values("environment_id").distinct().count() < len(self.environments):
            return None
        wanted = self.filterset_class(self.filters, totals, self._environment_ids, self.reader).qs
        return int(wanted.aggregate(total=Sum("matches", default=0))["total"])

    @property
    def _environment_ids(self) -> list[int]:
        return [each.pk for each in self.environments]


@dataclass(frozen=True)
class Found:
    q: str
    total: int
    ids: list[UUID]


def search(scope: Scope, q: str = "", *, sort: str = "relevance", limit: int, offset: int = 0) -> Found:
    """One page, and the exact total. Without `q`, relevance is newest first."""
    entries = scope.entries()
    order = ORDERS["newest" if sort == "relevance" and not q else sort]
    if not q and scope.filterset.data.get("tags"):
        return Found(q, *_count_and_page(entries, order, limit, offset))
    if not q:
        ids = entries.order_by(*order).values_list("pk", flat=True)
        return Found(q, entries.count(), list(ids[offset : offset + limit]))
    word, tiers = _tiers(q, scope)
    if sort != "relevance":
        del tiers[1:]
    total = scope.stored_total(word) if word else None
    if total is not None and offset + limit <= total * EARLY_SHARE:
        lower = [entries.filter(tier).exclude(closer) for tier, closer in pairwise(tiers)]
        best = entries.filter(tiers[-1] & HAS_LONE_WORD if lower else tiers[-1])
        return Found(q, total, _first(offset + limit, [best, *reversed(lower)], order)[offset:])
    matching, *closer = tiers
    rank = Case(*(When(~tier, then=-rank) for rank, tier in enumerate(closer)), default=-len(closer))
    return Found(q, *_count_and_page(entries.filter(matching), [rank, *order] if closer else order, limit, offset))


def with_most_words(scope: Scope, sentence: str, *, limit: int, offset: int = 0) -> Found:
    """Those that have a third of a sentence's longest words, and at least two. The more they have, the earlier."""
    rows = sql.run("SELECT unnest(tsvector_to_array(to_tsvector('english', search_words(%s))))", [sentence])
    stems = [stem for (stem,) in rows if len(stem) >= SHORTEST_RUN]
    stems = sorted(stems, key=len, reverse=True)[:WORDS_OF_A_SENTENCE]
    if not stems:
        return Found(sentence, 0, [])
    needed = max(len(stems) // 3, min(len(stems), 2))
    has_word = [Q(stems=SearchQuery(stem, config="simple")) | Q(label__contains=f" {stem}") for stem in stems]
    count = reduce(add, (Case(When(each, then=1), default=0) for each in has_word))
    entries = scope.entries().filter(reduce(or_, has_word)).alias(words=count).filter(words__gte=needed)
    return Found(sentence, *_count_and_page(entries, ["-words", *ORDERS["relevance"]], limit, offset))


def _first(count: int, ranks: Sequence[QuerySet[SearchEntry]], order: Sequence[str]) -> list[UUID]:
    """Rank by rank, reading no more entries than it needs."""
    ids: list[UUID] = []
    for rank in ranks:
        ids += rank.order_by(*order).values_list("pk", flat=True)[: count - len(ids)]
    return ids


@transaction.atomic
def _count_and_page(
    entries: QuerySet[SearchEntry], order: Sequence[str | Case], limit: int, offset: int
) -> tuple[int, list[UUID]]:
    """In one pass, since the total reads every match anyway."""
    sql.run(ROOMY)
    rows = entries.order_by(*order).values_list("pk", Window(Count("*")))[offset : offset + limit]
    if page := list(rows):
        return page[0][1], [pk for pk, _ in page]
    return entries.count() if offset else 0, []


def _tiers(q: str, scope: Scope) -> tuple[str, list[Q]]:
    """What it means to match, and then ever closer matches. Each condition implies those before it.

    Before them comes the query's word, if it has just one and that needs no correction.
    """
    forms = "SELECT lower(search_plain(%(q)s)), search_runs(%(q)s), search_words(%(q)s)"
    [(folded, runs, phrase)] = sql.run(forms, {"q": q.strip()})
    if all(len(run) < SHORTEST_RUN for run in runs.split()):
        return "", [Q(title__startswith=folded or q), Q(title=folded)]
    words = list(dict.fromkeys(phrase.split()))
    spellings = [[word, *spelling.corrections(word, scope.words())] for word in words]
    spelled = Q(*(reduce(or_, (Q(label__contains=each) for each in options)) for options in spellings))
    stems = SearchQuery(phrase, config="english")
    if runs != phrase:
        stems |= SearchQuery(runs, config="english")
    in_part = Q(*(Q(label__contains=word) for word in words))
    whole = Q(*(Q(label__contains=f" {word} ") for word in words))
    in_label = [spelled, in_part] if any(len(options) > 1 for options in spellings) else [in_part]
    word = phrase if spellings == [[phrase]] and runs == phrase else ""
    return word, [Q(stems=stems) | spelled, *in_label, whole, Q(label__contains=f"| {phrase} |")]
