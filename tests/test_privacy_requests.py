"""A request for privacy is honoured or refused, on every route that writes.

It takes the writes from the table in `test_permissions.py`, which has every route. A new route is expected to refuse.
If it should not, add it to CHOOSES or to PRIVATE_ANYWAY.
"""

from dataclasses import replace

import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext

from missions.models import Proposal
from missions.proposals import drafting
from tests.missions.factories import make_proposal
from tests.permissions import PRIVATE, Row
from tests.test_permissions import ROWS, world  # noqa: F401
from tests.theorems.factories import make_theorem
from tests.theorems.permission_rows import PROBLEM
from theorems.models import Publication, Submission

SPELLINGS = [{"private": True}, {"visibility": "private"}, {"private": "true", "visibility": "private"}]
CONTRADICTIONS = [{"private": True, "visibility": "public"}, {"private": False, "visibility": "private"}]
NEAR_MISSES = [
    {"Private": True},
    {"is_private": True},
    {"isPrivate": 1},
    {"private ": "yes"},
    {"pirvate": True},
    {"privat": True},
    {"keep_private": True},
    {"privacy": "owner"},
    {"Visibility": "Private"},
    {"visiblity": "team"},
    {"public": False},
    {"is_public": "false"},
    {"hidden": True},
    {"access": "private"},
    {"options": {"private": True}},
    {"team": "Lab"},
    {"teamId": "8a1f"},
    {"taem_id": "8a1f"},
]
HARMLESS = {"is_private": False, "public": True, "publication": "Annals", "client_secret": "abc", "Visibility": None}

# Routes on which the caller chooses, with the kind of row that each writes.
CHOOSES = {
    "POST /submit-problem": Publication,
    "POST /submit-definition": Publication,
    "POST /mission-proposals": Proposal,
    "PATCH /mission-proposals/{proposal.pk}": Proposal,
}
PRIVATE_ANYWAY = {
    "POST /check",
    "POST /teams",
    "POST /projects",
    "POST /projects/{project.pk}/pushes",
    "POST /reduce",
    "POST /verify",
    "POST /lessons",
    "PUT /theorems/{leaf.pk}/claim",
    "POST /missions/{mission.pk}/comments",
    "POST /missions/{mission.pk}/milestones",
    "POST /missions/{mission.pk}/resources",
}
WRITES = [row for row in ROWS if not row.call.startswith("GET") and row.statuses[0] < 300]
CHOOSING = [row for row in WRITES if row.call in CHOOSES]
ON_PUBLIC_WORK = [
    Row("POST /verify", PRIVATE, lambda made: {"theorem_id": made.public_theorem.pk, "code": "-- a proof"}),
    Row("POST /verify", PRIVATE, form=lambda made: {"theorem_id": made.public_theorem.pk, "code": "-- a proof"}),
    Row("POST /lessons", PRIVATE, lambda made: {"text": "Try.", "theorem_ids": [made.public_theorem.pk]}),
]
REFUSING = [row for row in WRITES if row.call not in {*CHOOSES, *PRIVATE_ANYWAY}] + ON_PUBLIC_WORK


def each(rows):
    return pytest.mark.parametrize("row", rows, ids=lambda row: row.call)


@pytest.fixture
def send(world, api):  # noqa: F811
    """Sends a row as the owner, with more keys, and takes it back. `private` tells of the new row, if it chooses."""
    client = api(world.owner)

    def send(row, keys, query=""):
        if row.form:
            changed = replace(row, form=lambda world: row.form(world) | keys)
        else:
            changed = replace(row, body=((row.body(world) if callable(row.body) else row.body) or {}) | keys)
        with transaction.atomic():
            with CaptureQueriesContext(connection) as queries:
                reply = replace(changed, call=row.call + query).send(client, world)
            reply.wrote = any(each["sql"].startswith(("INSERT", "UPDATE", "DELETE")) for each in queries)
            if row.call in CHOOSES and reply.status_code < 300:
                shown = reply.json().get("jobs", [reply.json()])[0]
                reply.private = CHOOSES[row.call].objects.get(pk=shown.get("job_id") or shown["id"]).is_private
            transaction.set_rollback(True)
        return reply

    return send


