import os
import re
import subprocess
from urllib.parse import urlsplit

from playwright.sync_api import expect

from projects.models import Piece
from prove2me import waiting
from tests.browser import log_in
from tests.documents import Document
from tests.factories import UserFactory
from tests.projects.factories import TOML, make_piece, make_project, make_push, reported, zipped
from tests.prove2me.site.pages.test_journey import PHONE
from tests.prove2me.teams.factories import make_team
from tests.queries import assert_queries_do_not_grow
from tests.theorems.factories import make_proof
from tests.theorems.projects import write
from tests.verdict_steps import finished
from theorems.curation import visibility


def text_of(reply):
    return " ".join(Document(reply.text).text.split())


def test_a_project_shows_what_is_open_and_what_its_pushes_did(visit, user):
    project = make_project(user, team=make_team(UserFactory(), user))
    done, left = make_piece(project, "is_done"), make_piece(project, "is_left", file="A.lean", line=7)
    make_proof(done.theorem)
    make_push(project, status="DONE", declarations=[reported(done, "same"), reported(left, "refused", "Too long.")])
    running, client, path = (
        make_push(project, stage="building", done=2, total=5),
        visit(user),
        f"/projects/{project.pk}",
    )
    make_push(project, stage="waiting")
    reply = client.get(path)
    assert reply[waiting.HEADER] == str(running.pk)
    for shown in ("1 of 2 theorems settled", "Building: 2 of 5", "A.lean, line 7", "Too long.", "Unchanged: 1"):
        assert shown in text_of(reply)
    assert "is_done" not in reply.text
    assert "make-public" not in reply.text
    assert "is_done" in client.get(f"{path}?file=Demo.lean").text
    assert path in client.get(f"/teams/{project.team_id}").text
    assert "A.lean, line 7" in text_of(client.get(f"/theorems/{left.theorem_id}"))


def test_only_what_was_read_is_made_public(visit, user):
    project, client = make_project(user), visit(user)
    path = f"/projects/{project.pk}/make-public"

    def digest():
        return re.search('name="digest" value="(.*?)"', client.get(path).text)[1]

    make_piece(project, "was_read")
    stale = digest()
    make_piece(project, "came_later")
    assert "has changed since you read it" in client.post(path, {"digest": stale}, follow=True).text
    assert visit().get(f"/projects/{project.pk}").status_code == 404
    client.post(path, {"digest": digest()})
    before = text_of(visit().get(f"/projects/{project.pk}"))
    assert "came_later" in before
    make_push(project, status="DONE", declarations=[reported(make_piece(project, file="New.lean"))])
    make_push(project, status="FAILED", error_message="No.")
    assert text_of(visit().get(f"/projects/{project.pk}")) == before


def test_making_it_public_is_offered_while_outsiders_lack_a_piece(visit, user):
    project, client = make_project(user), visit(user)
    page = f"/projects/{project.pk}"
    for label in ("Make it public", "Make the later work public"):
        visibility.make_own_public(user, make_piece(project).theorem)
        assert label in client.get(page).text
        client.post(f"{page}/make-public", Document(client.get(f"{page}/make-public").text).hidden_fields)
        assert "make-public" not in client.get(page).text


def test_a_starter_is_written_for_the_editor_and_not_for_the_theorems_page(visit, user, monkeypatch):
    asked = []
    monkeypatch.setattr("projects.origins.starter", lambda reader, theorem: asked.append(theorem))
    theorem = make_piece(make_project(user)).theorem
    editor = f"/theorems/{theorem.pk}/prove"
    page = Document(visit(user).get(f"/theorems/{theorem.pk}").text)
    assert (editor in page.values("href"), "Log in" in page.text, asked) == (True, False, [])
    assert ("<textarea" in visit(user).get(editor).text, asked) == (True, [theorem])


def test_a_page_that_was_waited_for_links_to_pages_that_do_not_wait(visit, user):
    project = make_project(user)
    for _ in range(21):
        make_piece(project)
    assert "?pieces=2#pieces" in Document(visit(user).get(f"/projects/{project.pk}?wait=10").text).values("href")


def test_queries_do_not_grow(visit, user):
    project = make_project(user, team=make_team(user))
    push, page = make_push(project, status="DONE"), f"/projects/{project.pk}"

    def add():
        piece = make_piece(project, file=f"A{Piece.objects.count()}.lean")
        make_piece(project)
        make_piece(make_project(user, name=piece.name, team=project.team))
        push.declarations.append(reported(piece))
        push.save()

    for path in ("/projects", page, f"{page}?file=Demo.lean", f"{page}/make-public"):
        assert_queries_do_not_grow(visit(user), path, add)


def test_a_pushed_project_is_followed_on_a_phone_and_made_public(live, browser, tmp_path):
    def push(text):
        write(tmp_path, {"lakefile.toml": TOML, "Demo.lean": text})
        command = [*live.command, "push", tmp_path, "--server", live.url]
        return subprocess.run(command, env=os.environ | {"PROVE2ME_API_KEY": key}, capture_output=True, text=True)

    client = live.client()
    key = client.post("/agent/api-key").json()["api_key"]
    source = "theorem Phone.hard : 1 + 1 = 2 := sorry\ntheorem Phone.easy : 2 = 1 + 1 := Phone.hard.symm\n"
    first = push(source)
    assert (first.returncode, first.stdout.splitlines()[-1]) == (0, "Pushed: 2 new. Now 0 proved, 2 open."), (
        first.stderr
    )
    broken = push("theorem Phone.hard : 1 + := sorry\n")
    assert (broken.returncode, "Demo.lean does not compile" in broken.stderr) == (1, True)

    page = log_in(browser(viewport=PHONE), client)
    page.get_by_role("link", name="Projects").click()
    page.get_by_role("link", name="demo").click()
    expect(page.get_by_text("The newest push failed.")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    hard = page.get_by_role("link", name="Phone.hard").first.get_attribute("href").rpartition("/")[2]
    queued = client.post("/verify", json={"theorem_id": hard, "code": "theorem solution : 1 + 1 = 2 := rfl"}).json()
    assert finished(client, f"/submissions/{queued['submission_id']}?wait=60")["status"] == "ACCEPTED"
    again = {"lakefile.toml": TOML, "Demo.lean": f"-- Once more.\n{source}"}
    client.post(f"{urlsplit(page.url).path}/pushes", files={"file": zipped(again)}).raise_for_status()
    page.reload()
    expect(page.locator("main[data-unfinished]")).to_have_count(0)
    expect(page.get_by_role("button", name="Copy")).to_be_visible()
    page.get_by_role("link", name="Make it public").click()
    page.get_by_role("button", name="Make all this public").click()
    expect(page.get_by_text("The project is public.")).to_be_visible()
    outsider = browser()
    outsider.goto(page.url)
    expect(outsider.get_by_text("2 of 2 theorems settled")).to_be_visible()
