import subprocess

import pytest

from lean_worker.errors import SetupError
from lean_worker.toolchain import kernel_flaw
from tests.live import running
from tests.theorems.factories import make_environment, make_theorem
from tests.verdict_steps import play
from theorems import environments

FILES = {
    "lakefile.toml": 'name = "tiny"\ndefaultTargets = ["Tiny"]\n[[lean_lib]]\nname = "Tiny"\nglobs = ["Tiny.*"]\n',
    "lean-toolchain": "leanprover/lean4:v4.33.0\n",
    ".gitignore": ".lake\n",
    "Tiny.lean": 'def answer := 42\nnotation "⁉" => answer\ntheorem unfinished : 1 = 2 := sorry\n',
    "Tiny/Extra.lean": "def extra := 1\n",
    "Tiny/Rival.lean": "def answer := 0\n",
}


@pytest.fixture
def project(tmp_path, installation):
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    installation.toolchain.lake("build", cwd=tmp_path)
    return tmp_path


def test_a_project_becomes_an_environment_of_a_running_server(project, installation):
    def git(*arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
        return subprocess.check_output(["git", *identity, *arguments], cwd=project, text=True).strip()

    with running("--workers", "1") as server:
        assert "--rev" in server.run("env", "add", "--project", project, check=False).stderr
        for arguments in (["init", "-q"], ["add", "."], ["commit", "-qm", "Start"]):
            git(*arguments)
        revision = git("rev-parse", "HEAD")
        assert f"* {revision}" in server.run("env", "add", "--project", project).stdout
        assert "already" in server.run("env", "add", "--project", project, check=False).stderr

        # The environment keeps the library as it was, whatever becomes of the project.
        (project / "Tiny.lean").write_text("def answer := 41\n")
        installation.toolchain.lake("build", cwd=project)
        client = server.client()
        added, starter = client.get("/environments").json()["environments"]
        assert (added["mathlib_rev"], added["toolchain"]) == (revision, "leanprover/lean4:v4.33.0")
        assert (added["is_default"], starter["is_default"]) == (True, False)
        header = "import Tiny\nimport Tiny.Extra\n"
        claim = "theorem solution : ⁉ + extra = 43 := "
        steps = [
            {"problem": "p", "preamble": header, "statement": "theorem p : ⁉ + extra = 43 := sorry"},
            {"prove": "p", "code": f"{header}{claim}absurd unfinished nofun", "expect": "WA", "message": "sorryAx"},
            {"prove": "p", "code": "import Tiny.Rival", "expect": "CE", "message": "Tiny.Rival"},
            {"prove": "p", "code": f"{header}{claim}rfl", "expect": "ACCEPTED"},
        ]
        play(client, steps)
        assert f"* {starter['mathlib_rev']}" in server.run("env", "default", starter["mathlib_rev"][:7]).stdout


def test_a_folder_that_is_no_project_is_refused(db, tmp_path):
    with pytest.raises(SetupError, match="not a built Lake project"):
        environments.add_project(tmp_path)


@pytest.mark.parametrize(
    ("version", "flawed"),
    [("4.32.2", True), ("4.33.0-rc1", True), ("4.33.0", True), ("4.33.1", False), ("4.100.0", False)],
)
def test_flawed_kernels_are_known(version, flawed):
    assert bool(kernel_flaw(version)) == flawed


@pytest.mark.parametrize(
    "exposure",
    [{"BIND_HOST": "192.0.2.1"}, {"PUBLIC_URL": "https://proofs.example.org"}, {"ALLOWED_HOSTS": ["*"]}],
)
def test_a_flawed_kernel_judges_on_loopback_only(api, user, settings, exposure):
    flawed = make_environment(lean_version="4.33.0")
    theorem = make_theorem(environment=flawed)
    assert environments.revisions() == [flawed.revision]
    for name, value in exposure.items():
        setattr(settings, name, value)
    with pytest.raises(SetupError, match=r"fixed in Lean 4\.33\.1"):
        environments.prepare(settings.BIND_HOST)
    sound = make_environment(lean_version="4.33.1")
    assert environments.revisions() == [sound.revision]
    assert api(user).post("/verify", {"theorem_id": theorem.pk, "code": "x"}).status_code == 409
