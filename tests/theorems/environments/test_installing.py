import shutil

import pytest
from django.core.management import CommandError, call_command

from tests.live import running
from tests.processes import eventually
from tests.theorems.factories import make_environment, make_pending, make_theorem
from tests.theorems.projects import commit, write
from tests.verdict_steps import play
from theorems.environments import judges
from theorems.models import Environment, Job
from theorems.queue import jobs, worker

FILES = {
    "lakefile.toml": 'name = "tiny"\ndefaultTargets = ["Tiny"]\n[[lean_lib]]\nname = "Tiny"\nglobs = ["Tiny.*"]\n',
    "lean-toolchain": "leanprover/lean4:v4.33.0\n",
    "Tiny.lean": 'def answer := 42\nnotation "⁉" => answer\ntheorem unfinished : 1 = 2 := sorry\n',
    "Tiny/1.lean": "import Tiny\ndef extra := 1\ntheorem known : answer = answer + 0 := rfl\n",
    "Tiny/Rival.lean": "def answer := 0\n",
    "Tiny/Deleted.lean": "",
}


@pytest.fixture(scope="module")
def built(tmp_path_factory, installation):
    folder = tmp_path_factory.mktemp("built")
    write(folder, FILES)
    installation.toolchain.lake("build", cwd=folder)
    (folder / "Tiny/Deleted.lean").unlink()
    return folder


@pytest.fixture
def project(built, tmp_path):
    return shutil.copytree(built, tmp_path / "project")


@pytest.fixture
def env(db, installation, settings, tmp_path):
    """`prove2me env …` in this process, on the starter's toolchain."""
    settings.DATA_DIR = tmp_path
    return lambda *arguments: call_command("env", *arguments, "--toolchain", installation.toolchain.root)


def test_a_running_server_takes_on_a_project_and_judges_in_both_environments(project, installation):
    revision = commit(project)
    with running("--workers", "1") as server:
        client = server.client()
        play(client, [{"problem": "p", "statement": "theorem p : 1 = 2 := sorry"}])
        assert f"* {revision}" in server.run("env", "add", "--project", project).stdout

        # The environment keeps the library as it was, whatever becomes of the project.
        shutil.rmtree(project)
        added, starter = client.get("/environments").json()["environments"]
        assert (added["mathlib_rev"], added["toolchain"]) == (revision, "leanprover/lean4:v4.33.0")
        assert (added["is_default"], starter["is_default"]) == (True, False)
        header = "import Tiny\nimport Tiny.«1»\n"
        claim = "theorem solution : ⁉ + extra = 43 := "
        steps = [
            {"problem": "p", "preamble": header, "statement": "theorem p : ⁉ + extra = 43 := sorry"},
            {"prove": "p", "code": f"{header}{claim}absurd unfinished nofun", "expect": "WA", "message": "sorryAx"},
            {"prove": "p", "code": "import Tiny.Rival", "expect": "CE", "message": "Tiny.Rival"},
            {"prove": "p", "code": "import Tiny.Deleted", "expect": "CE", "message": "Tiny.Deleted"},
            {"prove": "p", "code": f"{header}{claim}rfl", "expect": "ACCEPTED"},
            {"status": "p", "expect": "Proved"},
        ]
        play(client, steps)

        def found():
            return client.get("/declarations?uses=answer&source=library").json()["declarations"]

        assert [(each["name"], each["type"], each["module"]) for each in eventually(found, 900)] == [
            ("known", "⁉ = ⁉ + 0", "Tiny.«1»")
        ]

        # The starter still judges, and sees neither that library nor that `p`.
        assert f"* {starter['mathlib_rev']}" in server.run("env", "default", starter["mathlib_rev"][:7]).stdout
        uses_p = "import Theorems.Thm_p\ntheorem solution : 2 = 1 := p.symm"
        steps = [
            {"problem": "q", "statement": "theorem q : 2 = 1 := sorry"},
            {"prove": "q", "code": "import Tiny", "expect": "CE", "message": "Tiny"},
            {"prove": "q", "code": uses_p, "expect": "SKETCH_ACCEPTED"},
        ]
        play(client, steps)


