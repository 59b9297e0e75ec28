"""What is particular to containers. test_sandbox.py holds what both runners must do."""

import json
import os
import shutil
import signal
import subprocess
import uuid
from pathlib import Path

import psutil
import pytest

from lean_worker.errors import ServiceFault, SetupError
from lean_worker.installation import JOB, LEAN
from lean_worker.limits import Limits
from lean_worker.sandbox.base import Command
from lean_worker.sandbox.engine import Engine
from lean_worker.sandbox.oci import LABEL
from tests.live import running
from tests.processes import eventually, is_alive
from tests.test_verdicts import CASES
from tests.verdict_steps import perform, play
from theorems.environments import judges


@pytest.fixture(scope="module")
def client(engine, tmp_path_factory):
    return Engine(engine, tmp_path_factory.mktemp("engine"))


@pytest.fixture
def start(contained, tmp_path):
    """Runs a Lean program from a folder whose name needs quoting."""
    folder = tmp_path / 'a, "b": c'
    folder.mkdir()

    def start(program):
        (folder / "Main.lean").write_text(f"def main : IO Unit := do\n  {program}\n")
        return contained.start([LEAN, "--run", f"{JOB}/Main.lean"], folder, Limits())

    return start


def containers_of(client, folder):
    """The containers, running or not, that mount something in that folder."""
    found = []
    for name in client.call("ps", "--all", "--quiet", f"--filter=label={LABEL}").decode().split():
        reply = subprocess.run([*client.command, "container", "inspect", name], capture_output=True).stdout
        found += [each for each in json.loads(reply or "[]") if str(folder) in json.dumps(each["Mounts"])]
    return found


def test_a_program_s_status_is_not_taken_for_the_engine_s(start, client, tmp_path):
    with start('IO.print "out"; IO.eprint "\\nwarden: memory\\n"; IO.Process.exit 125') as sandbox:
        assert sandbox.finish(60) == 125
    assert (sandbox.result, sandbox.messages) == (b"out", b"\nwarden: memory\n")
    assert not containers_of(client, tmp_path)


@pytest.mark.parametrize("victim", ["client", "container"])
def test_an_engine_that_fails_midway_is_not_the_file_s_fault(start, client, tmp_path, victim):
    with start('IO.eprint "asleep"; IO.sleep 60000') as sandbox:
        assert sandbox.exchange(60, until=lambda: b"asleep" in sandbox.messages)
        (container,) = containers_of(client, tmp_path)
        if victim == "client":
            sandbox.process.kill()
        else:
            client.call("kill", container["Id"])
        with pytest.raises(ServiceFault):
            sandbox.finish(60)
    assert not containers_of(client, tmp_path)


def test_a_folder_that_the_engine_cannot_see_is_not_the_file_s_fault(contained, tmp_path):
    with pytest.raises(ServiceFault, match=r"did not start.*absent"):
        contained.start([LEAN, "--version"], tmp_path / "absent", Limits())


def test_an_engine_that_sets_no_limit_runs_nothing(contained, tmp_path):
    with pytest.raises(ServiceFault, match="does not limit memory"):
        contained.start([LEAN, "--version"], tmp_path, Limits(tasks=-1))


def test_the_warden_is_closed_to_the_program(start):
    with start('IO.print (← (IO.FS.Handle.mk "/proc/1/fd/0" .append).toBaseIO).isOk') as sandbox:
        assert sandbox.finish(60) == 0
    assert sandbox.result == b"false"


def test_no_user_namespace_can_be_made(contained):
    mounts = contained._mounts | {"/unshare": Path(shutil.which("unshare"))}
    command = Command(
        ["/unshare", "--user", LEAN, "--version"], mounts, {"LD_LIBRARY_PATH": "/toolchain/lib"}, Limits()
    )
    with contained.runner.start(command) as sandbox:
        assert sandbox.finish(60) == 1
    assert b"unshare failed" in sandbox.messages


@pytest.mark.parametrize(("setting", "message"), [("none", "cannot be 'none'"), ("/absent/docker", "does not work")])
def test_a_wrong_setting_is_named(setting, message):
    with pytest.raises(SetupError, match=message):
        judges.runner(setting, Path())


@pytest.fixture(scope="module")
def server(engine):
    with running("--workers", "1", env={"PROVE2ME_SANDBOX": engine}) as server:
        yield server


@pytest.fixture(scope="module")
def agent(server):
    return server.client(agent=True)


@pytest.mark.parametrize("case", ["direct proof", "disproof", "the file announces its own success and leaves"])
def test_verdict(agent, case):
    play(agent, CASES[case])


def test_no_container_outlives_a_killed_worker(server, agent, client):
    name = f"stuck{uuid.uuid4().hex[:8]}"
    theorem = perform(agent, {"problem": name, "statement": f"theorem {name} : True := by sorry"}, {})
    agent.post(
        "/verify", json={"theorem_id": theorem["theorem_id"], "code": "#eval IO.sleep 200000"}
    ).raise_for_status()

    def at_work():
        found = containers_of(client, server.home)
        is_judging = any(server.home.glob("cache/work/*/*/source/Solution.lean"))
        return is_judging and len(found) >= 2 and all(each["State"]["Running"] for each in found) and found

    containers = eventually(at_work)
    wardens = [psutil.Process(each["State"]["Pid"]) for each in containers]
    (worker,) = [each for each in psutil.Process(server.process.pid).children() if "worker" in each.cmdline()]
    os.killpg(worker.pid, signal.SIGKILL)
    eventually(lambda: not any(map(is_alive, wardens)), 30)
    killed = {each["Id"] for each in containers}
    eventually(lambda: not killed & {each["Id"] for each in containers_of(client, server.home)}, 30)
