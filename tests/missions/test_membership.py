"""Who belongs to a mission, and what follows: the captain's power to deprecate, trust, and the leaderboard."""

from datetime import timedelta
from itertools import pairwise

from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from missions import leaderboards, milestones
from missions.models import Mission
from missions.proposals import releases
from tests.factories import UserFactory
from tests.missions.factories import approve, make_mission
from tests.theorems.factories import make_definition, make_failure, make_proof, make_theorem
from theorems import standing
from theorems.curation.deprecation import set_deprecated
from theorems.models import Submission, Theorem


def members(mission):
    return set(Theorem.objects.filter(memberships__mission=mission))


def chain(length):
    theorems = [make_theorem() for _ in range(length)]
    for parent, child in pairwise(theorems):
        make_proof(parent, premises=[child])
    return theorems


def test_membership_follows_accepted_proofs_all_the_way_down(api, user):
    base = make_definition()
    notion, tool = make_definition(imports=[base]), make_definition()
    goal = make_theorem(imports=[notion])
    mission, second = make_mission(user, goal=goal), make_mission(goal=goal)
    assert members(mission) == {goal, notion, base}

    below, unused = chain(3), make_theorem()
    make_proof(below[-1], premises=[below[0]])
    make_failure(goal, imports=[make_theorem(), make_definition()])
    make_proof(goal, premises=[below[0]], unused=[unused, tool])
    assert members(mission) == members(second) == {goal, notion, base, tool, *below}
    shown = api(user).get(f"/theorems/{below[-1].pk}/missions").json()
    assert ([each["name"] for each in shown["missions"]], shown["complete"]) == ([second.name, mission.name], True)

    linked = chain(2)
    milestones.delete(user, milestones.create(user, mission, "A", "B", theorem_id=linked[0].pk))
    assert members(mission) - members(second) == set(linked)


def test_a_long_chain_joins_in_as_many_queries_as_a_short_one(user):
    mission, submitter, counts = make_mission(user), UserFactory(), []
    for length in (2, 8):
        top = chain(length)[0]
        Theorem.objects.update(creator=submitter)
        with CaptureQueriesContext(connection) as queries:
            milestones.create(user, mission, "A", "B", theorem_id=top.pk)
        counts.append(len(queries))
    assert (counts[0], len(members(mission))) == (counts[1], 11)


def test_a_captain_may_deprecate_only_what_grew_in_their_public_mission(api, user):
    older = make_theorem()
    mission, hidden = make_mission(user), make_mission(user, private=True)
    grown, shared, outside, in_private = (make_theorem() for _ in range(4))
    sketch = make_proof(mission.goal, premises=[older, grown, shared])
    make_proof(hidden.goal, premises=[in_private])
    make_mission(goal=shared)
    make_mission(private=True, others=[grown])

    def deprecate(path, account=user):
        return api(account).patch(path, {"deprecated": True}).status_code

    refused = [deprecate(f"/theorems/{each.pk}") for each in (older, shared, outside, in_private)]
    assert {*refused, deprecate(f"/theorems/{grown.pk}", UserFactory())} == {403}
    assert deprecate(f"/theorems/{grown.pk}") == deprecate(f"/submissions/{sketch.pk}") == 200


def test_solving_ones_own_theorem_earns_trust_in_a_public_mission_only(user):
    def trust():
        user.refresh_from_db()
        running = user.trust
        standing.recount()
        user.refresh_from_db()
        assert user.trust == running
        return running

    early, late, secret = (
        make_theorem(creator=user),
        make_theorem(creator=user),
        make_theorem(creator=user, private=True),
    )
    make_proof(early, author=user)
    make_proof(secret)
    mission = make_mission(user, private=True, others=[secret])
    assert trust() == 0
    releases.request(user, mission)
    approve(mission.proposal)
    assert trust() == 0
    make_proof(Theorem.objects.get(pk=mission.goal_id), premises=[early, late], author=user)
    assert trust() == 1
    make_proof(late, author=user)
    assert trust() == 3


