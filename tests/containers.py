"""The container engine that tests use, and `--sandbox`, which puts the `live` server's workers on one."""

import os
import shlex
import shutil
import subprocess
from dataclasses import replace

import pytest

from theorems.environments import judges

# Podman's default runtime, crun, refuses a host that mixes both cgroup versions.
ENGINES = ("podman --runtime runc", "podman", "docker")


def pytest_addoption(parser):
    parser.addoption("--sandbox", help="PROVE2ME_SANDBOX for the live server and the container tests, such as docker")


def answers(engine):
    command = shlex.split(engine)
    return shutil.which(command[0]) and subprocess.run([*command, "info"], capture_output=True).returncode == 0


@pytest.fixture(scope="session")
def engine(pytestconfig):
    found = pytestconfig.getoption("sandbox") or next(filter(answers, ENGINES), None)
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("neither Podman nor Docker works on this machine")
    return found


@pytest.fixture(scope="session")
def contained(installation, engine):
    """The starter's installation, with the OCI runner."""
    return replace(installation, runner=judges.runner(engine, installation.programs))
