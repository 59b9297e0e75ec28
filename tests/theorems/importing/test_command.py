import io
from types import SimpleNamespace

import pytest
from django.core.management import CommandError, call_command

from lean_worker.errors import Rejection
from tests.factories import PASSWORD, UserFactory
from tests.lean import unique
from tests.theorems.factories import default_environment, make_definition, make_environment, make_pending, make_theorem
from tests.theorems.importing import samples
from tests.theorems.importing.samples import exported_solution, exported_statement, imports, write
from theorems.environments import judges
from theorems.importing import run, workers
from theorems.importing.folder import Folder
from theorems.models import Job, Publication, Submission, Theorem
from theorems.queue import jobs
from theorems.queue.positions import positions
from theorems.submissions import verdicts


@pytest.fixture
def meanwhile(monkeypatch):
    """Sets what happens whenever the import waits."""
    return lambda act: monkeypatch.setattr(workers, "time", SimpleNamespace(sleep=lambda seconds: act()))


@pytest.fixture
def bring(user, tmp_path, meanwhile, installation, monkeypatch):
    """Runs the command, and gives all that it said. Unless `meanwhile` is used, no worker runs."""
    meanwhile(interrupt)
    # The factories' environments have no Lean of their own.
    monkeypatch.setattr(judges, "bare_installation", lambda _: installation)

    def bring(files, *arguments, root=tmp_path):
        output = io.StringIO()
        try:
            call_command("import", write(root, files), "--as", user.email.upper(), *arguments, stdout=output)
        except (CommandError, KeyboardInterrupt) as error:
            output.write(f"ERROR {error}")
        return output.getvalue()

    return bring


def interrupt():
    raise KeyboardInterrupt


def statuses():
    return dict(Theorem.objects.values_list("name", "status"))


def claim(name, *modules, of="True"):
    return {f"Theorems/Thm_{name}.lean": f"{imports(*modules)}theorem {name} : {of} := by sorry\n"}


def proof(name, *modules, of="True", by="trivial"):
    return {f"Solutions/Sol_{name}.lean": f"{imports(*modules)}theorem solution : {of} := {by}\n"}


def test_an_export_is_judged_in_order_and_resumes_without_duplicates(bring, work, meanwhile, api, user):
    twice = imports("Def_twice")
    sketch = f"{imports('Thm_Z_step')}theorem solution : twice 2 = 4 := Z.step 2\n"
    files = {
        "Definitions/Def_twice.lean": exported_statement("Definitions.Def_twice", "def twice (n : Nat) := n + n\n"),
        "Theorems/Thm_goal.lean": exported_statement(
            "Theorems.Thm_goal", f"{twice}\ntheorem goal : twice 2 = 4 := by sorry\n", samples.BLOCKS
        ),
        "Theorems/Thm_Z_step.lean": exported_statement(
            "Theorems.Thm_Z_step", f"{twice}\nnamespace Z\ntheorem step (n) : twice n = n + n := by sorry\nend Z\n"
        ),
        "Theorems/Thm_after.lean": exported_statement(
            "Theorems.Thm_after", f"{imports('Thm_goal')}\ntheorem after : goal = goal := by sorry\n"
        ),
        "Solutions/Sol_goal.lean": exported_solution("goal", sketch),
        "Solutions/Sol_Z_step_2.lean": exported_solution(
            "Z.step", f"{twice}theorem solution (n) : twice n = n + n := rfl\n", number=2
        ),
        "Solutions/Sol_after.lean": exported_solution("after", "theorem solution : True := trivial\n"),
    }
    for _ in range(3):
        assert "Interrupted" in bring(files)
        assert "Interrupted" in bring(files)
        work()
    meanwhile(work)
    said = bring(files)

    assert statuses() == {"twice": "Definition", "goal": "Proved", "Z.step": "Proved", "after": "Open"}
    assert "[7/7] Solutions/Sol_after.lean: failed" in said
    assert "FAILED Solutions/Sol_after.lean\n    Your proof does not match" in said
    assert "leaves Open Theorems.Thm_after" in said
    assert "Files: 0 imported, 6 already here, 1 failed, 0 blocked.\nTheorems: 2 Proved" in bring(files)
    assert (Publication.objects.count(), Submission.objects.count(), Job.objects.count()) == (4, 3, 7)

    goal = Theorem.objects.get(name="goal")
    shown = api(UserFactory()).get(f"/theorems/{goal.pk}").json()
    assert (shown["theorem_title"], shown["source"]) == ("Twice $2$", "Folklore, p. 1")
    assert shown["natural_language_statement"].endswith(f"title:\n\n{samples.STATEMENT_CREDIT}")
    solution = goal.first_solution
    assert (solution.source, solution.explanation, solution.author) == (sketch, samples.SOLUTION_CREDIT, user)


