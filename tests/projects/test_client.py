"""The commands against the real routes, in this process. The test stands in for the workers and for the network."""

import hashlib
import json
import os
import subprocess
import sys
import unicodedata
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest
from django.test import Client

from projects.client import main, server
from projects.models import Project, Push
from projects.pushing import starting
from prove2me.accounts import credentials
from tests.projects.factories import DEMO, TOML, make_piece, make_project, reported
from tests.prove2me.teams.factories import make_team
from tests.theorems.factories import default_environment, make_environment
from tests.theorems.projects import commit, write


@pytest.fixture
def world(api, user, monkeypatch, tmp_path, capsys):
    """A push ends as `outcome` says. `faults` are what the next reads of it get, and `patch` is what a pull gets."""

    def answer(request):
        if request.url.path.endswith("/patch"):
            return httpx.Response(200, json={"status": "DONE", "filled": [], "unfit": []} | world.patch)
        if "/pushes/" in request.url.path:
            if world.faults:
                return world.faults.pop(0)()
            Push.objects.filter(status="PENDING").update(**{"status": "DONE"} | world.outcome)
        headers = {key: value for key, value in request.headers.items() if key == "authorization"}
        kind = request.headers.get("content-type")
        reply = Client().generic(request.method, request.url.raw_path.decode(), request.read(), kind, headers=headers)
        return httpx.Response(reply.status_code, headers=dict(reply.headers), content=reply.content)

    def run(command, *options):
        status = 0
        try:
            main.main(command, [str(world.folder), "--server", "http://testserver/", *map(str, options)])
        except SystemExit as end:
            status = end.code
        return status, "".join(capsys.readouterr())

    world = SimpleNamespace(run=run, folder=tmp_path / "checkout", outcome={}, faults=[], patch={})
    default_environment()
    write(world.folder, DEMO)
    monkeypatch.setattr(httpx.Client, "_transport_for_url", lambda *_: httpx.MockTransport(answer))
    monkeypatch.setattr(server, "PAUSE_SECONDS", 0)
    monkeypatch.setattr(starting, "start", lambda push: None)
    monkeypatch.setenv(main.KEY, credentials.create_api_key(user).text)
    return world


def test_it_starts_without_django_or_a_data_folder(tmp_path):
    code = "import sys; from prove2me.__main__ import main\ntry: main()\nfinally: print('django' in sys.modules)"
    command = [sys.executable, "-c", code, "push", tmp_path, "--server", "http://127.0.0.1:1"]
    done = subprocess.run(
        command, env=os.environ | {"PROVE2ME_HOME": f"{tmp_path}/home"}, capture_output=True, text=True
    )
    assert (done.returncode, done.stdout, list(tmp_path.iterdir())) == (1, "False\n", [])
    assert "has no lakefile" in done.stderr


def test_without_the_servers_packages_other_commands_name_the_clients():
    root = Path(__file__).parents[2]
    done = subprocess.run([sys.executable, "-S", "-m", "prove2me", "--help"], cwd=root, capture_output=True, text=True)
    assert (done.returncode, done.stderr.partition(":")[0]) == (1, "Only the client is installed here")


def test_push_creates_the_project_once_and_sends_only_sources(world):
    head = commit(world.folder, {".lake/packages/A.lean": "", "README.md": "", "Demo/E\u0301.lean": ""})
    assert "Created the private project demo" in world.run("push")[1]
    status, said = world.run("push")
    assert (status, "Created" in said, Project.objects.count()) == (0, False, 1)
    push = Push.objects.latest("created_at")
    assert (push.commit, push.dry_run) == (head, False)
    assert {each.path for each in push.files.all()} == {*DEMO, "Demo/É.lean"}


def test_push_reports_changes_and_fails_on_a_refusal(world, user):
    project = make_project(user)
    same, new, refused = (make_piece(project, name) for name in ("old_one", "new_one", "bad_one"))
    world.outcome = {"declarations": [reported(same, "same"), reported(new)]}
    status, said = world.run("push")
    assert (status, "old_one" in said) == (0, False)
    assert "new         Demo.lean:1  new_one\nPushed: 1 same, 1 new. Now 0 proved, 2 open." in said
    world.outcome = {"declarations": [reported(refused, "refused", "It is\x1b[2J public.")]}
    status, said = world.run("push", "--dry-run")
    assert (status, Push.objects.latest("created_at").dry_run) == (1, True)
    assert "bad_one: It is[2J public." in said
    world.outcome = {"status": "FAILED", "error_message": "Demo.lean does not compile."}
    status, said = world.run("push")
    assert (status, said.splitlines()[-1]) == (1, "The push failed: Demo.lean does not compile.")


def test_push_outlasts_a_restart_and_its_token(world):
    def down():
        raise httpx.ConnectError("refused")

    pending = {"status": "PENDING", "stage": "compiling", "done": 1, "total": 3}
    world.faults = [
        lambda: httpx.Response(200, json=pending),
        down,
        lambda: httpx.Response(502),
        lambda: httpx.Response(401),
    ]
    status, said = world.run("push")
    assert (status, Push.objects.count()) == (0, 1)
    assert "Compiling: 1 of 3\nCannot reach http://testserver (refused). Trying again" in said


def test_a_team_is_named_by_its_name_or_its_id(world, user):
    team = make_team(user)
    assert "--team must name one team" in world.run("push", "--team", "nobody")[1]
    assert [world.run("push", "--team", each)[0] for each in (team.name, team.pk)] == [0, 0]
    assert f"a project of the team {team.name}: add --team" in world.run("push")[1]
    assert Project.objects.get().team == team


