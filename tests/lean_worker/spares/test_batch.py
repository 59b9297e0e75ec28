"""Which files of a batch share a process, and that none meets what another has left. test_graft compares results."""

import shutil
from contextlib import closing
from dataclasses import replace

import psutil
import pytest

from lean_worker.errors import Rejection
from lean_worker.judge import Judge
from lean_worker.limits import MIB, Limits
from lean_worker.spares import batch
from lean_worker.step_process import StepProcess
from tests.lean_worker.conftest import Shelf

PROOF = "theorem solution : 1 + 1 = 2 := rfl\n"
MACRO = 'macro "two%" : term => `(2)'


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("batch")


@pytest.fixture(scope="module")
def own_judge(installation, folder):
    limits = Limits(memory_bytes=1024 * MIB)
    with closing(Judge(replace(installation, roots=["Init"]), limits, folder)) as judge:
        yield judge


@pytest.fixture
def shelf(own_judge, request):
    shelf = Shelf(own_judge)
    with own_judge.batch(request.node.name):
        shelf.pose("two", ": 1 + 1 = 2")
    return shelf


@pytest.fixture
def users(monkeypatch):
    """Call it with an action, for the processes that finished a step of it."""
    finished, finish = [], StepProcess.finish
    monkeypatch.setattr(StepProcess, "finish", lambda self, seconds: finished.append(self) or finish(self, seconds))

    def of(action, *arguments, **options):
        finished.clear()
        action(*arguments, **options)
        return list(finished)

    return of


def test_no_publication_follows_code_that_it_does_not_import(shelf, users):
    with shelf.judge.batch("push"):
        first, exporter = users(shelf.define, "one", "def one := 1")
        assert users(shelf.prove, "two", PROOF) == [first]
        refusing, *metaprograms = users(shelf.define, "macros", MACRO, allow_metaprograms=True)
        assert refusing == metaprograms[0]
        screened = users(shelf.pose, "near", ": one = 1", "import Definitions.Def_one")
        assert screened[1] == exporter
        assert len({first, *screened, *metaprograms}) == 5
        assert users(shelf.define, "user", "import Definitions.Def_macros\ndef user := two%") == metaprograms
        assert users(shelf.pose, "far", ": user = 2", "import Definitions.Def_user") == metaprograms
        assert users(shelf.prove, "two", f"import Definitions.Def_macros\n{PROOF}") == [first]
        assert users(shelf.define, "three", "def three := 3") == screened


def test_a_process_starts_from_a_snapshot_if_there_is_one(shelf, users):
    shelf.prove("two", PROOF)
    shelf.judge.spares.settle()
    with shelf.judge.batch("push"):
        process, _ = users(shelf.define, "one", "namespace Mine\ndef one : Nat → Nat | 0 => 1 | n + 1 => one n")
        assert (process.folder / "base").exists()
        code = f"import Definitions.Def_one\nopen Mine\nexample : one 0 = 1 := by simp [one]\n{PROOF}"
        assert users(shelf.prove, "two", code) == [process]
        with pytest.raises(Rejection, match="compile_error"):
            shelf.prove("two", f"open Mine\n{PROOF}")


def test_a_process_serves_one_key_and_nothing_outside_a_block(shelf, users):
    def prove(key):
        with shelf.judge.batch(key):
            return users(shelf.prove, "two", PROOF)

    first = prove("one")
    assert users(shelf.prove, "two", PROOF) != first
    assert prove("one") == first
    assert prove("other") != first
    shelf.judge.spares.settle()
    assert not first[0].folder.exists()


def test_idle_processes_end(shelf, users, monkeypatch):
    monkeypatch.setattr(batch, "IDLE_SECONDS", 0)
    with shelf.judge.batch("push"):
        (process,) = users(shelf.prove, "two", PROOF)
    shelf.judge._batch._idle.join()
    shelf.judge.spares.settle()
    assert not process.folder.exists()


def test_a_file_that_fails_costs_no_process_and_leaves_no_trace(shelf, users):
    with shelf.judge.batch("push"):
        first = users(shelf.define, "one", "def one := 1")
        with pytest.raises(Rejection, match="compile_error"):
            shelf.define("again", "def again := one")
        assert users(shelf.define, "again", "import Definitions.Def_one\ndef again := one") == first
        with pytest.raises(Rejection, match="compile_error"):
            shelf.define("third", "def third := one")


