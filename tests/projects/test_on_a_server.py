"""A team's project on a real server."""

from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from tests.lean import unique
from tests.live import Live
from tests.projects.factories import TOML, zipped
from tests.test_faults import with_argument
from tests.verdict_steps import finished

TEXT = """namespace {}
def size := {}
theorem small : size < 5 := by decide
theorem goal : 0 < size := sorry
"""


@pytest.fixture(scope="module")
def lab(live):
    owner, member, name = live.client(), live.client(), unique("Lab")
    team = owner.post("/teams", json={"name": name}).json()["id"]
    seat = f"/teams/{team}/members/{member.get('/me').json()['user_id']}"
    owner.put(seat, json={}).raise_for_status()
    member.post(f"/teams/{team}/join").raise_for_status()
    project = owner.post("/projects", json={"name": name, "team_id": team}).json()["id"]
    return SimpleNamespace(owner=owner, member=member, name=name, team=team, seat=seat, project=f"/projects/{project}")


def send(client, lab, size):
    archive = zipped({"lakefile.toml": TOML, "Demo.lean": TEXT.format(lab.name, size)})
    return f"/pushes/{client.post(f'{lab.project}/pushes', files={'file': archive}).raise_for_status().json()['id']}"


def pushed(client, lab, size):
    push = finished(client, f"{send(client, lab, size)}?wait=60")
    assert push["status"] == "DONE", push
    return {each["name"].removeprefix(f"{lab.name}."): each for each in push["declarations"]}


def test_a_backup_holds_the_team_its_project_and_replaced_work(live, lab, tmp_path):
    pushed(lab.owner, lab, 1)
    replaced = pushed(lab.owner, lab, 2)
    assert {each["change"] for each in replaced.values()} == {"replaced"}
    goal = replaced["goal"]["theorem_id"]
    code = lab.member.get(f"/theorems/{goal}/starter").json()["code"].replace("sorry", "decide")
    sent = lab.member.post("/verify", json={"theorem_id": goal, "code": code}).json()
    assert finished(lab.member, f"/submissions/{sent['submission_id']}?wait=60")["status"] == "ACCEPTED"
    paths = [f"/teams/{lab.team}", lab.project, f"/theorems?team_id={lab.team}", f"/theorems/{goal}"]
    answers = [lab.member.get(path).raise_for_status().text.replace(live.url, "") for path in paths]
    stranger = live.client()
    live.run("backup", tmp_path / "backup.zip")

    copy = Live(tmp_path / "copy")
    copy.run("restore", tmp_path / "backup.zip")
    counting = "from projects.models import Build; print(Build.objects.count(), 'builds')"
    copy.start("--workers", "1")
    try:
        assert "0 builds" in copy.run("shell", "-c", counting).stdout.splitlines()
        member = copy.anonymous()
        member.headers = lab.member.headers
        assert [member.get(path).text.replace(copy.url, "") for path in paths] == answers
        assert {member.get(path, headers=stranger.headers).status_code for path in paths} == {404}
        patch = finished(member, f"{lab.project}/patch?wait=60")
        assert ([each["name"] for each in patch["filled"]], patch["unfit"]) == ([f"{lab.name}.goal"], []), patch
        assert {(each["change"], each["status"]) for each in pushed(member, lab, 2).values()} == {
            ("same", "Definition"),
            ("same", "Proved"),
        }
    finally:
        copy.stop()


def test_a_long_poll_tells_a_removed_member_nothing(live, lab):
    workers = with_argument(live, "worker")
    for worker in workers:
        worker.suspend()
    try:
        path = send(lab.owner, lab, 3)
        with ThreadPoolExecutor(1) as thread:
            poll = thread.submit(lab.member.get, f"{path}?wait=60")
            with pytest.raises(TimeoutError):
                poll.result(1)
            lab.owner.delete(lab.seat).raise_for_status()
            assert poll.result().status_code == 404
    finally:
        for worker in workers:
            worker.resume()
    assert finished(lab.owner, f"{path}?wait=60")["status"] == "DONE"
