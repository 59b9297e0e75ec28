"""Version 2 is played by plain folders, laid out as systemd leaves them, since a host has only one version."""

import os
from pathlib import Path

import pytest

from lean_worker.sandbox import cgroups
from lean_worker.sandbox.cgroups import CgroupParents

SERVICE = "system.slice/prove2me.service"


@pytest.fixture
def member_of(tmp_path, monkeypatch):
    monkeypatch.setattr(cgroups, "ROOT", tmp_path)
    return lambda groups: monkeypatch.setattr(
        cgroups, "_groups_of", lambda pid: {k: Path(v) for k, v in groups.items()}
    )


@pytest.fixture
def service(tmp_path, member_of):
    member_of({"": SERVICE})
    folder = tmp_path / SERVICE
    (folder / "server").mkdir(parents=True)
    for name in ("cgroup.procs", "cgroup.subtree_control", "server/cgroup.procs"):
        (folder / name).touch()
    return folder


@pytest.mark.parametrize(
    ("groups", "memory", "pids"),
    [
        ({"pids": "a", "memory": "a/b", "": ""}, "memory/a/b", "pids/a"),
        ({"": f"{SERVICE}/server"}, SERVICE, SERVICE),
        ({"": ""}, "", ""),
    ],
)
def test_groups_are_made_where_each_cgroup_version_allows(tmp_path, member_of, groups, memory, pids):
    member_of(groups)
    assert CgroupParents.of(1) == CgroupParents(tmp_path / memory, tmp_path / pids)


def test_a_service_moves_down_and_hands_out_its_controllers(service):
    (service / "cgroup.procs").write_text(f"{os.getpid()}\n")
    cgroups.take_delegation()
    assert (service / "server/cgroup.procs").read_text() == str(os.getpid())
    assert (service / "cgroup.subtree_control").read_text() == "+memory +pids"


def test_a_group_that_a_shell_shares_is_left_alone(service):
    (service / "cgroup.procs").write_text(f"{os.getppid()}\n{os.getpid()}\n")
    cgroups.take_delegation()
    assert (service / "server/cgroup.procs").read_text() == (service / "cgroup.subtree_control").read_text() == ""


def test_an_obstacle_is_named(service):
    assert "may not make cgroups" in CgroupParents(service / "absent", service / "absent").obstacle()
    (service / "cgroup.subtree_control").write_text("cpu pids\n")
    assert CgroupParents(service, service).obstacle().endswith("the controller for memory")
    (service / "cgroup.subtree_control").write_text("cpu memory pids\n")
    assert CgroupParents(service, service).obstacle() is None