def test_a_workspace_carries_on_past_failures_and_picks_up_what_is_mended(bring, work, meanwhile):
    meanwhile(work)
    files = {"Definitions/Def_broken.lean": "def broken : Nat := ()\n", "Solutions/Scratch.lean": ""}
    files |= claim("above", "Def_broken") | proof("above") | proof("elsewhere")
    files |= claim("wrong", of="1 = 2") | proof("wrong_v2", of="¬ 1 = 2", by="by decide")
    said = bring(files, "--private")
    assert statuses() == {"wrong": "Disproved"}
    assert "Solutions/Scratch.lean: ignored" in said
    assert "FAILED Definitions/Def_broken.lean\n    definition does not compile:" in said
    assert "    blocks Solutions/Sol_above.lean\n    blocks Theorems/Thm_above.lean\n" in said
    assert "FAILED Theorems.Thm_elsewhere\n    It is neither in the folder nor published" in said
    assert "2 imported, 0 already here, 2 failed, 3 blocked" in said
    assert "ERROR Not everything" in said
    assert "does not compile" in bring({}, "--private")
    assert Job.objects.count() == 3

    said = bring({"Definitions/Def_broken.lean": "def broken := 0\n"}, "--private", "--only", "above")
    assert statuses() == {"wrong": "Disproved", "broken": "Definition", "above": "Proved"}
    assert "ERROR" not in said
    assert not Theorem.objects.filter(is_private=False).exists()
    assert not Submission.objects.filter(is_private=False).exists()


@pytest.mark.parametrize(
    ("statement", "solution", "sent"),
    [
        ("¬ P", "¬ P", ["prove", "disprove"]),
        ("P", "¬ P", ["disprove", "prove"]),
        ("P", "P", ["prove"]),
        ("P", "P → False", ["prove", "disprove"]),
    ],
)
def test_a_negation_without_a_header_is_tried_both_ways_once(bring, meanwhile, statement, solution, sent):
    make_theorem("a", claim=statement)

    def refuse():
        submission = Submission.objects.get(status="PENDING")
        jobs.finish(
            jobs.claim(default_environment().pk), lambda: verdicts.record(submission, Rejection("mismatch", ""), [])
        )

    meanwhile(refuse)
    for _ in range(2):
        assert "1 failed" in bring(proof("a", of=solution))
    assert list(Submission.objects.order_by("job").values_list("proof_type", flat=True)) == sent


def test_a_fault_of_the_server_is_tried_again_by_the_next_run_only(bring, meanwhile):
    make_theorem("a")

    def give_up():
        job = jobs.claim(default_environment().pk)
        jobs.finish(job, lambda: jobs.kinds[job.kind].give_up(job, jobs.SERVICE_FAILURE))

    meanwhile(give_up)
    for runs in (1, 2):
        assert "2 failed" in bring(proof("a") | claim("b"))
        assert Submission.objects.count() == Publication.objects.filter(name="b").count() == runs


def test_only_reads_nothing_but_what_it_needs(bring, monkeypatch):
    default_environment()
    read, opened = Folder.read, set()
    monkeypatch.setattr(Folder, "read", lambda self, path: opened.add(path) or read(self, path))
    needed = claim("a") | proof("a", "Thm_b") | claim("b") | proof("b_2", "Thm_a", "Def_c")
    needed |= {"Definitions/Def_c.lean": "def c := 0"}
    bring(needed | claim("above", "Thm_a") | proof("above") | {"index-000.jsonl": ""}, "--only", "a")
    assert opened == needed.keys()
    assert sorted(Publication.objects.values_list("name", flat=True)) == ["a", "b", "c"]


def test_it_queues_a_few_jobs_behind_live_work(bring, monkeypatch):
    monkeypatch.setattr(run, "JOBS_AT_ONCE", 2)
    theorem = make_theorem("a")
    bring(proof("a") | claim("a") | claim("b") | claim("c"))
    live = make_pending(theorem).job
    queued = Job.objects.filter(state="queued").order_by("pk").values_list("pk", flat=True)
    assert list(positions(list(queued)).values()) == [2, 2, 1]
    assert [jobs.claim(theorem.environment_id).kind for _ in range(3)] == ["submission", "submission", "import"]
    assert Job.objects.filter(state="running").earliest("served_at") == live