def assert_refused(reply, code="privacy_not_honoured"):
    """A PATCH refuses every unknown key."""
    assert (reply.status_code, reply.wrote) == (400, False), reply.content
    assert reply.json()["code"] in {code, "unknown_keys"}


@each(CHOOSING)
def test_both_spellings_work_and_a_contradiction_or_near_miss_is_refused(send, row):
    assert [send(row, keys).private for keys in SPELLINGS] == [True] * len(SPELLINGS)
    assert [send(row, keys).private for keys in ({}, {"private": False}, {"visibility": "public"})] == [False] * 3
    for keys in CONTRADICTIONS:
        assert send(row, keys).json()["code"] == "contradictory_privacy"
    for keys in NEAR_MISSES:
        assert_refused(send(row, keys))
    assert_refused(send(row, {}, "?private=true"))
    assert send(row, {"visibility": "Private"}).status_code == 400


@each(REFUSING)
def test_a_write_that_cannot_be_private_is_refused(send, row):
    for keys in ({"private": True}, {"visibility": "private"}, {"is_private": True}):
        assert_refused(send(row, keys))
    assert_refused(send(row, {}, "&private=true" if "?" in row.call else "?private=true"))


@each([row for row in WRITES if row.call in PRIVATE_ANYWAY])
def test_a_write_that_is_private_anyway_goes_through(send, row):
    reply = send(row, {"private": True})
    assert reply.status_code == row.statuses[0]
    assert "unknown keys" not in reply.json().get("warning", "")


def test_a_proof_of_a_private_theorem_is_private(api, user):
    theorem = make_theorem(creator=user, private=True)
    reply = api(user).post("/verify", {"theorem_id": theorem.pk, "code": "-- a proof", "private": True})
    assert Submission.objects.get(pk=reply.json()["submission_id"]).is_private


def test_a_draft_is_as_private_as_its_proposal(api, user):
    proposal, draft = make_proposal(user), PROBLEM | {"kind": "theorem", "private": True}
    assert api(user).post(f"/mission-proposals/{proposal.pk}/items", draft).status_code == 400
    drafting.edit(proposal, is_private=True)
    assert api(user).post(f"/mission-proposals/{proposal.pk}/items", draft).status_code == 201


def test_an_object_in_a_list_is_searched_too(api, user):
    client, rating = api(user), {"theorem_id": make_theorem().pk, "score": 1, "private": True}
    for reply in (
        client.post("/rate", {"ratings": [rating]}),
        client.post("/submit-problem", {"problems": [PROBLEM | {"is_private": True}]}),
    ):
        assert reply.json()["code"] == "privacy_not_honoured"
    batch = client.post("/submit-problem", {"problems": [PROBLEM | keys for keys in SPELLINGS]}).json()
    assert (batch["jobs"], [each["code"] for each in batch["errors"]]) == ([], ["misplaced_key"] * len(SPELLINGS))
    batch = client.post("/submit-problem", {"private": True, "problems": [PROBLEM | {"is_private": True}]}).json()
    assert Publication.objects.get(pk=batch["jobs"][0]["job_id"]).is_private


@each([row for row in WRITES if row.call.startswith(("POST", "PUT")) and row.statuses[0] != 204])
def test_other_unknown_keys_are_named_in_a_warning(send, row):
    reply = send(row, {key: value for key, value in HARMLESS.items() if value is not None or not row.form})
    assert reply.status_code == row.statuses[0]
    assert "is_private, public, publication, client_secret" in reply.json()["warning"]


def test_a_batch_is_warned_of_keys_beside_and_inside_its_problems(api, user):
    reply = api(user).post("/submit-problem", {"tags": ["a"], "problems": [PROBLEM | {"titel": "A"}]})
    assert "Ignored unknown keys: tags, titel." in reply.json()["warning"]


def test_missions_are_listed_by_either_spelling(world, api):  # noqa: F811
    client = api(world.owner)
    for spellings in ([{"private": "true"}, {"visibility": "private"}], [{"private": "0"}, {"visibility": "public"}]):
        first, second = (client.get("/missions", query).json() for query in spellings)
        assert first == second
        assert {each["visibility"] for each in first["missions"]} == {spellings[1]["visibility"]}
    assert client.get("/missions", CONTRADICTIONS[0]).status_code == 400
