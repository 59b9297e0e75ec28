import pytest

from prove2me.errors import Forbidden, Invalid
from tests.factories import UserFactory
from tests.queries import count_queries
from tests.theorems.factories import make_definition, make_proof, make_theorem
from theorems.curation import audits, editing
from theorems.models import Submission, Theorem


@pytest.fixture
def theorem(user):
    return make_theorem(creator=user, title="Old title", description="First.", source="A book", tags=["old"])


@pytest.fixture
def path(theorem):
    return f"/theorems/{theorem.pk}"


@pytest.fixture
def moderator(db):
    return UserFactory(moderator=True)


class CaptainsBackend:
    """Makes every account named captain the captain of all that is named mission_*."""

    def has_perm(self, user, perm, obj=None):
        theorem = obj.theorem if isinstance(obj, Submission) else obj
        return perm == "theorems.deprecate" and user.username == "captain" and theorem.name.startswith("mission_")


def test_the_submitter_changes_the_words(api, user, theorem, path):
    reply = api(user).patch(path, {"theorem_title": "New", "tags": ["Zeta Function", "a.b!", "ab", "?"]}).json()
    assert (reply["theorem_title"], reply["tags"], reply["source"]) == ("New", ["ab", "zeta-function"], "A book")
    assert reply == api(user).get(path).json()
    for empty in ("", None):
        editing.edit_theorem(user, theorem, title="Again", source="Again")
        reply = api(user).patch(path, {"theorem_title": empty, "source": empty, "tags": []}).json()
        assert (reply["theorem_title"], reply["source"], reply["tags"]) == (theorem.name, "", [])


@pytest.mark.parametrize(
    "body",
    [
        {},
        {"formal_statement": "theorem a : False := sorry"},
        {"status": "Proved"},
        {"reason": "Alone."},
        {"natural_language_statement": ""},
        {"natural_language_statement": " \n", "theorem_title": "New"},
        {"natural_language_statement": None},
        {"theorem_title": "x" * 201},
        {"tags": "algebra"},
        {"deprecated": "perhaps"},
    ],
)
def test_a_bad_patch_changes_nothing(api, user, path, body):
    before = api(user).get(path).json()
    assert api(user).patch(path, body).status_code == 400
    assert api(user).get(path).json() == before


def test_a_moderator_edits_only_the_description_and_an_admin_all(api, moderator, path):
    for label in [{"theorem_title": "New"}, {"source": "New"}, {"tags": []}]:
        assert api(moderator).patch(path, {"natural_language_statement": "Second.", **label}).status_code == 403
        assert api(UserFactory(admin=True)).patch(path, label).status_code == 200
    assert api(moderator).get(path).json()["natural_language_statement"] == "First."
    assert api(moderator).patch(path, {"natural_language_statement": "Second."}).status_code == 200


def test_every_description_is_kept(api, user, moderator, theorem, path):
    client, history = api(user), f"{path}/description-versions"
    assert "guidelines" not in client.patch(path, {"natural_language_statement": "First."}).json()
    assert client.get(history).json() == {
        "theorem_id": str(theorem.pk),
        "versions": [],
        "pagination": {"limit": 20, "offset": 0, "total": 0},
    }
    assert client.patch(path, {"natural_language_statement": " Second.\n", "reason": "Clearer."}).json()["guidelines"]
    api(moderator).patch(path, {"natural_language_statement": "Third."})

    reply = client.get(f"{history}?limit=999").json()
    assert [(each["content"], each["reason"], each["is_original"], each["editor"]) for each in reply["versions"]] == [
        ("Third.", "", False, {"id": str(moderator.pk), "username": moderator.username}),
        (" Second.\n", "Clearer.", False, {"id": str(user.pk), "username": user.username}),
        ("First.", "", True, None),
    ]
    assert reply["versions"][-1]["created_at"] == client.get(path).json()["created_at"]
    assert reply["pagination"] == {"limit": 100, "offset": 0, "total": 3}
    assert count_queries(client, f"{history}?limit=1") == count_queries(client, history)


def test_an_edit_from_a_stale_copy_loses_no_text(user, theorem):
    stale = Theorem.objects.get(pk=theorem.pk)
    editing.edit_description(user, theorem, "Second.")
    editing.edit_description(user, stale, "First.")
    assert [each.content for each in theorem.description_versions.all()] == ["First.", "Second.", "First."]


