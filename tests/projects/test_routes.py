import pytest

from projects import intake
from projects.models import Piece, Push, SourceFile
from prove2me import waiting
from tests.factories import UserFactory
from tests.projects.factories import DEMO, make_piece, make_project, make_push, reported, upload
from tests.prove2me.teams.factories import make_team
from tests.queries import assert_queries_do_not_grow
from tests.theorems.factories import default_environment, make_environment, make_proof


@pytest.fixture
def colleague(db):
    return UserFactory()


@pytest.fixture
def project(user, colleague):
    return make_project(user, team=make_team(user, colleague))


@pytest.fixture
def send(api, user, project):
    return lambda *files, sender=user, **fields: api(sender).post(
        f"/projects/{project.pk}/pushes", form=upload(*files, **fields)
    )


def version(number):
    return DEMO | {"Demo.lean": f"-- {number}"}


def test_a_name_is_taken_once_for_each_audience_and_environment(api, user, colleague, project):
    def create(sender, **fields):
        return api(sender, agent=True).post("/projects", {"name": " demo "} | fields)

    taken = create(colleague, team_id=project.team_id)
    assert (taken.status_code, taken.json()["project_id"]) == (409, str(project.pk))
    assert create(UserFactory(), team_id=project.team_id).status_code == 404
    assert create(user, team_id=project.team_id, env=make_environment().revision).status_code == 201
    own = create(user).json()
    assert (own["name"], own["visibility"], own["team_id"], own["last_push"]) == ("demo", "private", None, None)
    assert [create(user).status_code, create(colleague).status_code] == [409, 201]
    assert api(user).get("/projects", {"team_id": project.team_id, "name": "demo"}).json()["total"] == 2


def test_a_push_keeps_the_exact_bytes_and_is_held_while_it_is_pending(api, colleague, send):
    sent = send(DEMO | {"Demo.lean": "\ufeff-- a\r\n"}, commit="abc", dry_run="true")
    assert sent.status_code == 202
    file = SourceFile.objects.get(path="Demo.lean")
    assert (bytes(file.content), file.text) == (b"\xef\xbb\xbf-- a\r\n", "-- a\n")
    read = api(colleague).get(f"/pushes/{sent.json()['id']}")
    assert [read.json()[key] for key in ("status", "commit", "dry_run")] == ["PENDING", "abc", True]
    assert read[waiting.HEADER] == sent.json()["id"]


def test_a_bad_upload_stores_nothing(api, user, project, send):
    assert send({"../Demo.lean": ""}).json()["code"] == "invalid_archive"
    assert "multipart form" in api(user).post(f"/projects/{project.pk}/pushes", {"file": "x"}).json()["error"]
    assert not Push.objects.exists()


def test_sending_again_gives_the_same_push_unless_another_came_between(send, colleague):
    first = send().json()["id"]
    assert send(dry_run=True).json()["id"] != first
    assert send(sender=colleague).json()["id"] == first
    send(version(2))
    reverted = send().json()["id"]
    assert reverted != first
    Push.objects.update(status="FAILED")
    assert send().json()["id"] != reverted


def test_pending_pushes_are_capped(send, monkeypatch):
    assert {send(version(number)).status_code for number in range(intake.MAX_PENDING_PER_PROJECT)} == {202}
    assert send().json()["code"] == "too_many_pushes"
    monkeypatch.setattr(intake, "MAX_PENDING_PER_PROJECT", 99)
    monkeypatch.setattr(intake, "MAX_PENDING_PER_ACCOUNT", 5)
    assert send().json()["error"].startswith("You have 5 pending")


def test_only_the_files_of_the_last_good_push_and_of_pending_ones_are_kept(send, project):
    pushes = [make_push(project, DEMO, status=status) for status in ("DONE", "DONE", "FAILED", "PENDING")]
    send()
    assert [push.files.count() for push in pushes] == [0, 2, 0, 2]


