"""Every list stops at its byte budget, and says where to go on."""

import tracemalloc

import pytest

from discussions import comments
from missions.proposals import items
from prove2me.api import budget
from tests.missions.factories import make_mission, make_proposal
from tests.theorems.factories import make_definition, make_failure, make_proof, make_theorem
from theorems.curation import bookmarks
from theorems.models import Theorem

BUDGET = 50_000
# Three bytes each, so two of these fit.
LONG = "∀" * 7000
ROWS = 5


@pytest.fixture
def small_budget(monkeypatch):
    monkeypatch.setattr(budget, "MAX_LIST_BYTES", BUDGET)


def large_theorem(user):
    return make_theorem(creator=user, claim=f"True /- {LONG} -/", title="A large claim")


def add_draft(user):
    items.put_draft(make_proposal(user), "theorem", "a", formal_statement=f"theorem a : {LONG} := by sorry")


LISTS = {
    "/theorems?tags=large": lambda user, mission: make_theorem(claim=LONG, tags=["large"]),
    "/theorems?q=large&view=compact": lambda user, mission: large_theorem(user),
    "/definitions": lambda user, mission: make_definition(description=LONG),
    "/saved": lambda user, mission: bookmarks.save(user, large_theorem(user)),
    "/publish-jobs": lambda user, mission: large_theorem(user),
    "/missions": lambda user, mission: make_mission(goal=large_theorem(user)),
    "/mission-proposals": lambda user, mission: add_draft(user),
    "/submissions": lambda user, mission: make_failure(mission.goal, author=user, explanation=LONG),
    "/theorems/{mission.goal_id}/submissions": lambda user, mission: make_failure(mission.goal, explanation=LONG),
    "/missions/{mission.pk}/comments": lambda user, mission: comments.post(user, mission, LONG),
}


def rows_of(reply):
    return next(value for value in reply.json().values() if isinstance(value, list))


@pytest.mark.parametrize("path", LISTS)
def test_following_next_offset_gives_each_row_once(api, user, monkeypatch, path):
    client, mission = api(user), make_mission()
    for _ in range(ROWS):
        LISTS[path](user, mission)
    path = path.format(mission=mission) + ("&" if "?" in path else "?")
    whole = client.get(path)
    assert "warning" not in whole.json()

    monkeypatch.setattr(budget, "MAX_LIST_BYTES", BUDGET)
    pages = [client.get(path)]
    while "next_offset" in (last := pages[-1].json()):
        assert f"offset={last['next_offset']}" in last["warning"]
        pages.append(client.get(f"{path}offset={last['next_offset']}"))
    assert len(pages) == 3
    assert all(len(page.content) < BUDGET for page in pages)
    assert [row for page in pages for row in rows_of(page)] == rows_of(whole)


def test_a_row_over_the_budget_comes_alone(api, user, small_budget):
    for _ in range(2):
        make_definition(description=LONG * 3)
    reply = api(user).get("/definitions").json()
    assert (len(reply["definitions"]), reply["total"], reply["next_offset"]) == (1, 2, 1)


def test_all_searches_of_a_batch_stop_at_one_offset(api, user, small_budget):
    for title in ["apple", "pear"] * 2:
        make_theorem(claim=LONG, title=title)
    reply = api(user).get("/theorems?q=apple&q=pear").json()
    assert [(each["total"], len(each["ids"])) for each in reply["searches"]] == [(2, 1), (2, 1)]
    assert (len(reply["theorems"]), reply["next_offset"]) == (2, 1)


def test_similar_theorems_and_graphs_keep_to_it_too(api, user, small_budget):
    goal, lemmas = make_theorem(title="A large claim"), [large_theorem(user) for _ in range(ROWS)]
    make_proof(goal, premises=lemmas)
    similar = api(user).get(f"/theorems/{goal.pk}/similar").json()
    assert (len(similar["theorems"]), "left out" in similar["warning"]) == (2, True)
    graph = api(user).get(f"/theorems/{goal.pk}/graph").json()
    drawn = [node for node in graph["nodes"] if node["node_type"] == "theorem"]
    assert [bool(node["formal_statement"]) for node in drawn] == [True] * 3 + [False] * 3
    assert not any("definition" in node for node in drawn)
    assert "without their Lean" in graph["warning"]


@pytest.mark.parametrize("path", ["/definitions", "/saved"])
def test_rows_over_the_budget_are_not_loaded(api, user, small_budget, path):
    client = api(user)
    for _ in range(30):
        bookmarks.save(user, make_definition())
    client.get(path)
    Theorem.objects.update(description="x" * 200_000)
    tracemalloc.start()
    try:
        assert len(rows_of(client.get(path))) == 1
        assert tracemalloc.get_traced_memory()[1] < 15 * 200_000
    finally:
        tracemalloc.stop()
