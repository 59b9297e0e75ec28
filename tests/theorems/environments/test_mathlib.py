"""`env add mathlib` with real git, elan and Lake, on a small repository that is laid out like Mathlib's."""

import os
import shutil
import subprocess
from pathlib import Path

import platformdirs
import pytest
from django.core.management import CommandError, call_command

from tests.theorems.projects import commit, git, write
from theorems.environments import judges, mathlib
from theorems.models import Environment

LAKEFILE = """name = "mathlib"
[[lean_lib]]
name = "Mathlib"
[[lean_lib]]
name = "Cache"
[[lean_exe]]
name = "cache"
root = "Cache.Main"
"""

# As the real one does, it copies in what the server has, and fails only if the server cannot be reached.
DOWNLOADER = """
def main (args : List String) : IO UInt32 := do
  let some server ← IO.getEnv "MATHLIB_CACHE_GET_URL" | return 2
  if args != ["get"] then return 2
  (← IO.Process.spawn { cmd := "cp", args := #["-r", s!"{server}/.", ".lake/build"] }).wait
"""

FILES = {
    "lakefile.toml": LAKEFILE,
    "lean-toolchain": "linked\n",
    "Mathlib.lean": "module\npublic import Mathlib.Basic\n",
    "Mathlib/Basic.lean": "module\npublic def answer := 42\n",
    "Cache/Main.lean": DOWNLOADER,
}


@pytest.fixture(scope="module")
def elan(tmp_path_factory):
    """The host's, or Debian's unpacked aside: installing it would put its `lean` on everybody's PATH."""
    unpacked = platformdirs.user_cache_path("prove2me") / "tests" / "elan"
    if not (shutil.which("elan") or unpacked.exists()):
        folder = tmp_path_factory.mktemp("elan")
        subprocess.run(["apt-get", "download", "elan"], cwd=folder, check=True)
        subprocess.run(["dpkg-deb", "--extract", *folder.glob("*.deb"), folder], check=True)
        unpacked.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(folder / "usr/bin/elan", unpacked)
    return Path(shutil.which("elan") or unpacked)


@pytest.fixture
def upstream(db, tmp_path, settings, monkeypatch, installation, elan):
    settings.DATA_DIR = tmp_path
    settings.MATHLIB_REPOSITORY = (tmp_path / "upstream").as_uri()
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}:{elan.parent}")
    monkeypatch.setenv("ELAN_HOME", str(tmp_path / "elan"))
    monkeypatch.setenv("MATHLIB_CACHE_GET_URL", str(tmp_path / "server"))
    subprocess.run([elan, "toolchain", "link", "linked", installation.toolchain.root], check=True)
    write(tmp_path / "upstream", FILES)
    return tmp_path / "upstream"


def add(*arguments):
    call_command("env", "add", "mathlib", *arguments)


def test_it_resumes_after_each_failure_and_compiles_nothing_unasked(upstream, installation, tmp_path, monkeypatch):
    installation.toolchain.lake("build", "Mathlib", cwd=upstream)
    pinned = commit(upstream)
    git(upstream, "tag", "--annotate", "--message", "Release", "v1")
    commit(upstream, {"Mathlib.lean": "later work"})
    with pytest.raises(CommandError, match="Could not fetch Mathlib's prebuilt files"):
        add("v1")

    # From here on it has the sources, and must not need them again.
    prebuilt = (upstream / ".lake/build").rename(tmp_path / "prebuilt")
    shutil.rmtree(upstream)
    (tmp_path / "server").mkdir()
    with pytest.raises(CommandError, match="add --build"):
        add(pinned)
    assert not list(tmp_path.glob("downloads/**/Basic.olean"))
    assert not Environment.objects.exists()

    prebuilt.replace(tmp_path / "server")
    monkeypatch.setattr(mathlib, "DEFAULT_COMMIT", pinned)
    add()
    added = Environment.objects.get()
    assert (added.revision, added.is_default, added.library_name) == (pinned, True, "mathlib")
    assert (added.elan_toolchain, added.toolchain_path) == ("linked", "")
    assert "Mathlib" in added.roots
    installed = judges.installation(added)
    assert installed.toolchain == installation.toolchain
    assert {path.name.partition(".")[0] for path in installed.library.iterdir()} == {"Mathlib"}
    assert not list(tmp_path.glob("downloads/*/"))

    # `make run MATHLIB=1` asks at every start.
    shutil.rmtree(tmp_path / "server")
    add()
    assert Environment.objects.get() == added


def test_it_compiles_when_asked_and_goes_live_only_if_a_theorem_can_be_proved(upstream, installation):
    write(upstream, {"Mathlib.lean": 'macro_rules | `(Nat.le_succ $_) => `("spoilt")\n'})
    installation.toolchain.lake("update", cwd=upstream)
    with pytest.raises(CommandError, match="self-test"):
        add(commit(upstream), "--build")
    assert not Environment.objects.exists()


def test_a_lean_that_cannot_build_the_checker_is_refused_before_mathlib_s_files_are_fetched(
    upstream, tmp_path, monkeypatch
):
    sources = tmp_path / "checker"
    write(sources, {"lakefile.toml": 'name = "judge"'})
    monkeypatch.setattr("lean_worker.toolchain.SOURCES", sources)
    monkeypatch.setattr(judges, "programs_folder", lambda: tmp_path / "judges")
    monkeypatch.delattr(mathlib, "_get_compiled")
    with pytest.raises(CommandError, match=r"checker does not build with Lean 4\.33"):
        add(commit(upstream, {"lake-manifest.json": "{}"}))
    assert not Environment.objects.exists()
    assert not [*tmp_path.glob("judges/*/"), *tmp_path.glob("libraries/*/")]


def test_a_revision_is_a_tag_or_a_commit(upstream):
    first = commit(upstream)
    git(upstream, "tag", "v1")
    second = commit(upstream, {"Mathlib.lean": ""})
    assert [mathlib.commit_of(each) for each in ("v1", first[:7], second[:12])] == [first, first, second]
    for unknown in ("v2", "0000000", "v*"):
        with pytest.raises(CommandError, match="not one tag or commit"):
            add(unknown)
    with pytest.raises(CommandError, match="check the revision"):
        add("0" * 40)


@pytest.mark.parametrize(("version", "refusal"), [("4.30.0", "4.33 or later"), ("4.33.0", "fixed in Lean 4.33.1")])
def test_a_lean_that_cannot_judge_here_is_not_downloaded(upstream, settings, monkeypatch, version, refusal):
    settings.PUBLIC_URL = "https://proofs.example.org"
    monkeypatch.delattr("theorems.environments.toolchains.from_elan")
    pinned = commit(upstream, {"lean-toolchain": f"leanprover/lean4:v{version}\n", "lake-manifest.json": "{}"})
    with pytest.raises(CommandError, match=refusal):
        add(pinned)


@pytest.mark.parametrize(("value", "revision"), [("", None), ("0", None), ("1", []), ("v4.33.1", ["v4.33.1"])])
def test_make_run_adds_mathlib_first(value, revision):
    command = ["make", "--just-print", "--silent", "--old-file=.venv/installed", "run", f"MATHLIB={value}"]
    *before, last = subprocess.check_output(command, cwd=Path(__file__).parents[3], text=True).splitlines()
    assert "prove2me up" in last
    assert [line.split()[1:] for line in before] == ([] if revision is None else [["env", "add", "mathlib", *revision]])
