"""Live missions: fields, the catalogue, the captain's edits, milestones and resources."""

import uuid

import pytest

from missions import milestones, moderation, resources
from prove2me.errors import Forbidden, NotFound
from tests.factories import UserFactory
from tests.missions.factories import make_field, make_mission
from tests.queries import assert_queries_do_not_grow
from tests.theorems.factories import make_definition, make_environment, make_proof, make_theorem

LINK = {"title": "Elements", "url": "https://example.org/elements", "type": "paper"}
STEP = {"title": "A step", "milestone_description": "Take it."}


@pytest.fixture
def client(api, user):
    return api(user)


@pytest.fixture
def mission(user):
    return make_mission(user)


def test_fields_have_one_slug_and_count_public_missions(api, client, user):
    created = client.post("/fields", {"name": "C*-Algebras & K theory!"}).json()
    assert (created["slug"], created["created_by"]) == ("c-algebras-k-theory", str(user.pk))
    again = client.post("/fields", {"name": "c algebras, k-theory"})
    assert (again.status_code, again.json()["field"]) == (409, created)
    assert client.post("/fields", {"name": "∀!"}).status_code == 400
    make_proof(make_mission().goal)
    make_mission()
    make_mission(user, private=True)

    def listed(**query):
        found = client.get("/fields", query).json()["fields"]
        return [(each["slug"], each["mission_count"], each["completed_count"]) for each in found]

    assert listed() == listed(sort="name")[::-1] == [("number-theory", 2, 1), ("c-algebras-k-theory", 0, 0)]
    assert listed(q="c*") == listed(q="algebras-k") == listed()[1:]
    assert api(UserFactory(admin=True)).patch(f"/fields/{created['id']}", {"description": "D."}).json()["description"]


def test_the_catalogue_filters(client, user):
    logic = make_field("Logic")
    done, other = make_mission(name="Twin primes"), make_mission(field_ids=[logic.pk], description="Of twins.")
    mine, unlisted = make_mission(user, private=True), make_mission()
    make_proof(done.goal, disprove=True)
    moderation.set_listed(UserFactory(moderator=True), unlisted, listed=False)
    for query, expected in [
        ({}, [mine, other, done]),
        ({"q": "TWIN"}, [other, done]),
        ({"q": "primes twin"}, [done]),
        ({"q": "%"}, []),
        ({"visibility": "private"}, [mine]),
        ({"status": "completed"}, [done]),
        ({"status": "open", "visibility": "public"}, [other]),
        ({"field": "logic"}, [other]),
        ({"field": logic.pk}, [other]),
    ]:
        listed = client.get("/missions", query).json()["missions"]
        assert [each["id"] for each in listed] == [str(each.pk) for each in expected], query
    assert client.get(f"/missions/{unlisted.pk}").status_code == 200


def test_a_captain_edits_the_mission(api, client, mission):
    path, goal, logic = f"/missions/{mission.pk}", make_theorem(), make_field("Logic")
    change = {"name": mission.name.upper(), "mission_type": "Textbook", "description": "New."}
    shown = client.patch(path, change | {"field_ids": [logic.pk], "main_statement": goal.pk}).json()
    assert shown.items() >= change.items()
    assert shown["fields"] == [{"id": str(logic.pk), "slug": "logic", "name": "Logic"}]
    assert shown["main_theorem"].items() >= {"theorem_id": str(goal.pk), "status": "Open"}.items()
    assert client.get(path).json() == shown
    assert client.patch(path, {"name": make_mission().name}).status_code == 409
    for bad in ({"field_ids": []}, {"visibility": "private"}, {}):
        assert client.patch(path, bad).status_code == 400
    assert api(UserFactory(admin=True)).patch(path, {"description": "Newer."}).status_code == 200


def test_a_public_mission_links_only_public_theorems_of_its_environment(client, user, mission):
    for code, theorem_id in [
        ("unknown_theorem", uuid.uuid4()),
        ("unknown_theorem", make_theorem(private=True).pk),
        ("private_theorem", make_theorem(creator=user, private=True).pk),
        ("not_a_theorem", make_definition().pk),
        ("wrong_environment", make_theorem(environment=make_environment()).pk),
    ]:
        for reply in (
            client.patch(f"/missions/{mission.pk}", {"main_statement": theorem_id}),
            client.post(f"/missions/{mission.pk}/milestones", STEP | {"theorem_id": theorem_id}),
        ):
            assert (reply.status_code, reply.json()["code"]) == (400, code)
    assert mission.memberships.count() == 1


