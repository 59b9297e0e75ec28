import signal
import subprocess
import sys

import psutil

from prove2me.runtime.supervisor import FIRST_DELAY, IMPORT_ROOT, Program, Supervisor
from tests.processes import eventually, is_alive


def test_a_child_that_dies_is_restarted_later_each_time(caplog):
    with Supervisor(grace=1) as supervisor:
        supervisor.add(Program("quitter", ["false"]))
        eventually(lambda: supervisor.tend() or len(caplog.records) == 2)
    assert [record.args for record in caplog.records] == [("quitter", 1, FIRST_DELAY), ("quitter", 1, 2 * FIRST_DELAY)]


def test_a_program_that_is_meant_to_end_runs_again_and_is_no_fault(caplog, tmp_path):
    runs = tmp_path / "runs"
    runs.touch()
    with Supervisor(grace=1) as supervisor:
        supervisor.add(Program("chore", ["sh", "-c", 'echo >> "$0"', runs], repeat_seconds=0.01))
        eventually(lambda: supervisor.tend() or len(runs.read_text()) >= 3)
    assert not caplog.records


def test_a_stubborn_child_and_its_children_are_killed():
    with Supervisor(grace=0.1) as supervisor:
        supervisor.add(Program("stubborn", ["sh", "-c", "trap '' TERM; sleep 300 & wait"]))
        child = psutil.Process(supervisor.children["stubborn"].process.pid)
        [grandchild] = eventually(child.children)
    assert not is_alive(child)
    assert eventually(lambda: not is_alive(grandchild))


def test_children_end_with_a_killed_supervisor():
    script = (
        "from prove2me.runtime.supervisor import Program\n"
        "child = Program('sleeper', ['sleep', '300']).start()\n"
        "print(child.pid, flush=True)\n"
        "child.wait()"
    )
    with subprocess.Popen([sys.executable, "-c", script], cwd=IMPORT_ROOT, stdout=subprocess.PIPE) as parent:
        child = psutil.Process(int(parent.stdout.readline()))
        parent.send_signal(signal.SIGKILL)
    assert eventually(lambda: not is_alive(child))