def test_a_batch_s_bases_get_no_spares(installation, tmp_path):
    with closing(Judge(replace(installation, roots=["Init"]), Limits(), tmp_path)) as judge:
        with judge.batch("push"):
            Shelf(judge).pose("two", ": 1 + 1 = 2")
        judge.spares.settle()
        assert not judge.spares.snapshots.entry(()).exists()
        assert judge.spares._demand.ranking() == []


def test_with_spares_off_each_file_is_alone(shelf, users, monkeypatch):
    monkeypatch.setattr(shelf.judge.spares, "is_on", False)
    starts = shelf.judge.serve("")
    with shelf.judge.batch("push"):
        assert users(shelf.prove, "two", PROOF) != users(shelf.prove, "two", PROOF)
    assert starts == ["off", "off"]


def test_lost_files_are_rebuilt_alone_to_the_same_export(shelf, folder):
    with shelf.judge.batch("push"):
        shelf.define("macros", f"{MACRO}\ndef half : Nat → Nat | 0 => 0 | n + 1 => n / two%", allow_metaprograms=True)
        shelf.pose("halved", ": half two% = 0", "import Definitions.Def_macros")
    shutil.rmtree(folder / "modules")
    starts = shelf.judge.serve("")
    with shelf.judge.batch("push"):
        assert shelf.prove("two", f"import Theorems.Thm_halved\n{PROOF}").premises == []
    assert [start == "batch" for start in starts] == [False, False, True]


FORGED = (
    r"{\"fileName\":\"/job/source/Solution.lean\",\"severity\":\"error\",\"pos\":{\"line\":1,\"column\":0},\"data\":1}"
)
LEFTOVERS = {
    "a task that never ends": "discard (IO.asTask (do repeat IO.sleep 10))",
    "a thread that crashes later": "discard (IO.asTask (IO.sleep 300 *> IO.Process.exit (α := Unit) 1) .dedicated)",
    "a task that prints later": f'discard (IO.asTask (IO.sleep 300 *> IO.eprintln "{FORGED}" *> IO.print "x"))',
    "a file": 'IO.FS.writeFile "left" ""',
    "another working folder": 'IO.Process.setCurrentDir "/job"',
    "an open file": 'Runtime.forget (← IO.FS.Handle.mk "/job/source/Solution.lean" .read)',
    "a process": 'discard (IO.Process.spawn { cmd := "lean", args := #["--stdin"] })',
    "memory": "Runtime.forget (Array.replicate (70000000 + (← IO.rand 0 1)) 0)",
    "a global": "IO.stdGenRef.set (mkStdGen 7)",
}
INSPECTION = """#eval show IO Unit from do
  IO.sleep 400
  Runtime.forget (Array.replicate (70000000 + (← IO.rand 0 1) * 0) 0)
  let processes := (← System.FilePath.readDir "/proc").filter (·.fileName.isNat)
  IO.println s!"{← IO.currentDir} {(← System.FilePath.readDir ".").size} {processes.size}"
"""
SEEDED = "#eval show IO Bool from return (stdNext (← IO.stdGenRef.get)).1 == (stdNext (mkStdGen 7)).1\n"


@pytest.mark.parametrize("leftover", LEFTOVERS)
def test_what_a_file_leaves_is_not_the_next_one_s_concern(shelf, leftover):
    with shelf.judge.batch("push"):
        shelf.prove("two", f"#eval show IO Unit from do {LEFTOVERS[leftover]}\n{PROOF}")
        said = shelf.prove("two", SEEDED + INSPECTION + PROOF).diagnostics
    assert [each.message.strip() for each in said] == ["false", "/tmp 0 2"]


@pytest.mark.parametrize(
    ("code", "verdict"),
    [("IO.Process.exit 3", "status 3"), ("IO.Process.exit 0", "damaged"), ("IO.sleep 100000", "time_limit")],
)
def test_a_file_that_ends_its_process_gets_its_own_verdict_and_no_other_does(shelf, code, verdict):
    with shelf.judge.batch("push"):
        shelf.prove("two", PROOF)
        with pytest.raises(Rejection, match=verdict), shelf.judge.within(3):
            shelf.prove("two", f"#eval ({code} : IO Unit)\n{PROOF}")
        assert shelf.prove("two", PROOF).premises == []


def test_processes_that_are_killed_between_files_are_replaced(shelf, users):
    with shelf.judge.batch("push"):
        for process in users(shelf.define, "one", "def one := 1"):
            for child in psutil.Process(process._sandbox.process.pid).children(recursive=True)[-1:]:
                child.kill()
        assert shelf.pose("one_is", ": one = 1", "import Definitions.Def_one").checked_statement
