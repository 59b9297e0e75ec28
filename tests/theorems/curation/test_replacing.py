"""Replacing private work through the API, with real Lean."""

import pytest

from prove2me.teams.models import Member, Team
from tests.factories import UserFactory
from tests.lean import Solver, unique
from tests.live import running
from tests.processes import eventually
from tests.theorems.downloads.projects import STANDARD_AXIOMS, Project, certified, download
from tests.theorems.factories import make_definition, make_theorem
from theorems.models import Job, Module, Submission, Theorem
from theorems.publications import modules
from theorems.queue import jobs
from theorems.submissions import rejudging

PRIVATE = {"private": True}
REPLACE = PRIVATE | {"replace": True}
SIZE = "import Definitions.Def_size\n"


def read(solver, published):
    return solver.client.get(f"/theorems/{published['theorem_id']}").json()


def verdict(solver, submission):
    found = solver.client.get(f"/submissions/{submission['id']}").json()
    return found["status"], found["error_code"]


def test_proofs_are_tried_against_a_replaced_definition(solver, user, client):
    size = solver.define("size", "def size := 2", **PRIVATE)
    solver.define("twice", f"{SIZE}def twice := size + size", **PRIVATE)
    header = "import Definitions.Def_twice\n"
    even = solver.pose("even", ": twice % 2 = 0", preamble=header, **PRIVATE)
    four = solver.pose("four", ": twice = 4", preamble=header, **PRIVATE)
    holds = solver.prove(even, f"{header}theorem solution : twice % 2 = 0 := by decide")
    falls = solver.prove(four, f"{header}theorem solution : twice = 4 := by decide")
    assert [read(solver, each)["status"] for each in (even, four)] == ["Proved", "Proved"]

    assert solver.define("size", "def size := 3", **PRIVATE)["error_code"] == "name_taken"
    assert solver.define("size", "def size := oops", **REPLACE)["error_code"] == "compile_error"
    assert solver.define("size", "def size := 2", **REPLACE)["status"] == "PUBLISHED"
    assert (read(solver, size)["replaced_at"], verdict(solver, holds)) == (None, ("ACCEPTED", ""))

    assert solver.define("size", "def size := 3", **REPLACE)["theorem_id"] == size["theorem_id"]
    assert [read(solver, each)["status"] for each in (even, four)] == ["Proved", "Open"]
    assert [verdict(solver, each) for each in (holds, falls)] == [("ACCEPTED", ""), ("CE", "compile_error")]
    assert (Submission.objects.count(), Module.objects.count()) == (2, 4)
    assert solver.define("size", "def size := 2", **PRIVATE)["error_code"] == "name_taken"

    solver.define("size", "def renamed := 3", **REPLACE)
    broken = Theorem.objects.get(name="twice")
    assert (broken.is_outdated, read(solver, even)["outdated"], read(solver, even)["status"]) == (True, True, "Open")
    assert "Unknown identifier `size`" in read(solver, {"theorem_id": broken.pk})["recompile_error"]
    assert verdict(solver, holds) == ("ERROR", "outdated")
    assert solver.define("more", f"{header}def more := twice", **PRIVATE)["error_code"] == "outdated"
    client.force_login(user)
    assert "Unknown identifier" in client.get(f"/theorems/{broken.pk}").text
    assert "Outdated" in client.get(f"/theorems/{even['theorem_id']}").text
    assert "It is outdated" in solver.client.get(f"/theorems/{even['theorem_id']}/brief").text
    assert solver.client.get(f"/theorems/{even['theorem_id']}/open-leaves").json()["total"] == 0

    solver.define("twice", f"{SIZE}def twice := 2 * renamed", **REPLACE)
    assert (verdict(solver, holds), Module.objects.count()) == (("ACCEPTED", ""), 4)
    assert solver.define("size", "import Definitions.Def_twice", **REPLACE)["status"] == "FAILED"
    assert (verdict(solver, holds), Module.objects.count()) == (("ACCEPTED", ""), 4)