def test_progress_follows_the_theorems(api, colleague, project):
    proved, gone = make_piece(project), make_piece(project)
    make_piece(project, file="A.lean")
    make_piece(project, file="A.lean", definition=True)
    push = make_push(project, status="DONE", declarations=[reported(proved), reported(gone)])
    failed = make_push(project, status="FAILED", error_message="No.")
    make_push(project, dry_run=True)
    make_proof(proved.theorem, author=colleague)
    gone.theorem.delete()
    client = api(colleague)
    shown = client.get(f"/projects/{project.pk}").json()
    assert shown["counts"] == {"open": 1, "proved": 1, "disproved": 0, "definitions": 1}
    assert [(each["file"], each["counts"]["proved"]) for each in shown["files"]] == [("A.lean", 0), ("Demo.lean", 1)]
    assert (shown["last_push"]["id"], shown["later_push"]["id"]) == (str(push.pk), str(failed.pk))
    declared = client.get(f"/pushes/{push.pk}").json()["declarations"]
    assert [(each["theorem_id"], each["status"]) for each in declared] == [
        (str(proved.theorem_id), "Proved"),
        (None, None),
    ]


def test_a_project_s_theorems_are_found_in_its_own_environment(api, user):
    default_environment()
    project = make_project(user, make_environment())
    piece = make_piece(project, line=7)
    make_piece(make_project(user, project.environment, name="other"))
    found = api(user).get("/theorems", {"project_id": project.pk}).json()["theorems"]
    assert [each["theorem_id"] for each in found] == [str(piece.theorem_id)]
    origin = api(user).get(f"/theorems/{piece.theorem_id}").json()["origin"]
    assert origin == {"project_id": str(project.pk), "project_name": "demo", "file": "Demo.lean", "line": 7}


def test_only_a_human_owner_makes_it_public_and_not_in_mid_push(api, user, colleague, project):
    piece, path = make_piece(project), f"/projects/{project.pk}/make-public"
    assert [api(colleague).post(path).status_code, api(user, agent=True).post(path).status_code] == [403, 403]
    make_push(project)
    assert api(user).post(path).json()["code"] == "push_pending"
    assert api(UserFactory()).get(f"/projects/{project.pk}").status_code == 404
    Push.objects.update(status="DONE")
    assert api(user).post(path).json()["made_public"] == [str(piece.theorem_id)]


def test_outsiders_see_nothing_of_later_pushes_until_it_is_made_public_again(api, user, project, send):
    outsider, piece = UserFactory(), make_piece(project)
    paths = [
        "/projects",
        f"/projects/{project.pk}",
        f"/theorems?project_id={project.pk}",
        f"/theorems/{piece.theorem_id}",
    ]

    def seen():
        return [api(outsider).get(path).json() for path in paths]

    api(user).post(f"/projects/{project.pk}/make-public")
    before = seen()
    assert (before[1]["counts"]["open"], before[2]["total"], before[3]["origin"]["file"]) == (1, 1, "Demo.lean")
    assert str(project.team_id) not in str(before)
    Piece.objects.update(file="Moved.lean")
    push = make_push(project, status="DONE", declarations=[reported(make_piece(project, file="New.lean"))])
    assert seen() == before
    assert [api(outsider).get(f"/pushes/{push.pk}").status_code, send(sender=outsider).status_code] == [404, 403]
    assert api(outsider).get("/projects?mine=true").json()["total"] == 0
    api(user).post(f"/projects/{project.pk}/make-public")
    assert [each["file"] for each in seen()[1]["files"]] == ["Moved.lean", "New.lean"]


def test_the_earlier_version_of_a_refused_piece_is_neither_made_public_nor_counted(api, user, project):
    kept, refused = make_piece(project), make_piece(project)
    Piece.objects.filter(pk=refused.pk).update(is_refused=True)
    assert api(user).post(f"/projects/{project.pk}/make-public").json()["made_public"] == [str(kept.theorem_id)]
    assert [api(each).get(f"/projects/{project.pk}").json()["counts"]["open"] for each in (user, UserFactory())] == [
        1,
        1,
    ]


def test_a_public_theorem_does_not_name_its_private_project(api, user, project):
    piece = make_piece(project)
    api(user).post(f"/theorems/{piece.theorem_id}/make-public")
    assert api(UserFactory()).get(f"/theorems/{piece.theorem_id}").json()["origin"] is None


def test_queries_do_not_grow(api, user, project):
    push, client = make_push(project, status="DONE"), api(user)

    def add():
        piece = make_piece(project, file=f"A{Piece.objects.count()}.lean")
        make_piece(make_project(user, name=piece.name))
        push.declarations.append(reported(piece))
        push.save()

    for path in ("/projects", f"/projects/{project.pk}", f"/pushes/{push.pk}", f"/theorems?project_id={project.pk}"):
        assert_queries_do_not_grow(client, path, add)
