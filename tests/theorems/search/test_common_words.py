"""A search for a common word takes stored totals. It must answer as the plain search does."""

import itertools
import random

import pytest
from django.db import transaction
from django.db.models import F

from tests.factories import UserFactory
from tests.theorems.factories import default_environment, make_definition, make_environment, make_proof, make_theorem
from theorems.models import SearchEntry, Term, Theorem, WordTotal
from theorems.search import text_search
from theorems.search.filters import DefinitionFilter, TheoremFilter

COMMON = ["sum", "the"]
TITLES = ["Sum", "The", "The sum", "Sums of squares", "A summand", "Other", "isSum", "A sum of the roots of unity"]
DESCRIPTIONS = ["It holds.", "The sums agree.", "Summing up.", "Assume it."]
FILTERS = [
    (TheoremFilter, {}),
    (TheoremFilter, {"status": "Open", "include_deprecated": "true"}),
    (TheoremFilter, {"tags": "sum"}),
    (DefinitionFilter, {}),
]


@pytest.fixture(autouse=True)
def every_page_is_early(monkeypatch):
    monkeypatch.setattr(text_search, "EARLY_SHARE", 1000)


def publish(rng, user, count):
    for _ in range(count):
        make = rng.choice([make_theorem, make_theorem, make_definition])
        texts = {"title": rng.choice(TITLES), "description": rng.choice(DESCRIPTIONS)}
        make(creator=user, private=rng.random() < 0.2, tags=rng.choice([[], [], ["sum"]]), **texts)


def make_common():
    make_theorem(title=" ".join(COMMON))
    Term.objects.filter(text__in=COMMON, is_tag=False, private_to=None).update(uses=F("uses") + 20_000)
    make_theorem(title=" ".join(COMMON))
    assert set(WordTotal.objects.values_list("word", flat=True)) == set(COMMON)


def answers(user, environments):
    pages = [("relevance", 200, 0), ("relevance", 4, 3), ("relevance", 5, 14), ("relevance", 5, 99), ("votes", 4, 2)]
    return [
        text_search.search(text_search.Scope(reader, environments, *filters), q, sort=sort, limit=limit, offset=offset)
        for reader, filters, q, (sort, limit, offset) in itertools.product([user, None], FILTERS, COMMON, pages)
    ]


def assert_as_without_totals(user, environments):
    quick = answers(user, environments)
    with transaction.atomic():
        WordTotal.objects.all().delete()
        assert quick == answers(user, environments)
        transaction.set_rollback(True)


def test_totals_and_pages_follow_every_change(user):
    rng = random.Random(0)
    publish(rng, user, 25)
    make_common()
    publish(rng, user, 25)
    theorems = list(Theorem.objects.exclude(status="Definition").order_by("created_at"))
    for theorem in rng.sample(theorems, 6):
        make_proof(theorem)
    for change in (
        {"title": "Sum"},
        {"title": "Other", "description": "No."},
        {"is_private": False},
        {"deprecated_at": F("created_at"), "deprecated_by": user},
        {"vote_count": 3},
    ):
        Theorem.objects.filter(pk__in=[each.pk for each in rng.sample(theorems, 5)]).update(**change)
    SearchEntry.objects.filter(pk__in=[each.pk for each in rng.sample(theorems, 3)]).delete()
    assert_as_without_totals(user, [default_environment()])


@pytest.mark.parametrize("q", ["sum", " SUM "])
def test_the_total_is_read_and_not_counted(user, q):
    make_common()
    WordTotal.objects.filter(word="sum").update(matches=77)
    assert text_search.search(text_search.Scope(user, [default_environment()]), q, limit=1).total == 77


def test_a_word_is_counted_where_it_is_not_common(user):
    make_common()
    other = make_environment()
    make_theorem(title="Sum", environment=other, creator=UserFactory())
    assert text_search.search(text_search.Scope(user, [default_environment(), other]), "sum", limit=1).total == 3
