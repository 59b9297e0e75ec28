import uuid
from functools import partial

import pytest
from django.db.models import Sum

from prove2me.accounts.models import COUNTERS, User
from tests.concurrency import at_once
from tests.factories import UserFactory
from tests.queries import count_queries
from tests.theorems.factories import make_definition, make_environment, make_proof, make_theorem
from theorems import standing
from theorems.curation import editing, ratings, visibility, votes
from theorems.models import Rating, Submission, Theorem, Vote


def vote(client, target, value):
    body = {"target_type": type(target).__name__.lower(), "target_id": target.pk, "vote_value": value}
    return client.post("/votes", body)


def trust_of(account):
    return User.objects.get(pk=account.pk).trust


def assert_equal_to_a_recount():
    counters = User.objects.order_by("pk").values_list(*COUNTERS)
    votes = [rows.order_by("pk").values_list("vote_count") for rows in (Theorem.objects, Submission.objects)]
    running = [list(each.all()) for each in (counters, *votes)]
    for rows in votes:
        rows.update(vote_count=77)
    User.objects.update(**dict.fromkeys(COUNTERS, 77))
    standing.recount()
    assert [list(each.all()) for each in (counters, *votes)] == running


@pytest.mark.parametrize("kind", ["theorem", "submission"])
def test_a_vote_is_created_changed_and_toggled_off(api, user, kind):
    client, author = api(user), UserFactory()
    theorem = make_theorem(creator=author)
    target = theorem if kind == "theorem" else make_proof(theorem, author=author)
    for value, status, action, count in [(1, 201, "created", 1), (-1, 200, "changed", -1), (-1, 200, "toggled_off", 0)]:
        reply = vote(client, target, value)
        assert (reply.status_code, reply.json()["action"]) == (status, action)
        assert (reply.json()["vote"] or {"vote_value": 0})["vote_value"] == count
        assert client.get(f"/{kind}s/{target.pk}").json()["vote_count"] == trust_of(author) == count
        assert_equal_to_a_recount()
    assert reply.json()["vote"] is None


def test_one_reads_ones_own_votes(api, user):
    client, (asked, other, unasked) = api(user), (make_theorem() for _ in range(3))
    cast = vote(client, asked, -1).json()["vote"]
    vote(client, unasked, 1)
    vote(api(UserFactory()), other, 1)
    assert client.get(f"/votes?target_type=theorem&target_ids={asked.pk},{other.pk}").json()["votes"] == [
        {"id": cast["id"], "target_type": "theorem", "target_id": str(asked.pk), "vote_value": -1}
    ]
    assert client.get(f"/votes?target_type=submission&target_ids={asked.pk}").json()["votes"] == []
    assert client.get("/votes?target_type=theorem&target_ids=nonsense").status_code == 400


def test_a_bad_vote_is_refused(api, user):
    good = {"target_type": "theorem", "target_id": make_theorem().pk, "vote_value": 1}
    for change in [{"vote_value": 0}, {"vote_value": 2}, {"vote_value": True}, {"target_type": "comment"}]:
        assert api(user).post("/votes", good | change).status_code == 400
    for change in [{"target_id": uuid.uuid4()}, {"target_id": "nonsense"}, {"target_type": "submission"}]:
        assert api(user).post("/votes", good | change).status_code == 404
    assert not Vote.objects.exists()


def test_trust_is_for_the_first_solver_only(user):
    theorem, second = make_theorem(), UserFactory()
    for author in (user, user, second):
        make_proof(theorem, author=author)
    assert [User.objects.values_list("trust", "solved_count").get(pk=each.pk) for each in (user, second)] == [
        (1, 1),
        (0, 1),
    ]


def test_ones_own_work_earns_nothing_but_a_solve_in_a_public_mission(api, user):
    theorem = make_theorem(creator=user, private=True)
    for target in (theorem, make_proof(theorem)):
        vote(api(user), target, 1)
    visibility.make_public(user, [theorem])
    assert (trust_of(user), Theorem.objects.get().vote_count) == (0, 1)
    with standing.tallying([theorem.pk]):
        Theorem.objects.update(in_public_mission=True)
    assert trust_of(user) == 1
    assert_equal_to_a_recount()


