"""Drafting and submitting, as far as Lean is not needed."""

import uuid

import pytest

from missions.proposals import drafting, items, launching, releases
from tests.factories import UserFactory
from tests.missions.factories import approve, make_mission, make_proposal, make_submitted, send_back
from tests.queries import assert_queries_do_not_grow
from tests.theorems.factories import default_environment, make_definition, make_environment, make_theorem
from theorems.curation import deprecation
from theorems.curation.audits import audit
from theorems.models import Job

STATEMENT = "theorem step : True := by sorry"
DRAFT = {"kind": "theorem", "theorem_name": "step", "formal_statement": STATEMENT, "natural_language_statement": "A."}
READBACK = {"readback": "True holds.", "readback_model": "reader-1"}
MILESTONE = {"milestone_title": "First", "milestone_description": "Begin."}


@pytest.fixture
def client(api, user):
    return api(user)


@pytest.fixture
def proposal(user):
    return make_proposal(user)


@pytest.fixture
def path(proposal):
    return f"/mission-proposals/{proposal.pk}"


def test_a_new_proposal_is_an_empty_public_draft(client):
    environment = default_environment()
    reply = client.post("/mission-proposals", {"name": " Twin\n primes ", "mission_type": "OpenProblem"})
    expected = {"name": "Twin primes", "description": "", "status": "Draft", "visibility": "public"}
    expected |= {"env": environment.revision, "publishing": False}
    expected |= {key: [] for key in ("fields", "items", "item_order", "reviews")}
    expected |= dict.fromkeys(["main_item_id", "campaign_id", "campaign", "submitted_at", "mission_id"])
    assert reply.status_code == 201
    assert reply.json().items() >= expected.items()
    for bad in ({"name": " "}, {"mission_type": "Poem"}, {"field_ids": [uuid.uuid4()]}, {"campaign_id": uuid.uuid4()}):
        assert client.post("/mission-proposals", {"name": "A", "mission_type": "Textbook"} | bad).status_code == 400


def test_a_draft_is_overwritten_by_name_and_loses_its_confirmation(client, path):
    first = client.post(f"{path}/items", DRAFT | {"source": "Euclid"})
    item = f"{path}/items/{first.json()['id']}"
    assert client.post(f"{item}/confirm", {"version": first.json()["version"]}).json()["confirmed"]
    again = client.post(f"{path}/items", DRAFT)
    assert (first.status_code, again.status_code) == (201, 200)
    assert again.json().items() >= {"id": first.json()["id"], "source": "", "confirmed": False}.items()
    assert client.post(f"{item}/confirm", {"version": first.json()["version"]}).json()["code"] == "stale_version"
    client.post(f"{item}/confirm")
    edited = client.patch(item, {"theorem_title": "T"}).json()
    assert (edited["theorem_title"], edited["formal_statement"], edited["confirmed"]) == ("T", STATEMENT, False)


def test_bad_drafts_are_refused(client, path):
    assert client.post(f"{path}/items", DRAFT | {"theorem_name": "a.b"}).status_code == 201
    assert client.post(f"{path}/items", DRAFT | {"theorem_name": "a_b"}).status_code == 409
    for bad in ({"theorem_name": "a b"}, {"kind": "lemma"}, {"readback": "By nobody."}, {"formal_statement": " "}):
        assert client.post(f"{path}/items", DRAFT | bad).status_code == 400
    assert "definition" in client.post(f"{path}/items", {"kind": "definition", "definition_name": "D"}).json()["fields"]
    assert len(client.get(path).json()["items"]) == 2


