import uuid

import pytest

from discussions import comments, references
from discussions.models import Comment, Reference
from missions import moderation
from prove2me.errors import Forbidden, NotFound
from tests.factories import UserFactory
from tests.missions.factories import make_mission
from tests.queries import assert_queries_do_not_grow
from tests.theorems.factories import make_definition, make_proof, make_theorem


@pytest.fixture
def mission(db):
    return make_mission()


@pytest.fixture
def path(mission):
    return f"/missions/{mission.pk}/comments"


def link(kind, target):
    return f"[this](p2m:{kind}/{target.pk})"


def test_a_thread_is_listed_newest_first_and_filtered_by_any_tag(api, user, mission, path):
    client = api(user)
    first = client.post(path, {"body_md": " Try induction.\r\n", "tags": ["strategy", "strategy"]}).json()
    expected = {"body_md": " Try induction.\r\n", "tags": ["strategy"], "updated_at": None, "deleted": False}
    assert first.items() >= (expected | {"author": {"id": str(user.pk), "username": user.username}}).items()
    reply = client.post(path, {"body_md": "No.", "tags": ["typo"], "parent_comment_id": first["id"]}).json()
    plain = client.post(path, {"body_md": "Hm.", "tags": None, "parent_comment_id": None}).json()
    assert reply["parent_comment_id"] == first["id"]
    assert client.get(path, {"limit": 2}).json() == {
        "mission_id": str(mission.pk),
        "mission_name": mission.name,
        "comments": [plain, reply],
        "pagination": {"limit": 2, "offset": 0, "total": 3},
    }
    assert client.get(path, {"tag": "typo,strategy"}).json()["comments"] == [reply, first]
    assert "unfaithful" in client.get(path, {"tag": "gossip"}).json()["error"]


def test_bad_comments_are_refused(api, user, path):
    elsewhere = comments.post(user, make_mission(), "Elsewhere.")
    crowd = " ".join(f"[x](p2m:theorem/{uuid.uuid4()})" for _ in range(references.MAX_REFERENCES + 1))
    for change in ({"body_md": " \n"}, {"tags": ["gossip"]}, {"parent_comment_id": elsewhere.pk}, {"body_md": crowd}):
        assert api(user).post(path, {"body_md": "A."} | change).status_code == 400
    assert Comment.objects.get() == elsewhere


def test_is_agent_is_the_servers_to_set_and_stays(api, user, path):
    posted = api(user).post(path, {"body_md": "Mine.", "is_agent": True}).json()
    assert posted["is_agent"] is False
    for client in (api(user, agent=True), api(user)):
        edited = client.patch(f"{path}/{posted['id']}", {"tags": ["attempt"]}).json()
        assert (edited["is_agent"], edited["body_md"], edited["tags"]) == (True, "Mine.", ["attempt"])
    assert edited["updated_at"]


def test_references_come_once_each_in_order_with_their_current_status(api, user, path):
    theorem, lemma, definition, quoted = make_theorem(), make_theorem(), make_definition(), make_theorem()
    sketch = make_proof(theorem, premises=[lemma])
    body = f"""{link("sketch", sketch)} `{link("theorem", quoted)}` {link("theorem", theorem)} [by label][d]

    {link("theorem", quoted)}

{link("solution", sketch)} {link("theorem", theorem)} {link("solution", lemma)} [bad](p2m:theorem/1)

[d]: p2m:definition/{definition.pk}
"""
    api(user).post(path, {"body_md": body})
    make_proof(lemma)
    (comment,) = api(user).get(path).json()["comments"]
    keys = ("type", "id", "name", "status", "parent_theorem_id")
    assert [tuple(each[key] for key in keys) for each in comment["references"]] == [
        ("sketch", str(sketch.pk), theorem.name, "ACCEPTED", str(theorem.pk)),
        ("theorem", str(theorem.pk), theorem.name, "Proved", None),
        ("definition", str(definition.pk), definition.name, "Definition", None),
    ]
    for target, total in ((f"theorems/{quoted.pk}", 0), (f"theorems/{lemma.pk}", 0), (f"submissions/{sketch.pk}", 1)):
        assert api(user).get(f"/{target}/mentions").json()["pagination"]["total"] == total


def test_a_reference_to_private_work_resolves_for_its_owner_alone(api, user, path):
    secret = make_theorem(creator=user, private=True)
    body = {"body_md": f"{link('theorem', secret)} {link('solution', make_proof(secret))}"}
    assert api(UserFactory()).post(path, body).json()["references"] == []
    assert len(api(user).get(path).json()["comments"][0]["references"]) == 2


def test_backlinks_follow_edits_deletion_and_unlisting(api, user, mission, path):
    client, old, new = api(user), make_theorem(), make_definition()

    def mentions(theorem):
        return client.get(f"/theorems/{theorem.pk}/mentions").json()["mentions"]

    posted = client.post(path, {"body_md": f"Intro.\n\nSee {link('theorem', old)} first.", "tags": ["typo"]}).json()
    (mention,) = mentions(old)
    assert mention == {key: posted[key] for key in ("mission_id", "tags", "author", "is_agent", "created_at")} | {
        "comment_id": posted["id"],
        "snippet": "See this first.",
        "mission_name": mission.name,
    }
    client.patch(f"{path}/{posted['id']}", {"body_md": link("definition", new)})
    assert (len(mentions(old)), len(mentions(new))) == (0, 1)
    for listed in (False, True):
        moderation.set_listed(UserFactory(moderator=True), mission, listed=listed)
        assert len(mentions(new)) == listed

    assert client.delete(f"{path}/{posted['id']}").json() == {"id": posted["id"], "deleted": True}
    assert mentions(new) == client.get(path).json()["comments"] == []
    (tombstone,) = client.get(path, {"include_deleted": "true"}).json()["comments"]
    assert tombstone.keys() == posted.keys()
    assert tombstone.items() >= {"body_md": "", "references": [], "author": None, "is_agent": None}.items()
    assert client.patch(f"{path}/{posted['id']}", {"body_md": "Back."}).status_code == 404


def test_a_take_down_erases_the_text_for_good(user, mission):
    moderator = UserFactory(moderator=True)
    comment = comments.post(user, mission, f"A password, {link('theorem', mission.goal)}")
    with pytest.raises(Forbidden):
        comments.take_down(mission.captain, comment)
    comments.take_down(moderator, comment)
    with pytest.raises(NotFound):
        comments.edit(user, comment, tags=["typo"])
    assert (Comment.objects.get().body, Reference.objects.count()) == ("", 0)
    with pytest.raises(NotFound):
        comments.take_down(moderator, comments.post(user, make_mission(user, private=True), "Mine."))


def test_a_private_mission_can_be_deleted_with_its_threads(api, user):
    mission = make_mission(user, private=True)
    comments.post(user, mission, "Answer.", parent_id=comments.post(user, mission, "Question.").pk)
    assert api(user).delete(f"/missions/{mission.pk}").status_code == 204
    assert not Comment.objects.exists()


@pytest.mark.parametrize("route", ["/missions/{mission.pk}/comments", "/theorems/{mission.goal_id}/mentions"])
def test_queries_do_not_grow_with_the_page(api, user, mission, route):
    def add():
        body = f"{link('theorem', mission.goal)} {link('solution', make_proof(make_theorem()))}"
        comments.post(UserFactory(), mission, body)

    assert_queries_do_not_grow(api(user), route.format(mission=mission), add)