def test_a_full_account_makes_it_wait(bring, user, settings, meanwhile):
    settings.MAX_PENDING_SUBMISSIONS = 1
    own = make_pending(make_theorem("a"), author=user)
    steps = iter([lambda: None, own.delete, interrupt])
    meanwhile(lambda: next(steps)())
    assert "FAILED" not in bring(proof("a"))
    assert Submission.objects.get().job.priority == jobs.BACKGROUND


def test_what_is_here_already_is_used_only_if_it_is_the_same_and_as_visible(bring, user):
    make_theorem("same")
    make_theorem("other")
    make_theorem("own", creator=user, private=True)
    make_definition("hidden", private=True)
    jobs_before = Job.objects.count()
    said = bring(claim("same") | claim("other", of="False") | proof("other") | claim("own") | claim("x", "Def_hidden"))
    assert "Thm_same.lean: already here" in said
    assert (
        "other already exists here with different code: rename this one.\n    blocks Solutions/Sol_other.lean" in said
    )
    assert "own is here, but private" in said
    assert "FAILED Definitions.Def_hidden\n    It is neither in the folder nor published" in said
    assert "this proof would be too" in bring(proof("same"), "--private", "--only", "same")
    assert Job.objects.count() == jobs_before


def test_without_a_worker_it_says_what_to_start(bring, meanwhile, monkeypatch):
    default_environment()
    monkeypatch.setattr(workers, "GIVE_UP_SECONDS", 6)
    meanwhile(lambda: None)
    warning, error = bring(claim("a")).splitlines()[1:]
    assert warning.startswith("No worker is judging the jobs of Test. Start `prove2me up`")
    assert error.startswith("ERROR No worker")
    assert Job.objects.get().state == "queued"


def test_an_export_goes_to_its_own_environment_if_that_is_here(bring, tmp_path):
    default, own = default_environment(), make_environment()
    bring(claim("a"), root=tmp_path / own.revision[:7])
    bring(claim("b"), "--env", default.revision, root=tmp_path / own.revision[:8])
    bring(claim("c"), root=tmp_path / "0000000")
    assert dict(Publication.objects.values_list("name", "environment")) == {
        "a": own.pk,
        "b": default.pk,
        "c": default.pk,
    }


@pytest.mark.parametrize(
    ("files", "arguments", "cause"),
    [
        ({}, [], "Theorems/Thm_*.lean"),
        ({"MANIFEST.json": "{}", "envs/0df444a/index-000.jsonl": ""}, [], "envs/0df444a"),
        (claim("a"), ["--only", "b"], "no theorem or definition b"),
        (claim("a"), ["--only", ""], "--only is empty"),
        (claim("a"), ["--env", "none"], "This server has"),
        (claim("a"), ["--as", "nobody@example.org"], "createuser"),
    ],
)
def test_a_wrong_argument_is_named(bring, files, arguments, cause):
    default_environment()
    said = bring(files, *arguments)
    assert said.startswith("ERROR")
    assert cause in said


def test_it_works_beside_a_running_server(live, tmp_path):
    name = unique("imported")
    live.run("createuser", f"{name}@example.org", "--password", PASSWORD)
    said = live.run("import", write(tmp_path, claim(name) | proof(name)), "--as", f"{name}@example.org").stdout
    assert f"[2/2] Solutions/Sol_{name}.lean: ACCEPTED" in said


def test_a_public_proof_cannot_read_what_its_account_has_just_imported_privately(bring, work, meanwhile, api, tmp_path):
    meanwhile(work)
    bring(claim("hushed"), "--private", root=tmp_path / "own")
    listing = '#eval System.FilePath.walkDir "/job/source"\ntheorem solution : True := trivial\n'
    bring(claim("shown") | {"Solutions/Sol_shown.lean": listing}, root=tmp_path / "theirs")
    assert statuses() == {"hushed": "Open", "shown": "Proved"}
    said = str(api(UserFactory()).get(f"/submissions/{Submission.objects.get().pk}").json())
    assert "/job/source/Solution.lean" in said
    assert "hushed" not in said