def test_deprecation_hides_from_search_and_changes_no_status(api, user, theorem, path):
    client, proof = api(user), make_proof(theorem, author=user)
    assert client.patch(f"/submissions/{proof.pk}", {"deprecated": True}).json()["deprecated_at"]
    flagged = client.patch(path, {"deprecated": True}).json()
    assert (flagged["deprecated_by"], flagged["status"]) == (str(user.pk), "Proved")
    assert client.patch(path, {"deprecated": True}).json() == flagged == api(UserFactory()).get(path).json()
    assert client.get("/theorems").json()["total"] == 0
    assert make_proof(make_theorem(), premises=[theorem]).status == "ACCEPTED"

    restored = client.patch(path, {"deprecated": False}).json()
    assert (restored["deprecated_at"], restored["deprecated_by"]) == (None, None)
    assert client.get("/theorems").json()["total"] == 2


@pytest.mark.parametrize("submitter_was_first", [False, True])
def test_only_a_moderator_or_an_admin_lifts_a_moderators_flag(api, user, moderator, theorem, path, submitter_was_first):
    submission = f"/submissions/{make_proof(theorem, author=user).pk}"
    for target, lifter in [(path, UserFactory(moderator=True)), (submission, UserFactory(admin=True))]:
        api(user).patch(target, {"deprecated": submitter_was_first})
        api(moderator).patch(target, {"deprecated": True})
        assert api(user).patch(target, {"deprecated": True}).status_code == 200
        assert api(user).patch(target, {"deprecated": False}).json()["code"] == "deprecated_by_moderator"
        assert api(lifter).patch(target, {"deprecated": False}).json()["deprecated_at"] is None


def test_an_auth_backend_lets_a_captain_deprecate_and_nothing_else(api, settings, moderator, path):
    settings.AUTHENTICATION_BACKENDS = [f"{__name__}.CaptainsBackend"]
    captain, member = api(UserFactory(username="captain")), make_theorem("mission_step")
    for target in [f"/theorems/{member.pk}", f"/submissions/{make_proof(member).pk}"]:
        assert [captain.patch(target, {"deprecated": flag}).status_code for flag in (True, False)] == [200, 200]
        api(moderator).patch(target, {"deprecated": True})
        assert captain.patch(target, {"deprecated": False}).status_code == 403
    assert captain.patch(f"/theorems/{member.pk}", {"natural_language_statement": "Mine."}).status_code == 403
    assert captain.patch(path, {"deprecated": True}).status_code == 403


def test_a_refused_explanation_undoes_the_deprecation_sent_with_it(api, moderator, theorem):
    target = f"/submissions/{make_proof(theorem).pk}"
    assert api(moderator).patch(target, {"deprecated": True, "explanation": "Mine."}).status_code == 403
    assert api(moderator).get(target).json()["deprecated_at"] is None


def test_a_definition_has_a_detail_under_both_routes(api, user, theorem):
    client, definition = api(user), make_definition("square", creator=user)
    assert client.patch(f"/theorems/{definition.pk}", {"theorem_title": "Square"}).status_code == 200
    detail, older = (client.get(f"/{route}/{definition.pk}").json() for route in ("definitions", "theorems"))
    assert (detail["definition_title"], detail["definition"]) == ("Square", "def square := 0")
    assert (detail["module"], detail["audits"], detail["readback"]) == ("Definitions.Def_square", [], "")
    assert (older["theorem_title"], older["formal_statement"], older["definition"]) == ("Square", "", "def square := 0")
    assert client.get(f"/definitions/{theorem.pk}").status_code == 404


def test_audits_show_oldest_first(api, user, moderator, theorem, path):
    with pytest.raises(Forbidden):
        audits.audit(user, theorem, "confirm")
    with pytest.raises(Invalid):
        audits.audit(moderator, theorem, "approve")
    audits.audit(moderator, theorem, "flag", "A hypothesis is missing.")
    with_one = count_queries(api(user), path)
    audits.audit(UserFactory(moderator=True), theorem, "confirm")

    first, second = api(user).get(path).json()["audits"]
    hosted = {"audit_id", "reviewer_id", "reviewer_username", "decision", "comment", "created_at"}
    assert first.keys() == hosted | {"text_changed", "text_read"}
    assert (first["decision"], first["reviewer_username"]) == ("flag", moderator.username)
    assert (second["decision"], second["comment"]) == ("confirm", "")
    assert count_queries(api(user), path) == with_one
