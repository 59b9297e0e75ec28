import uuid

from prove2me.site import profiles
from tests.factories import UserFactory
from tests.queries import count_queries
from tests.theorems.factories import make_definition, make_failure, make_proof, make_theorem
from theorems.curation import visibility

LISTED = {"user_id", "username", "trust", "num_solved_prob", "num_submitted_prob", "created_at"}


def test_the_directory_sorts_and_finds_by_prefix(api):
    client = api(UserFactory(username="Emmy", trust=2))
    UserFactory(username="emil", trust=5)
    UserFactory(username="Sophie_em")
    UserFactory(username="emeritus", is_active=False)

    def usernames(query):
        return [row["username"] for row in client.get(f"/users?{query}").json()["users"]]

    assert usernames("") == ["emil", "Emmy", "Sophie_em"]
    assert usernames("sort=newest") == ["Sophie_em", "emil", "Emmy"]
    assert usernames("q=EM") == ["emil", "Emmy"]
    assert usernames("q=_") == []
    page = client.get("/users?limit=1&offset=1").json()
    assert (page["total"], [row.keys() for row in page["users"]]) == (3, [LISTED])
    assert "trust, newest" in client.get("/users?sort=age").json()["error"]
    assert count_queries(client, "/users?limit=1") == count_queries(client, "/users")


def test_a_profile_shows_no_demographics_and_the_address_only_by_choice(api, user):
    shy, forward = UserFactory(bio="Hello.", country="Chile"), UserFactory(show_email=True)
    profile = api(user).get(f"/users/{shy.pk}").json()["user"]
    assert profile.keys() == LISTED | {"bio", "affiliation", "location", "social_links", "avatar_url", "email"}
    assert (profile["bio"], profile["email"]) == ("Hello.", None)
    assert api(user).get(f"/users/{forward.pk}").json()["user"]["email"] == forward.email
    for absent in (uuid.uuid4(), "nonsense", UserFactory(is_active=False).pk):
        assert api(user).get(f"/users/{absent}").status_code == 404


def test_a_profile_lists_the_newest_work_with_each_solved_theorem_once(api, user, monkeypatch):
    client, path = api(UserFactory()), f"/users/{user.pk}"
    without_work = count_queries(client, path)
    definition, own, other = make_definition(creator=user), make_theorem(creator=user), make_theorem()
    make_failure(other, author=user)
    first = make_proof(other, author=user)
    make_proof(other, author=user)
    make_proof(make_theorem(), author=user, premises=[make_theorem()])
    latest = make_proof(own, author=user)

    reply = client.get(path).json()
    assert [reply["user"][key] for key in ("trust", "num_solved_prob", "num_submitted_prob")] == [1, 2, 2]
    submitted, solved = reply["submitted_problems"], reply["solved_problems"]
    assert [(row["theorem_name"], row["status"]) for row in submitted] == [
        (own.name, "Proved"),
        (definition.name, "Definition"),
    ]
    assert [row["submission_id"] for row in solved] == [str(latest.pk), str(first.pk)]
    assert submitted[0].keys() == {"theorem_id", "theorem_name", "status", "vote_count", "created_at"}
    assert solved[0].keys() == {"theorem_id", "theorem_name", "submission_id", "created_at", "accepted_at"}
    assert count_queries(client, path) == without_work

    monkeypatch.setattr(profiles, "SHOWN", 1)
    reply = client.get(path).json()
    assert (reply["submitted_problems"], reply["solved_problems"]) == (submitted[:1], solved[:1])


def test_private_work_counts_only_in_its_owners_me_until_it_is_public(api, user):
    client, theorem = api(user), make_theorem(creator=user, private=True)
    make_proof(theorem)

    def counts():
        profile = client.get(f"/users/{user.pk}").json()
        shown = [client.get("/me").json(), profile["user"], client.get("/users").json()["users"][0]]
        lists = len(profile["submitted_problems"]), len(profile["solved_problems"])
        return [*((each["num_submitted_prob"], each["num_solved_prob"]) for each in shown), lists]

    assert counts() == [(1, 1), (0, 0), (0, 0), (0, 0)]
    visibility.make_public(user, [theorem])
    assert counts() == [(1, 1)] * 4