def test_each_accounts_latest_rating_counts(api, user):
    client, first, second = api(user), make_theorem(), make_theorem()
    assert client.get(f"/theorems/{first.pk}").json()["rating"] == {"mean": None, "count": 0}
    client.post("/rate", {"ratings": [{"theorem_id": first.pk, "score": 1, "reasoning": "Dull."}]})
    again = [{"theorem_id": each.pk, "score": score} for each, score in [(first, 3), (second, 0), (first, 10)]]
    again[1]["reasoning"] = "Trivial."
    stored = client.post("/rate", {"ratings": again}).json()["ratings"]
    api(UserFactory()).post("/rate", {"ratings": [{"theorem_id": first.pk, "score": 5}]})

    assert [(each["theorem_id"], each["score"], each["reasoning"]) for each in stored] == [
        (str(first.pk), 10, ""),
        (str(second.pk), 0, "Trivial."),
    ]
    assert client.get(f"/theorems/{first.pk}").json()["rating"] == {"mean": 7.5, "count": 2}
    assert client.get("/me").json()["rating_count"] == 2


def test_one_bad_rating_stores_none(api, user):
    good = {"theorem_id": make_theorem().pk, "score": 5}
    changes = [{"score": 11}, {"score": -1}, {"score": 2.5}, {"theorem_id": make_theorem(private=True).pk}]
    statuses = [api(user).post("/rate", {"ratings": [good, good | change]}).status_code for change in changes]
    assert statuses == [400, 400, 400, 404]
    assert api(user).post("/rate", {"ratings": []}).status_code == 400
    assert not Rating.objects.exists()


def test_a_saved_list(api, user):
    client, proved, still_open, definition = api(user), make_theorem(), make_theorem(), make_definition()
    make_proof(proved)
    for each, status in [(still_open, 201), (definition, 201), (proved, 201), (still_open, 200)]:
        reply = client.post("/saved", {"theorem_id": each.pk})
        assert (reply.status_code, reply.json()) == (status, {"saved": True, "theorem_id": str(each.pk)})
    other = api(UserFactory())
    other.post("/saved", {"theorem_id": still_open.pk})

    def saved(query=""):
        reply = client.get(f"/saved?{query}").json()
        assert reply["total"] == len(reply["saved"])
        assert all(row["saved_at"] > row["created_at"] for row in reply["saved"])
        return [row["theorem_name"] for row in reply["saved"]]

    assert saved() == [proved.name, definition.name, still_open.name]
    assert saved("status=Open") == [still_open.name]
    assert count_queries(client, "/saved?limit=1") == count_queries(client, "/saved")
    for _ in range(2):
        reply = client.delete("/saved", {"theorem_id": still_open.pk})
        assert reply.json() == {"removed": True, "theorem_id": str(still_open.pk)}
    assert saved() == [proved.name, definition.name]
    assert other.get("/saved").json()["total"] == 1


@pytest.mark.django_db(transaction=True)
def test_concurrent_votes_and_solves_leave_counts_and_trust_equal_to_a_recount():
    people = UserFactory.create_batch(3)
    environments = [make_environment(), make_environment()]
    leaves = [make_theorem(creator=people[at], environment=each) for at, each in enumerate(environments)]
    sketches = [
        make_proof(make_theorem(creator=people[2], environment=leaf.environment), premises=[leaf], author=leaf.creator)
        for leaf in leaves
    ]

    def take_part(person, leaf, sketch):
        votes.cast(person, "theorem", leaf.pk, -1 if person == people[2] else 1)
        make_proof(Theorem.objects.get(pk=leaf.pk), author=person)
        ratings.rate(person, [(each.pk, 5, "") for each in leaves])
        votes.cast(person, "submission", sketch.pk, 1)
        editing.edit_theorem(leaf.creator, Theorem.objects.get(pk=leaf.pk), tags=["shared", person.username])

    double_click = [partial(votes.cast, people[0], "theorem", sketches[0].theorem_id, 1)] * 2
    parts = [partial(take_part, person, *work) for person in people for work in zip(leaves, sketches, strict=True)]
    at_once(*parts, *double_click)

    for model, expected in [(Theorem, [1, 1]), (Submission, [3, 3])]:
        counts = model.objects.annotate(cast=Sum("votes__value", default=0)).values_list("vote_count", "cast")
        assert [pair for pair in counts if any(pair)] == [(count, count) for count in expected]
    assert set(Theorem.objects.values_list("status", flat=True)) == {"Proved"}
    assert [each.rating_count for each in User.objects.all()] == [2, 2, 2]
    assert_equal_to_a_recount()
