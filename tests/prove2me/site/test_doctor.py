import re
from types import SimpleNamespace

import pytest
from django.core.management import call_command

from lean_worker import mappings
from lean_worker.sandbox.cgroups import CgroupParents
from prove2me.errors import StartupError
from prove2me.runtime import programs
from prove2me.runtime.findings import State
from tests.live import Live
from tests.theorems.factories import make_environment
from theorems.environments import host, judges


def states(output):
    return {subject: state for state, subject in re.findall(r"^(\w+) +(\S+(?: \S+)*?)  ", output, re.MULTILINE)}


def test_a_new_host_passes_and_its_data_folder_stays_empty(tmp_path):
    found = states(Live(tmp_path).run("doctor").stdout)
    assert {found[subject] for subject in ("namespaces", "system calls", "database", "Redis", "email")} == {"ok"}
    assert {"cgroup", "mappings", "memory", "disk"} < found.keys()
    assert not list(tmp_path.iterdir())


def test_every_failure_is_listed_with_its_fix(tmp_path):
    broken = {
        "DATABASE_URL": f"postgres://me@/db?host={tmp_path}",
        "REDIS_URL": f"unix://{tmp_path}/absent",
        "PROVE2ME_PUBLIC_URL": "https://proofs.example.org",
    }
    wrapper = [programs.bubblewrap(), "--unshare-user", "--disable-userns", "--dev-bind", "/", "/"]
    result = Live(tmp_path, broken).run("doctor", check=False, wrapper=wrapper)
    assert result.returncode == 1
    assert "These checks failed: namespaces, database, Redis, email." in result.stderr
    for fix in ("correct DATABASE_URL", "correct REDIS_URL", "set EMAIL_URL"):
        assert fix in result.stdout


def test_it_reports_on_the_running_server_and_its_environment(live):
    output = live.run("doctor").stdout
    assert "PostgreSQL allows" in output
    assert "prove2me env upgrade" in output
    assert "spares are built" in output


def test_a_public_server_without_a_cgroup_fails(settings, monkeypatch):
    monkeypatch.setattr(CgroupParents, "obstacle", lambda self: "it has none")
    settings.PUBLIC_URL = "https://proofs.example.org"
    assert (host.cgroup(1).state, host.cgroup(None).state) == (State.FAILED, State.WARNING)


@pytest.mark.parametrize(("limit", "state"), [(15_000, State.FAILED), (65_530, State.WARNING), (2**20, State.OK)])
def test_the_limit_on_mappings_is_held_against_the_largest_library(db, settings, tmp_path, monkeypatch, limit, state):
    settings.DATA_DIR, environment = tmp_path, make_environment()
    judges.library_folder(environment).mkdir(parents=True)
    (judges.library_folder(environment) / "Mathlib.olean").touch()
    monkeypatch.setattr(mappings, "LIMIT", tmp_path / "limit")
    mappings.LIMIT.write_text(str(limit))
    assert host.mapping_limit([environment]).state == state


@pytest.mark.parametrize(
    ("gib", "disk", "memory"), [(1, "FAILED", "warning"), (5, "warning", "warning"), (17, "ok", "ok")]
)
def test_disk_and_memory(monkeypatch, gib, disk, memory):
    monkeypatch.setattr(host, "_free_bytes", lambda: gib << 30)
    monkeypatch.setattr(host.psutil, "virtual_memory", lambda: SimpleNamespace(total=gib << 30))
    assert (host.disk([]).state, host.memory([], workers=2).state) == (disk, memory)


def test_mathlib_is_refused_before_any_download_if_it_cannot_fit(db, settings, tmp_path, monkeypatch):
    settings.DATA_DIR, settings.MATHLIB_REPOSITORY = tmp_path, (tmp_path / "absent").as_uri()
    monkeypatch.setattr(host, "_free_bytes", lambda: 5 << 30)
    with pytest.raises(StartupError, match=r"takes about 15\.0 GiB"):
        call_command("env", "add", "mathlib")
    assert not list(tmp_path.glob("downloads/*/"))
