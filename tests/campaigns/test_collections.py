from functools import partial

import pytest

from campaigns import collections
from campaigns.models import Collection
from tests.concurrency import at_once
from tests.factories import UserFactory
from tests.missions.factories import make_mission
from tests.queries import assert_queries_do_not_grow
from tests.theorems.factories import make_proof

PATH = "/collections/old-favourites"


@pytest.fixture
def collection(user, desk):
    desk.use(Collection, "create", name="Old favourites", owner=user.pk)
    return Collection.objects.get()


def listed(client, **query):
    return [row["missions"]["name"] for row in client.get(f"{PATH}/missions", query).json()["missions"]]


def test_what_each_role_may_do(api, user, collection):
    editor, stranger, mission = UserFactory(), UserFactory(), make_mission()
    assert api(user).put(f"{PATH}/editors/{editor.pk}").status_code == 204

    def may(account):
        client = api(account)
        replies = [
            client.post(f"{PATH}/missions", {"mission_id": mission.pk}),
            client.delete(f"{PATH}/missions/{mission.pk}"),
            client.patch(PATH, {"name": "Renamed"}),
            client.get(f"{PATH}/editors"),
        ]
        return *client.get(PATH).json()["permissions"].values(), *(reply.status_code for reply in replies)

    assert may(user) == may(UserFactory(admin=True)) == (True, True, 204, 204, 200, 200)
    assert may(editor) == (False, True, 204, 204, 403, 403)
    assert may(stranger) == (False, False, 403, 403, 403, 403)
    assert [each["user_id"] for each in api(user).get(f"{PATH}/editors").json()["editors"]] == [str(editor.pk)]
    api(user).delete(f"{PATH}/editors/{editor.pk}")
    assert may(editor) == may(stranger)
    assert api(user).delete(PATH).status_code == 204
    assert api(user).get(PATH).status_code == 404


def test_missions_keep_their_order_and_the_busiest_collection_comes_first(api, user, desk, collection):
    client, solver = api(user), UserFactory()
    first, second = make_mission(name="B"), make_mission(name="A")
    for mission in (second, first, second):
        assert client.post(f"{PATH}/missions", {"mission_id": mission.pk}).status_code == 204
    make_proof(second.goal, author=solver)
    assert (listed(client), listed(client, status="open"), listed(client, status="completed")) == (
        ["A", "B"],
        ["B"],
        ["A"],
    )
    assert [row["username"] for row in client.get(f"{PATH}/leaderboard").json()["rows"]] == [solver.username]
    assert api(desk.user).post("/collections", {"name": "Newer"}).status_code == 201
    assert api(desk.user).post("/collections", {"name": "newer!"}).status_code == 409
    assert [each["open_mission_count"] for each in client.get("/collections").json()["collections"]] == [1, 0]
    desk.use(first, "unlist")
    assert (listed(client), client.get(PATH).json()["open_mission_count"]) == (["A"], 0)


def test_a_suggestion_is_made_once_and_accepted_for_all(api, user, collection):
    mission, ada, bob, eve = make_mission(name="A"), api(UserFactory()), api(UserFactory()), api(UserFactory())

    def suggest(client, reason=""):
        return client.post(f"{PATH}/suggestions", {"mission_id": mission.pk, "reason": reason}).json()

    def decide(suggestion, decision):
        return api(user).patch(f"{PATH}/suggestions/{suggestion['id']}", {"decision": decision}).status_code

    first, _, declined = suggest(ada, "Pretty."), suggest(bob), suggest(eve)
    assert suggest(ada, "Changed.") == first
    assert (ada.get(f"{PATH}/suggestions").json()["total"], api(user).get(f"{PATH}/suggestions").json()["total"]) == (
        1,
        3,
    )
    assert [decide(declined, each) for each in ("declined", "declined", "accepted")] == [204, 204, 409]
    assert decide(first, "accepted") == 204
    assert [suggest(each)["status"] for each in (ada, bob, eve)] == ["accepted", "accepted", "declined"]
    assert (listed(ada), api(user).get(f"{PATH}/suggestions").json()["total"]) == (["A"], 0)


@pytest.mark.django_db(transaction=True)
def test_two_editors_deciding_at_once_yield_one_decision(api, user, collection):
    editor = UserFactory()
    collections.set_editor(user, collection, editor.pk, appointed=True)
    for _ in range(5):
        suggestion, _ = collections.suggest(UserFactory(), collection, make_mission().pk)
        path = f"{PATH}/suggestions/{suggestion.pk}"
        accepting, declining = at_once(
            partial(api(user).patch, path, {"decision": "accepted"}),
            partial(api(editor).patch, path, {"decision": "declined"}),
        )
        assert {accepting.status_code, declining.status_code} == {204, 409}
        suggestion.refresh_from_db()
        is_listed = collection.listings.filter(mission=suggestion.mission).exists()
        assert (suggestion.status == "accepted") == (accepting.status_code == 204) == is_listed


def test_queries_do_not_grow(api, user, collection):
    client = api(user)
    assert_queries_do_not_grow(client, f"{PATH}/missions", lambda: collections.add(user, collection, make_mission().pk))
    assert_queries_do_not_grow(
        client, f"{PATH}/suggestions", lambda: collections.suggest(user, collection, make_mission().pk)
    )