@pytest.mark.parametrize(
    "keys",
    [("definition_name", "definition_title", "definition"), ("theorem_name", "theorem_title", "formal_statement")],
)
def test_a_definition_takes_either_set_of_names_and_gives_both(client, path, keys):
    sent = dict(zip(keys, ("Two", "The two", "def two := 1"), strict=True))
    item = client.post(f"{path}/items", {"kind": "definition"} | sent).json()
    shown = client.patch(f"{path}/items/{item['id']}", {keys[2]: "def two := 2"}).json()
    assert shown["definition_name"] == shown["theorem_name"] == "Two"
    assert shown["definition_title"] == shown["theorem_title"] == "The two"
    assert shown["definition"] == shown["formal_statement"] == "def two := 2"
    refused = client.post(f"{path}/items", {"kind": "definition", "preamble": "import Std"} | sent)
    assert (refused.status_code, list(refused.json()["fields"])) == (400, ["preamble"])


def test_a_readback_goes_stale_with_the_code_and_only_a_new_one_is_current(client, path):
    item = f"{path}/items/{client.post(f'{path}/items', DRAFT | READBACK).json()['id']}"

    def after(change):
        shown = client.patch(item, change).json()
        return shown["readback"], shown["readback_stale"]

    assert after({"natural_language_statement": "B."}) == ("True holds.", False)
    assert after({"preamble": "open Nat"} | READBACK) == ("", True)
    assert after({"source": "Euclid"}) == ("", True)
    assert after(READBACK | {"readback": "It is true."}) == ("It is true.", False)


def test_references(client, user, path, proposal):
    def refer(theorem_id):
        return client.post(f"{path}/items", {"kind": "reference", "theorem_id": theorem_id})

    theorem, deprecated = make_theorem(), make_theorem(creator=user)
    deprecation.set_deprecated(user, deprecated, True)
    item = refer(theorem.pk).json()
    assert (item["kind"], item["theorem_id"], item["theorem_name"]) == ("reference", str(theorem.pk), theorem.name)
    refused = [theorem.pk, deprecated.pk, uuid.uuid4(), make_theorem(private=True).pk]
    assert [refer(each).status_code for each in refused] == [409, 400, 404, 404]
    assert client.patch(f"{path}/items/{item['id']}", {"source": "Mine"}).json()["code"] == "item_published"


def test_milestones_follow_the_order_of_items_and_leave_with_them(client, path, proposal):
    goal = str(proposal.goal_id)
    first, second = (client.post(f"{path}/items", DRAFT | {"theorem_name": name}).json()["id"] for name in "ab")
    notion = str(items.add_reference(proposal, make_definition()).pk)
    marked = [client.post(f"{path}/milestones", MILESTONE | {"item_id": each}) for each in (first, second, first)]
    assert [reply.status_code for reply in marked] == [201, 201, 200]
    refused = [client.post(f"{path}/milestones", MILESTONE | {"item_id": each}) for each in (notion, goal)]
    assert [reply.status_code for reply in refused] == [400, 409]
    assert client.patch(f"{path}/milestones/{second}", {"milestone_title": " "}).status_code == 400
    assert client.patch(f"{path}/milestones/{second}", {"milestone_title": "Second"}).json()["title"] == "Second"

    order = [notion, second, first, goal]
    for bad in (order[1:], [*order, goal]):
        assert client.patch(path, {"item_order": bad}).status_code == 400
    assert [item["id"] for item in client.patch(path, {"item_order": order}).json()["items"]] == order
    listed = client.get(f"{path}/milestones").json()["milestones"]
    assert [(each["item_id"], each["sort_order"]) for each in listed] == [(second, 0), (first, 1)]

    for gone in (f"milestones/{first}", f"items/{second}", f"items/{goal}"):
        assert client.delete(f"{path}/{gone}").status_code == 204
    shown = client.get(path).json()
    assert (shown["item_order"], shown["main_item_id"]) == ([notion, first], None)
    assert client.get(f"{path}/milestones").json()["milestones"] == []
    assert client.patch(path, {"main_item_id": make_proposal().goal_id}).status_code == 400


def test_an_agent_can_neither_confirm_nor_submit(api, user, path, proposal):
    for step in (f"items/{proposal.goal_id}/confirm", "submit"):
        assert api(user, agent=True).post(f"{path}/{step}").json()["code"] == "human_only"