def test_what_is_sent_right_after_a_replacement_waits_for_it(solver):
    solver.define("size", "def size := 2", **PRIVATE)
    three = solver.pose("three", ": size = 3", preamble=SIZE, **PRIVATE)
    hasty = Solver(solver.client, lambda: None)
    versions = [hasty.define("size", f"def size := {value}", **REPLACE) for value in (4, 3)]
    proof = hasty.prove(three, f"{SIZE}theorem solution : size = 3 := rfl")
    # As if other workers had taken the later jobs first.
    for priority, job in enumerate(Job.objects.filter(state="queued").order_by("pk")):
        Job.objects.filter(pk=job.pk).update(priority=priority)
    solver.work()
    assert read(solver, solver.client.get(f"/publish-jobs/{versions[0]['id']}").json())["definition"] == "def size := 3"
    history = solver.client.get(f"/submissions/{proof['id']}/verdicts").json()["verdicts"]
    assert [each["status"] for each in history] == ["ACCEPTED"]


def test_only_private_work_that_one_may_delete_is_replaced(solver, user, starter):
    team, colleague = Team.objects.create(name="Lab"), UserFactory()
    for account in (user, colleague):
        Member.objects.create(team=team, user=account, role="member", joined=True)
    make_definition("public", creator=user)
    make_definition("foreign", private=True)
    make_definition("theirs", creator=colleague, team=team)
    make_definition("ours", creator=user, team=team)
    make_theorem("A.b", creator=user, private=True)
    refusals = {"public": "public_work", "foreign": "name_taken", "theirs": "not_submitter", "ours": "wrong_team"}
    assert {name: solver.define(name, "def a := 1", **REPLACE)["error_code"] for name in refusals} == refusals
    assert solver.pose("A_b", ": True", **REPLACE)["error_code"] == "name_taken"
    body = {"definition_name": "public", "definition": "def a := 1", "replace": True}
    assert solver.client.post("/submit-definition", body).json()["code"] == "public_work"
    assert solver.define("fresh", "def a := 1", **REPLACE)["status"] == "PUBLISHED"
    assert not Theorem.objects.exclude(replaced_at=None)


def test_the_work_of_a_former_member_follows_a_replacement(solver, api, user, work):
    team, colleague = Team.objects.create(name="Lab"), UserFactory()
    for account, role in [(user, "owner"), (colleague, "member")]:
        Member.objects.create(team=team, user=account, role=role, joined=True)
    theirs, place = Solver(api(colleague), work), {"team_id": team.pk}
    theirs.define("size", "def size := 2", **place)
    small = theirs.pose("small", ": size < 5", preamble=SIZE, **place)
    proof = theirs.prove(small, f"{SIZE}theorem solution : size < 5 := by decide")
    solver.client.delete(f"/teams/{team.pk}/members/{colleague.pk}")
    assert solver.define("size", "def size := 3", replace=True, **place)["status"] == "PUBLISHED"
    history = solver.client.get(f"/submissions/{proof['id']}/verdicts").json()["verdicts"]
    assert [each["status"] for each in history] == ["ACCEPTED", "ERROR", "ACCEPTED"]
    assert (read(solver, small)["status"], Submission.objects.get().author) == ("Proved", colleague)
    assert theirs.client.get(f"/submissions/{proof['id']}").status_code == 404


@pytest.mark.parametrize("kind", ["submission", "rejudge", "reduction", "publication", "recompilation"])
def test_a_job_that_is_overtaken_by_a_replacement_runs_again(solver, starter, judge, monkeypatch, kind):
    """Lean has passed the file on `size = 2`. Before that is stored, another worker makes `size` 3."""
    solver.define("size", "def size := 2", **PRIVATE)
    two = solver.pose("two", ": size = 2", preamble=SIZE, **PRIVATE)
    hasty, proof = Solver(solver.client, lambda: None), f"{SIZE}theorem solution : size = 2 := rfl"
    needs_two = f"{SIZE}def one : Fin (3 - size) := ⟨0, by decide⟩"
    if kind == "submission":
        hasty.prove(two, proof)
    elif kind == "rejudge":
        solver.prove(two, proof)
        rejudging.order(Submission.objects.all())
    elif kind == "reduction":
        code = f"{SIZE}theorem step : True := sorry\ntheorem solution : size = 2 := (fun _ => rfl) step"
        assert solver.client.post("/reduce", {"theorem_id": two["theorem_id"], "code": code}).status_code == 202
    elif kind == "publication":
        hasty.define("one", needs_two, **PRIVATE)
    else:
        solver.define("one", needs_two, **PRIVATE)
        solver.client.delete(f"/theorems/{two['theorem_id']}")
        hasty.define("size", "def size := 1", **REPLACE)
    finish, overtaken = jobs.finish, []

    def finish_late(job, write):
        if job.kind == kind and not overtaken:
            overtaken.append(job)
            assert solver.define("size", "def size := 3", **REPLACE)["status"] == "PUBLISHED"
        finish(job, write)

    monkeypatch.setattr(jobs, "finish", finish_late)
    solver.work()
    assert Job.objects.get(pk=overtaken[0].pk).attempts == 2
    assert not Submission.objects.filter(status__in=Submission.CHECKED)
    assert set(Theorem.objects.filter(is_outdated=False).values_list("name", flat=True)) <= {"size", "two"}
    assert not Job.objects.exclude(state="done")


