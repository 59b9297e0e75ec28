"""A backup that release 0.1.0 made opens whole in today's code. README.md says what it holds."""

import io
import json
import zipfile
from pathlib import Path

import pytest

from tests.live import Live
from tests.verdict_steps import finished, play

FOLDER = Path(__file__).with_name("0.1.0")
RECORD = json.loads((FOLDER / "replies.json").read_text("utf-8"))
IDS = RECORD["ids"]
# In the name and the text of all private work.
MARKER = "hushword"
# These describe the running server, not what it stores.
NOT_STORED = {"limits", "workers", "version", "warning"}
PROOF = "theorem solution (n : Nat) : n * n + (2 * n + 1) = (n + 1) * (n + 1) := by grind"


@pytest.fixture(scope="module")
def server(installation, tmp_path_factory):
    server = Live(tmp_path_factory.mktemp("upgraded"))
    server.run("restore", FOLDER / "backup.zip")
    server.start("--workers", "1")
    yield server
    server.stop()


def log_in(server, name):
    return server.log_in(f"{name}@example.org")


def shaped_like(old, new):
    """`new` without the keys that `old` lacks, since a later release may add keys to a reply."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: old[key] if key in NOT_STORED else shaped_like(old[key], new[key]) for key in old.keys() & new}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(shaped_like, old, new))
    return new


def assert_same_replies(server, name, replies):
    client = log_in(server, name)
    for path, old in replies.items():
        new = json.loads(client.get(path).raise_for_status().text.replace(server.url, ""))
        assert shaped_like(old, new) == old, path


def test_all_that_was_stored_reads_as_before(server):
    for name, replies in RECORD["replies"].items():
        assert_same_replies(server, name, replies)
    assert_same_replies(server, "captain", RECORD["private_replies"])
    avatar = RECORD["replies"]["captain"]["/me"]["avatar_url"].removeprefix("/api/v1")
    assert server.anonymous().get(avatar).headers["Content-Type"].startswith("image/")


def test_the_settings_came_along(server):
    reply = server.anonymous().post("/register", json={"email": "new@example.org", "password": "a long one"})
    assert reply.json()["code"] == "registration_closed"


@pytest.mark.parametrize("name", ["solver", "moderator"])
def test_private_work_is_still_private(server, name):
    client = log_in(server, name)
    assert {client.get(path).status_code for path in RECORD["private_replies"]} == {404}
    for path in RECORD["replies"]["solver"]:
        assert MARKER not in client.get(path).raise_for_status().text, path


def test_a_submission_that_was_still_queued_is_judged(server):
    path = f"/submissions/{IDS['pending_submission']}?wait=60"
    assert finished(log_in(server, "waiting"), path)["status"] == "ACCEPTED"


def test_a_new_proof_closes_the_old_sketch(server):
    """From here on, the tests change what those above read."""
    client = log_in(server, "solver")
    queued = client.post("/verify", json={"theorem_id": IDS["open_lemma"], "code": PROOF}).json()
    assert finished(client, f"/submissions/{queued['submission_id']}?wait=60")["status"] == "ACCEPTED"
    assert client.get(f"/submissions/{IDS['sketch']}").json()["status"] == "ACCEPTED"
    assert client.get(f"/missions/{IDS['mission']}").json()["main_theorem"]["status"] == "Proved"
    certificate = zipfile.ZipFile(io.BytesIO(client.get(f"/theorems/{IDS['goal']}/certificate").content))
    (listing,) = (name for name in certificate.namelist() if name.endswith("solutions.json"))
    assert {each["id"] for each in json.loads(certificate.read(listing))} > {IDS["sketch"], queued["submission_id"]}


def test_a_new_proof_can_import_old_modules(server):
    """A backup has no compiled files, so these are built again, and must match the exports that 0.1.0 froze."""
    code = "import Theorems.Thm_oddSum_eq\ntheorem solution : oddSum 3 = 9 := oddSum_eq 3"
    problem = {"problem": "three", "preamble": "import Definitions.Def_gap"}
    steps = [
        problem | {"statement": "theorem three : oddSum 3 = 9 := sorry"},
        {"prove": "three", "code": code, "expect": ["ACCEPTED", "SKETCH_ACCEPTED"]},
    ]
    play(log_in(server, "solver"), steps)