def confirmed(proposal, theorem):
    item = items.add_reference(proposal, theorem)
    items.confirm(proposal, {item.pk: None})
    return item


@pytest.mark.parametrize(
    ("code", "spoil"),
    [
        ("no_goal", lambda proposal: drafting.edit(proposal, goal_id=None)),
        ("no_goal", lambda proposal: drafting.edit(proposal, goal_id=confirmed(proposal, make_definition()).pk)),
        ("no_field", lambda proposal: drafting.edit(proposal, field_ids=[])),
        ("unfilled_name", lambda proposal: drafting.edit(proposal, name="At most {{value}}")),
        ("name_taken", lambda proposal: make_mission(name=proposal.name.upper()) and None),
        ("unconfirmed", lambda proposal: items.add_reference(proposal, make_theorem())),
        ("wrong_environment", lambda proposal: confirmed(proposal, make_theorem(environment=make_environment()))),
        ("private_item", lambda proposal: confirmed(proposal, make_theorem(creator=proposal.owner, private=True))),
    ],
)
def test_an_unready_proposal_is_not_submitted(client, path, proposal, code, spoil):
    culprit = spoil(proposal)
    reply = client.post(f"{path}/submit")
    assert (reply.status_code, reply.json()["code"]) == (409, code)
    assert reply.json().get("item_ids") == (culprit and [str(culprit.pk)])
    assert client.get(path).json()["status"] == "Draft"
    assert not Job.objects.filter(kind=launching.KIND.name).exists()


def release_sent_back(user):
    mission = make_mission(user, private=True)
    releases.request(user, mission)
    send_back(mission.proposal)
    return mission.proposal


@pytest.mark.parametrize(
    ("status", "make"),
    [
        ("In review", make_submitted),
        ("Reviewed", lambda user: make_mission(user).proposal),
        ("Private", lambda user: make_mission(user, private=True).proposal),
        ("Changes requested", release_sent_back),
    ],
)
def test_a_proposal_that_is_in_review_or_launched_takes_no_write(client, user, status, make):
    proposal = make(user)
    path, item = f"/mission-proposals/{proposal.pk}", proposal.goal_id
    before = client.get(path).json()
    writes = [
        client.patch(path, {"name": "Other"}),
        client.post(f"{path}/submit"),
        client.post(f"{path}/items", DRAFT),
        client.post(f"{path}/items", {"kind": "reference", "theorem_id": make_theorem().pk}),
        client.patch(f"{path}/items/{item}", {"source": "Mine"}),
        client.delete(f"{path}/items/{item}"),
        client.post(f"{path}/items/{item}/confirm"),
        client.post(f"{path}/milestones", MILESTONE | {"item_id": item}),
        client.patch(f"{path}/milestones/{item}", MILESTONE),
        client.delete(f"{path}/milestones/{item}"),
    ]
    assert {(reply.status_code, reply.json()["code"]) for reply in writes} == {(409, "not_editable")}
    assert before["status"] == status
    assert client.get(path).json() == before


def test_the_list_is_the_owners_and_filters_by_stage(client, user, proposal):
    waiting, approved = make_submitted(user), make_submitted(user)
    approve(approved)
    make_proposal()
    for stage, expected in {"": [approved, waiting, proposal], "editable": [proposal], "review": [waiting]}.items():
        listed = client.get("/mission-proposals", {"stage": stage}).json()["proposals"]
        assert [each["id"] for each in listed] == [str(each.pk) for each in expected]


def test_queries_grow_with_neither_proposals_nor_items(client, user, path, proposal):
    def flagged():
        theorem = make_theorem()
        audit(UserFactory(moderator=True), theorem, "flag", "Vacuous.")
        return theorem

    assert_queries_do_not_grow(client, path, lambda: items.add_reference(proposal, flagged()))
    assert_queries_do_not_grow(client, "/mission-proposals", lambda: make_mission(user, goal=flagged()))