def test_workers_never_prove_the_new_statement_with_a_proof_of_the_old(live_env):
    with running("--workers", "2", env=live_env) as server:
        client, name = server.client(), unique("racing")

        def pose(claim):
            body = {"theorem_name": name, "formal_statement": f"theorem {name} : {claim} := by sorry"}
            queued = client.post("/submit-problem", json=body | REPLACE | {"natural_language_statement": "A claim."})
            return client.get(f"/publish-jobs/{queued.json()['jobs'][0]['job_id']}?wait=60").json()

        path = f"/theorems/{pose('1 = 1')['theorem_id']}"
        code = "#eval IO.sleep 20000\ntheorem solution : 1 = 1 := rfl"
        sent = client.post("/verify", json={"theorem_id": path.rpartition("/")[2], "code": code}).json()
        slow = f"/submissions/{sent['submission_id']}"
        eventually(lambda: client.get(slow).json()["queue_position"] == 0, 60)
        assert (pose("1 = 2")["status"], client.get(slow).json()["status"]) == ("PUBLISHED", "PENDING")
        eventually(lambda: client.get(slow).json()["status"] != "PENDING", 180)
        assert [each["status"] for each in client.get(f"{slow}/verdicts").json()["verdicts"]] == ["WA"]
        assert (client.get(path).json()["status"], "will be judged again" in server.log) == ("Open", True)


def test_a_statement_that_rests_on_an_open_theorem_waits_for_it(solver, installation, monkeypatch, tmp_path):
    """As in a pushed project, whose definitions and statements may use theorems that are still `sorry`."""
    monkeypatch.setattr(modules, "require_importable", lambda *_, **__: None)
    bound, idle = solver.pose("bound", ": 2 < 3", **PRIVATE), solver.pose("idle", ": 1 = 2", **PRIVATE)
    solver.define("two", "import Theorems.Thm_bound\ndef two : Fin 3 := ⟨2, bound⟩", **PRIVATE)
    header = "import Definitions.Def_two\nimport Theorems.Thm_idle\n"
    goal = solver.pose("goal", ": two.val = 2", preamble=header, **PRIVATE)
    path, project = f"/theorems/{goal['theorem_id']}", Project(tmp_path, installation.toolchain)

    def leaves():
        return [each["theorem_name"] for each in solver.client.get(f"{path}/open-leaves").json()["open_leaves"]]

    assert leaves() == ["goal"]
    assert "Theorems/Thm_bound.lean" in download(solver.client, goal["theorem_id"], "workspace")
    sketch = solver.prove(goal, f"{header}theorem solution : two.val = 2 := rfl")
    copied = solver.prove(goal, "def two : Fin 3 := ⟨2, by decide⟩\ntheorem solution : two.val = 2 := rfl")
    assert (sketch["status"], read(solver, goal)["status"], leaves()) == ("SKETCH_ACCEPTED", "Open", ["bound"])
    assert copied["status"] == "SKETCH_ACCEPTED"
    drawn = {each.get("theorem_id") for each in solver.client.get(f"{path}/graph").json()["nodes"]}
    assert {bound["theorem_id"], idle["theorem_id"]} <= drawn
    assert solver.client.get(f"{path}/certificate").json()["code"] == "not_settled"

    solver.prove(bound, "theorem solution : 2 < 3 := by decide")
    assert (read(solver, goal)["status"], read(solver, idle)["status"]) == ("Proved", "Open")
    statement, axioms = certified(project.build(download(solver.client, goal["theorem_id"], "certificate")))
    assert ("two" in statement, axioms <= STANDARD_AXIOMS) == (True, True)