def test_a_project_needs_a_commit_that_names_its_sources_and_a_build_of_them(env, project, tmp_path):
    with pytest.raises(CommandError, match="not a built Lake project"):
        env("add", "--project", tmp_path)
    with pytest.raises(CommandError, match="--rev"):
        env("add", "--project", project)
    commit(project)
    write(project, {"Tiny.lean": "def answer := 41\n"})
    with pytest.raises(CommandError, match="commit it to git"):
        env("add", "--project", project)
    with pytest.raises(CommandError, match="hex digits"):
        env("add", "--project", project, "--rev", "../other")
    commit(project)
    with pytest.raises(CommandError, match="run `lake build`"):
        env("add", "--project", project)
    assert not Environment.objects.exists()


def test_a_library_is_restored_or_moved_only_as_it_was(env, project, installation, tmp_path):
    changed = shutil.copytree(project, tmp_path / "changed")
    write(changed, {"Tiny/1.lean": FILES["Tiny/1.lean"].replace("extra := 1", "extra := 2")})
    installation.toolchain.lake("build", cwd=changed)
    env("add", "--project", project, "--rev", "abcdef0")
    with pytest.raises(CommandError, match="already the environment"):
        env("add", "--project", changed, "--rev", "abcdef0")
    library = judges.library_folder(Environment.objects.get())
    shutil.rmtree(library)
    with pytest.raises(CommandError, match="does not state and define the same"):
        env("add", "--project", changed, "--rev", "abcdef0")
    assert not any(library.parent.iterdir())

    # There is one Lean here, so the environment is made to look as if it came from an earlier one.
    Environment.objects.update(lean_version="4.33.0-rc1", lean_commit="0" * 40, display_name="T (Lean 4.33.0-rc1)")
    judges.library_folder(Environment.objects.get()).mkdir()
    with pytest.raises(CommandError, match="does not state and define the same"):
        env("move", "abcdef0", "--project", changed)
    assert Environment.objects.get().lean_commit == "0" * 40
    env("move", "abcdef0", "--project", project)
    moved = Environment.objects.get()
    assert (moved.revision, moved.display_name) == ("abcdef0", "T (Lean 4.33.0)")
    assert (moved.toolchain, moved.lean_commit) == ("leanprover/lean4:v4.33.0", installation.toolchain.commit)
    assert list(library.parent.iterdir()) == [judges.installation(moved).library]


@pytest.mark.parametrize(
    ("fields", "refusal"),
    [
        ({"lean_version": "4.33.1"}, "not a later patch"),
        ({"lean_version": "4.32.0"}, "not a later patch"),
        ({"lean_version": "4.33.0-rc1", "library_name": "tiny"}, "give its library"),
    ],
)
def test_an_environment_moves_only_to_a_later_patch_and_with_its_library(env, fields, refusal):
    with pytest.raises(CommandError, match=refusal):
        env("move", make_environment(**fields).revision)


def test_a_worker_stores_nothing_once_its_environment_has_moved(starter, judge, monkeypatch):
    submission = make_pending(make_theorem(environment=starter))

    def run(job, judge):
        Environment.objects.update(lean_commit="0" * 40)
        return lambda: pytest.fail("the old toolchain's verdict was stored")

    kind = jobs.kinds[submission.job.kind]
    monkeypatch.setitem(jobs.kinds, kind.name, jobs.Kind(kind.name, run, kind.give_up))
    with pytest.raises(worker.ToolchainMoved):
        worker.drain(starter.pk, judge)
    job = Job.objects.get(pk=submission.job_id)
    assert (job.state, job.attempts) == (Job.State.QUEUED, 0)