def scores(*missions, metric="submitted_problems", **options):
    board = leaderboards.leaderboard(None, Mission.objects.filter(pk__in=[m.pk for m in missions]), metric, **options)
    return {row.username: getattr(row, metric) for row in board.rows}


def posed_by(name, **options):
    return make_theorem(creator=UserFactory(username=name), **options)


def test_the_leaderboard_leaves_out_what_does_not_serve_the_mission(db):
    names = (
        "goal",
        "live",
        "first",
        "second",
        "false",
        "beside_false",
        "withdrawn",
        "stale",
        "beside_stale",
        "shelved",
    )
    it = {name: posed_by(name) for name in names}
    mission = make_mission(goal=it["goal"], milestones=[it["shelved"]])
    make_proof(it["first"])
    make_proof(it["goal"], premises=[it["live"]])
    settled = posed_by("settled")
    make_proof(it["live"], premises=[settled, posed_by("leaf")])
    make_proof(settled, premises=[it["first"]])
    make_proof(settled, premises=[it["second"]])
    make_proof(it["goal"], premises=[it["false"], it["beside_false"]])
    make_proof(it["false"], disprove=True)
    make_proof(it["goal"], premises=[it["stale"], it["beside_stale"]])
    moderator = UserFactory(moderator=True)
    for work in (make_proof(it["goal"], premises=[it["withdrawn"]]), it["stale"], it["shelved"]):
        set_deprecated(moderator, work, True)
    assert scores(mission) == dict.fromkeys(["goal", "live", "settled", "leaf", "first"], 1)
    assert scores(mission, make_mission(goal=it["live"])) == scores(mission)


def test_work_on_a_sketch_still_counts_once_the_goal_is_proved_another_way(db):
    goal, lemma = posed_by("goal"), posed_by("lemma")
    mission = make_mission(goal=goal)
    make_proof(goal, premises=[lemma])
    make_proof(goal)
    make_proof(goal, premises=[posed_by("late")])
    assert scores(mission) == {"goal": 1, "lemma": 1}
    make_proof(lemma)
    assert scores(mission) == {"goal": 1, "lemma": 1}


def test_the_leaderboard_ranks_first_solvers(api, user, monkeypatch):
    ada, bob = UserFactory(username="ada_lovelace"), UserFactory(username="bob")
    steps = [make_theorem(creator=user) for _ in range(4)]
    mission = make_mission(user, milestones=steps)
    for theorem, solver in zip(steps, (ada, ada, bob, user), strict=True):
        make_proof(theorem, author=solver)
        make_proof(theorem, author=bob)
    path = f"/missions/{mission.pk}/leaderboard"
    shown = api(user).get(path).json()
    assert [(row["rank"], row["initials"], row["accepted_solutions"]) for row in shown["rows"]] == [
        (1, "AL", 2),
        (2, "BO", 1),
        (2, "US", 1),
    ]
    assert (shown["my_rank"], shown["my_rank"]["submitted_problems"], shown["total"]) == (shown["rows"][2], 5, 3)
    assert api(ada).get(path, {"metric": "submitted_problems"}).json()["my_rank"] is None
    monkeypatch.setattr(leaderboards, "PAGE_SIZE", 2)
    assert api(user).get(path, {"page": 1}).json() == shown | {"rows": shown["rows"][2:]}
    Submission.objects.filter(author=ada).update(accepted_at=timezone.now() - timedelta(days=31))
    assert scores(mission, metric="accepted_solutions", window="month") == {"bob": 1, user.username: 1}


def test_what_stayed_private_at_a_release_leaves_the_leaderboard(user):
    secret = make_theorem(creator=user, private=True)
    make_proof(secret, premises=[posed_by("used_in_secret")])
    mission = make_mission(user, private=True, others=[secret])
    assert scores(mission) == {user.username: 2, "used_in_secret": 1}
    releases.request(user, mission)
    approve(mission.proposal)
    assert scores(mission) == {user.username: 1}
