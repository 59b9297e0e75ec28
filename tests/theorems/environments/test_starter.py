"""The starter is a Lean with no known flaw wherever one can be had. A server on loopback plays both of its sources."""

import platform
import socket
import tarfile
import threading
from contextlib import closing
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from unittest.mock import Mock

import platformdirs
import pytest
from django.core.management import CommandError, call_command

from lean_worker.errors import SetupError
from lean_worker.toolchain import Toolchain
from prove2me.runtime import programs
from prove2me.site.server.stack import Stack
from theorems.environments import judges, registry, toolchains
from theorems.models import Environment, Rejudgement
from theorems.queue import worker

OFFICIAL = "leanprover/lean4:v4.33.1"


@pytest.fixture
def release(db, installation, tmp_path, settings, monkeypatch):
    """Neither source has Lean 4.33.1, until this is called: then elan has it."""
    settings.STARTER_LEAN = "4.33.1"
    served, official, cache = tmp_path / "served", tmp_path / "official", platformdirs.user_cache_path("prove2me")
    for platform_folder in ("noarch", "linux-64", "linux-aarch64"):
        (served / platform_folder).mkdir(parents=True)
        (served / platform_folder / "repodata.json").write_text('{"packages": {}, "packages.conda": {}}')
    (tmp_path / "prove2me/programs").mkdir(parents=True)
    for kept in ("judges", "programs/bubblewrap", "programs/lean-4.33.0"):
        (tmp_path / "prove2me" / kept).symlink_to(cache / kept)
    for name, value in {"XDG_CACHE_HOME": tmp_path, "PATH": served, "no_proxy": "127.0.0.1"}.items():
        monkeypatch.setenv(name, str(value))

    # There is one Lean here, so it plays its own patch, with the checker that it has built.
    real, at = installation.toolchain, Toolchain.at
    patched = replace(real, version="4.33.1", commit=real.commit[:12].ljust(40, "1"))
    monkeypatch.setattr(Toolchain, "at", lambda root: patched if root == official else at(root))

    def release():
        (tmp_path / "elan-init").write_text(f'#!/bin/sh\n[ "$3" = {OFFICIAL} ] && echo {official}\n')
        archive = served / f"v{programs.ELAN_VERSION}/elan-{platform.machine()}-unknown-linux-gnu.tar.gz"
        archive.parent.mkdir()
        with tarfile.open(archive, "w:gz") as files:
            files.add(tmp_path / "elan-init", "elan-init")

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=served)) as server:
        for source in ("CHANNEL", "ELAN_RELEASES"):
            monkeypatch.setattr(programs, source, f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever).start()
        yield release
        server.shutdown()


def test_conda_forge_s_lean_comes_before_the_official_one(release):
    release()
    assert toolchains.released("4.33.0").elan_name == ""
    assert toolchains.released("4.33.1").elan_name == OFFICIAL


def test_a_public_server_starts_only_on_a_fixed_lean(release, settings):
    settings.PUBLIC_URL = "https://proofs.example.org"
    with pytest.raises(SetupError, match=r"Lean 4\.33\.1 could not be fetched.*conda-forge has no.*elan"):
        registry.prepare("127.0.0.1")
    assert not Environment.objects.exists()
    release()
    registry.prepare("127.0.0.1")
    starter = registry.find()
    assert (starter.lean_version, starter.elan_toolchain) == ("4.33.1", OFFICIAL)
    assert registry.revisions() == [starter.revision]
    assert registry.flawed_starter() is None


def test_on_loopback_the_starter_makes_do_with_a_flawed_lean(release, caplog):
    registry.prepare("127.0.0.1")
    assert registry.flawed_starter().lean_version == "4.33.0"
    assert "judges on loopback only" in caplog.text
    supervisor = Mock()
    with socket.socket() as listener:
        Stack(Mock(), supervisor, "127.0.0.1", listener, 0)
    [upgrade] = [call.args[0] for call in supervisor.add.mock_calls if call.args[0].repeat_seconds]
    assert upgrade.command[-2:] == ["env", "upgrade"]


def test_a_flawed_starter_moves_and_rejudges_once_a_fixed_lean_can_be_had(solver, starter, release):
    solver.define("two", "def two := 2")
    theorem = solver.pose("even", ": two % 2 = 0", preamble="import Definitions.Def_two")
    proof = solver.prove(theorem, "import Definitions.Def_two\ntheorem solution : two % 2 = 0 := rfl")
    with pytest.raises(CommandError, match="still judges on loopback only"):
        call_command("env", "upgrade")
    assert registry.flawed_starter() == starter
    assert not Rejudgement.objects.exists()

    release()
    call_command("env", "upgrade")
    moved = Environment.objects.get()
    assert (moved.revision, moved.display_name) == (starter.revision, "Lean 4.33.1 without Mathlib")
    with closing(judges.judge_for(moved)) as judge:
        worker.drain(moved.pk, judge)
    call_command("env", "upgrade")
    again = Rejudgement.objects.get()
    assert (str(again.submission_id), again.result, again.verdict.toolchain) == (proof["id"], "confirmed", OFFICIAL)