def test_a_moderator_changes_the_captain_of_a_public_mission(api, client, user, mission):
    moderator, heir = UserFactory(moderator=True), UserFactory()
    with pytest.raises(Forbidden):
        moderation.change_captain(heir, mission, heir)
    with pytest.raises(NotFound):
        moderation.change_captain(moderator, make_mission(private=True), moderator)
    moderation.change_captain(moderator, mission, heir)
    edits = [each.patch(f"/missions/{mission.pk}", {"description": "Mine."}) for each in (client, api(heir))]
    assert [reply.status_code for reply in edits] == [403, 200]


def test_milestones_keep_their_order_and_a_history_of_real_changes(client, user, mission):
    path, old, new = f"/missions/{mission.pk}/milestones", make_theorem(), make_theorem()
    first = client.post(path, STEP | {"theorem_id": old.pk}).json()
    last = client.post(path, STEP).json()
    assert (first["sort_order"], last["sort_order"], last["theorem"]) == (0, 1, None)
    one = f"/milestones/{first['id']}"
    make_proof(new)
    for change in ({"sort_order": 5}, STEP, {"title": "Better", "theorem_id": new.pk, "reason": "Too weak."}):
        shown = client.patch(one, change).json()
    assert (shown["theorem"]["id"], shown["completed"]) == (str(new.pk), True)
    assert client.get(path).json()["milestones"] == [last, shown]
    assert client.get(f"/missions/{mission.pk}").json()["progress"]["milestones_completed"] == 1
    assert client.patch(one, {"reason": "Nothing."}).status_code == 400
    assert client.patch(one, {"theorem_id": None}).json()["completed"] is False

    unlinked, relinked = client.get(f"{one}/history").json()["events"]
    assert unlinked["new_values"] == {"theorem_id": None}
    expected = {
        "event_type": "updated",
        "changed_fields": ["title", "theorem_id"],
        "old_values": {"title": "A step", "theorem_id": str(old.pk)},
        "new_values": {"title": "Better", "theorem_id": str(new.pk)},
        "changed_by": {"id": str(user.pk), "username": user.username},
        "reason": "Too weak.",
    }
    assert relinked.items() >= expected.items()
    assert [client.delete(one).status_code, client.delete(one).status_code] == [204, 404]
    assert client.get(f"{one}/history").status_code == 404
    assert old.unlinkings.get().reason == "Too weak."


def test_resources_are_ranked_by_votes(api, client, mission):
    author, path = api(UserFactory()), f"/missions/{mission.pk}/resources"
    older, newer = (author.post(path, LINK).json()["id"] for _ in range(2))

    def listed(**query):
        return [
            (each["id"], each["vote_count"], each["my_vote"]) for each in client.get(path, query).json()["resources"]
        ]

    for voter, value in ((author, 1), (client, -1), (client, 1), (client, 1)):
        voter.put(f"{path}/{older}/vote", {"vote_value": value})
    assert listed() == listed(sort="newest")[::-1] == [(older, 2, 1), (newer, 0, 0)]
    assert client.put(f"{path}/{older}/vote", {"vote_value": 0}).json()["vote_count"] == 1
    assert client.put(f"{path}/{older}/vote", {"vote_value": 2}).status_code == 400
    assert client.patch(f"{path}/{older}", {"title": "Mine"}).status_code == 403
    assert author.patch(f"{path}/{older}", {"title": "Mine"}).json()["title"] == "Mine"
    assert client.delete(f"{path}/{older}").status_code == 204
    resources.take_down(UserFactory(moderator=True), mission.resources.get())
    assert listed() == []


def test_a_resource_is_a_plain_web_address(client, mission):
    for url in ("javascript:alert(1)", "ftp://example.org", "https://me:pw@example.org", "example.org", "http://[x"):
        assert "url" in client.post(f"/missions/{mission.pk}/resources", LINK | {"url": url}).json()["fields"]


def test_queries_do_not_grow_with_the_page(client, user, mission):
    milestone = milestones.create(user, mission, "A", "B")
    for path, add in {
        "/fields": lambda: make_field(uuid.uuid4().hex),
        "/missions": make_mission,
        f"/theorems/{mission.goal_id}/missions": lambda: make_mission(goal=mission.goal),
        f"/missions/{mission.pk}/resources": lambda: resources.add(UserFactory(), mission, **LINK),
        f"/missions/{mission.pk}/milestones": lambda: milestones.create(
            user, mission, "A", "B", theorem_id=make_theorem().pk
        ),
        f"/milestones/{milestone.pk}/history": lambda: milestones.edit(user, milestone, theorem_id=make_theorem().pk),
        f"/missions/{mission.pk}/leaderboard": lambda: make_proof(
            milestones.create(user, mission, "A", "B", theorem_id=make_theorem().pk).theorem
        ),
    }.items():
        assert_queries_do_not_grow(client, path, add)