def test_the_environment_follows_the_toolchain_and_the_dependencies(world):
    plain, _, wanted = (
        make_environment(lean_version="4.20.1", library_name=library) for library in ("", "mathlib", "mathlib")
    )

    def chosen(name, files, *options):
        write(world.folder, files)
        assert world.run("push", "--name", name, *options)[0] == 0
        return Push.objects.latest("created_at").project.environment

    assert chosen("a", {"lean-toolchain": "\ufeffleanprover/lean4:v4.20.0\r\n"}) == plain
    make_piece(Project.objects.get())
    manifest = {"lake-manifest.json": json.dumps({"packages": [{"name": "mathlib", "rev": wanted.revision}]})}
    assert chosen("b", manifest) == wanted
    assert chosen("a", {}) == plain
    assert chosen("a", {}, "--env", wanted.revision[:7]) == wanted
    write(world.folder, {"lean-toolchain": "leanprover/lean4:v4.1.0"})
    assert "No environment has leanprover/lean4:v4.1.0 and mathlib at" in world.run("push", "--name", "c")[1]
    assert not Project.objects.filter(name="c").exists()


def test_the_name_of_a_lakefile_lean_comes_from_the_manifest(world):
    write(world.folder, {"lakefile.lean": ""})
    world.run("push")
    write(world.folder, {"lake-manifest.json": '{"name": "«my-notes»"}'})
    world.run("push")
    assert {each.name for each in Project.objects.all()} == {"checkout", "my-notes"}


def test_what_is_wrong_here_is_said_before_anything_is_made(world, tmp_path, monkeypatch):
    write(tmp_path, {"secret": ""})
    (world.folder / "A.lean").symlink_to(tmp_path / "secret")
    assert world.run("push") == (1, "A.lean is a link that leaves the project's folder: copy the file in.\n")
    (world.folder / "A.lean").unlink()
    write(world.folder, {"lakefile.toml": TOML + "oops"})
    assert world.run("push")[1].startswith("lakefile.toml: Expected")
    monkeypatch.setenv(main.KEY, "wrong")
    assert "API key" in world.run("push")[1]
    assert not Project.objects.exists()


def patch_of(paths, before=b"sorry\n", after="rfl\n"):
    files = [{"path": path, "sha256": hashlib.sha256(before).hexdigest(), "text": after, "needs": []} for path in paths]
    return {"files": files, "filled": [{"name": "one", "file": path, "line": 1} for path in paths]}


def test_pull_fills_what_has_not_changed_and_names_the_rest(world, user, tmp_path):
    assert "There is no project demo" in world.run("pull")[1]
    make_project(user)
    decomposed = unicodedata.normalize("NFD", "É.lean")
    write(
        world.folder,
        {decomposed: "sorry\n", "Windows.lean": "sorry\r\n", "Edited.lean": "mine\n", "../Up.lean": "sorry\n"},
    )
    (world.folder / decomposed).chmod(0o640)
    world.patch = patch_of(["É.lean", "Windows.lean", "Edited.lean", "Gone.lean", "../Up.lean", f"{tmp_path}/Up.lean"])
    status, said = world.run("pull")
    assert (status, said.count("skipped"), "Filled in 2 proofs." in said) == (1, 4, True)
    assert "skipped  Edited.lean: it has changed since the push" in said
    contents = {each.name: each.read_bytes() for each in tmp_path.rglob("*") if each.name not in {*DEMO, "checkout"}}
    assert contents == {
        decomposed: b"rfl\n",
        "Windows.lean": b"rfl\r\n",
        "Edited.lean": b"mine\n",
        "Up.lean": b"sorry\n",
    }
    assert (world.folder / decomposed).stat().st_mode & 0o777 == 0o640
    world.patch = patch_of(["É.lean", "Windows.lean"])
    assert world.run("pull") == (0, "Filled in 0 proofs.\n")


def test_pull_leaves_a_file_whose_proofs_may_need_what_a_changed_file_was_to_gain(world, user):
    make_project(user)
    texts = {
        "A.lean": "sorry\n",
        "B.lean": "sorry\n",
        "Done.lean": "rfl\n",
        "Lemma.lean": "mine\n",
        "Z.lean": "sorry\n",
    }
    write(world.folder, texts)
    world.patch = patch_of(texts)
    for file, needs in zip(world.patch["files"], (["Lemma.lean"], ["Z.lean"], ["Lemma.lean"]), strict=False):
        file["needs"] = needs
    status, said = world.run("pull")
    assert (status, said.count("skipped")) == (1, 2)
    assert "skipped  A.lean: its proofs may need what Lemma.lean was to gain" in said
    filled = dict.fromkeys(["B.lean", "Z.lean"], "rfl\n")
    assert {path: (world.folder / path).read_text() for path in texts} == texts | filled


def test_pull_fails_if_a_proof_does_not_fit(world, user):
    make_project(user)
    world.patch = {"files": [], "unfit": [{"name": "one", "file": "Demo.lean", "line": 1, "reason": "No."}]}
    status, said = world.run("pull")
    assert (status, said.splitlines()[0]) == (1, "unfit    Demo.lean:1  one: No.")
    world.patch = {"status": "FAILED", "error_message": "No push yet."}
    assert world.run("pull") == (1, "The pull failed: No push yet.\n")
