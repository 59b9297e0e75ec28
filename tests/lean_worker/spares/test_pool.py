import shutil
import sqlite3
import time
from contextlib import ExitStack, closing
from dataclasses import replace

import psutil
import pytest

from lean_worker import self_test
from lean_worker.errors import Rejection
from lean_worker.judge import Judge
from lean_worker.limits import Limits
from lean_worker.spares import snapshots
from lean_worker.steps import Steps
from tests.lean_worker.conftest import Shelf

PROOF = "theorem solution : 1 + 1 = 2 := rfl\n"
PLAIN, FIRST, SECOND = (), ("«Std».«Do».«SPred».«SVal»",), ("«Std».«Data».«DHashMap».«RawDef»",)


def header(base):
    return "".join(f"import {name}\n" for name in base)


@pytest.fixture
def worker(installation, tmp_path):
    """Makes the shelves of workers that share a host."""
    with ExitStack() as judges:

        def make(**limits):
            judge = Judge(replace(installation, roots=["Init", "Std"]), Limits(**limits), tmp_path)
            return Shelf(judges.enter_context(closing(judge)))

        yield make


@pytest.fixture
def shelf(worker):
    shelf = worker()
    shelf.pose("two", ": 1 + 1 = 2")
    shelf.judge.spares.settle()
    return shelf


def start_of(shelf, code, account="someone"):
    starts = shelf.judge.serve(account)
    assert shelf.prove("two", code + PROOF).premises == []
    (start,) = starts
    return start


def saved(shelf, *bases):
    return [shelf.judge.spares.snapshots.entry(base).exists() for base in bases]


def test_a_first_proof_finds_ready_what_another_worker_published_under(worker):
    publisher, prover = worker(), worker()
    starts = publisher.judge.serve("author")
    publisher.define("mine", header(FIRST) + "def mine := 1")
    publisher.pose("two", ": 1 + 1 = 2", "import Definitions.Def_mine")
    assert starts[0] == "new_base"
    prover.published, prover.refs = publisher.published, publisher.refs
    prover.judge.spares.settle()
    assert start_of(prover, "\ufeff/- α -/\r\nimport Init  import Definitions.Def_mine\r\n" + header(FIRST)) == "ready"


def test_it_says_why_a_file_started_cold(shelf):
    shelf.define("one", "def same := 1")
    shelf.define("other", "def same := 2")
    shelf.define("runs", "initialize counter : IO.Ref Nat ← IO.mkRef 0", allow_metaprograms=True)
    assert start_of(shelf, "import Definitions.Def_one\n" + header(FIRST)) == "late_import"
    assert start_of(shelf, "module\npublic ") == "module"
    assert start_of(shelf, "import Definitions.Def_runs\n#eval counter.get\n") == "initializer"
    starts = shelf.judge.serve("someone")
    with pytest.raises(Rejection) as refused:
        shelf.prove("two", "import Definitions.Def_one\nimport Definitions.Def_other\n" + PROOF)
    assert "environment already contains 'same'" in refused.value.diagnostics[0].message
    assert starts == ["clash"]


def test_a_spare_serves_one_job_and_holds_nothing_of_any_account_before(shelf):
    shelf.define("hushword", "def hushword := 1")
    assert start_of(shelf, 'import Definitions.Def_hushword\n#eval IO.FS.writeFile "/tmp/hushword" ""\n')
    spares = shelf.judge.spares
    spares.settle()
    files = [file for file in spares.work.rglob("*") if file.is_file()]
    assert {file.name for file in files} == {"roots", *snapshots.FILES}
    assert not any(b"hushword" in file.read_bytes() for file in files)
    assert start_of(shelf, '#eval show IO Unit from do assert! (← System.FilePath.readDir "/tmp").isEmpty\n') == "ready"


def test_the_clock_starts_with_the_job(shelf, monkeypatch):
    monkeypatch.setattr(shelf.judge, "limits", Limits(seconds=4))
    time.sleep(4)
    assert start_of(shelf, "") == "ready"


@pytest.mark.parametrize("mishap", ["killed", "its folder deleted"])
def test_a_mishap_to_the_waiting_processes_costs_no_verdict(shelf, mishap):
    def strike():
        shelf.judge.spares.settle()
        for process in shelf.judge.spares._waiting.values():
            if mishap == "killed":
                for each in psutil.Process(process._sandbox.process.pid).children(recursive=True):
                    each.kill()
            else:
                shutil.rmtree(process.folder, ignore_errors=True)

    strike()
    assert start_of(shelf, "") == "fault"
    strike()
    assert shelf.pose("three", ": 1 + 2 = 3").checked_statement
    shelf.judge.spares.settle()
    assert start_of(shelf, "") == "ready"


def test_a_damaged_snapshot_is_made_again_and_never_blamed_on_the_proof(shelf, worker):
    file = shelf.judge.spares.snapshots.entry(PLAIN) / "base"
    shelf.judge.close()
    damaged = bytearray(file.read_bytes())
    damaged[len(damaged) // 2] ^= 1
    file.write_bytes(damaged)
    later = worker()
    later.pose("two", ": 1 + 1 = 2")
    later.judge.spares.settle()
    assert start_of(later, "") == "ready"
    assert file.read_bytes() != damaged


def test_a_file_that_crashes_only_in_a_spare_does_not_cost_others_the_snapshot(shelf):
    made = shelf.judge.spares.snapshots.entry(PLAIN).stat().st_ino
    assert start_of(shelf, "") == "ready"
    crash = '#eval show IO Unit from do if ← System.FilePath.pathExists "/job/base" then IO.Process.exit 3\n'
    assert start_of(shelf, crash) == "fault"
    shelf.judge.spares.settle()
    assert shelf.judge.spares.snapshots.entry(PLAIN).stat().st_ino == made


def test_on_a_full_disk_spares_import_their_base(worker, monkeypatch, caplog):
    monkeypatch.setattr(snapshots, "FREE_BYTES", 1 << 60)
    shelf = worker()
    shelf.pose("two", ": 1 + 1 = 2")
    shelf.judge.spares.settle()
    assert saved(shelf, PLAIN) == [False]
    assert "no room" in caplog.text
    assert start_of(shelf, "") == "ready"


def test_a_record_of_demand_that_cannot_be_written_costs_no_verdict(shelf, monkeypatch):
    def refuse(*_):
        raise sqlite3.OperationalError("database or disk is full")

    monkeypatch.setattr(sqlite3, "connect", refuse)
    assert start_of(shelf, "") == "ready"
    assert start_of(shelf, "")


def test_spares_and_snapshots_keep_to_their_budgets(shelf, worker):
    size = sum(file.stat().st_size for file in shelf.judge.spares.snapshots.entry(PLAIN).iterdir())
    shelf.judge.close()
    thrifty = worker(spares=1, snapshot_bytes=size * 5 // 2)
    thrifty.published, thrifty.refs = shelf.published, shelf.refs
    for base in (FIRST, SECOND):
        assert start_of(thrifty, header(base), account="") == "new_base"
        thrifty.judge.spares.settle()
    assert saved(thrifty, PLAIN, FIRST, SECOND) == [False, True, True]
    assert set(thrifty.judge.spares._waiting) == {None, SECOND}
    assert start_of(thrifty, header(FIRST)) == "snapshot"


def test_a_spare_that_differs_from_a_cold_start_is_switched_off(worker, monkeypatch, caplog):
    judge = worker().judge
    self_test.run(judge)
    assert judge.spares.is_on
    compile_solution = Steps.compile_solution

    def altered(steps, text):
        compiled = compile_solution(steps, text)
        return replace(compiled, diagnostics=[]) if judge.spares.is_forced else compiled

    monkeypatch.setattr(Steps, "compile_solution", altered)
    self_test.run(judge)
    assert "every job will start cold" in caplog.text
    shelf = Shelf(judge)
    shelf.pose("two", ": 1 + 1 = 2")
    assert start_of(shelf, "") == "off"


def test_it_judges_with_a_lean_that_could_not_build_spares(installation, tmp_path):
    programs = shutil.copytree(installation.programs, tmp_path / "programs", ignore=shutil.ignore_patterns("spare"))
    with closing(Judge(replace(installation, programs=programs, roots=["Init"]), Limits(), tmp_path)) as judge:
        self_test.run(judge)
        shelf = Shelf(judge)
        shelf.pose("two", ": 1 + 1 = 2")
        assert start_of(shelf, "") == "off"
        assert not judge.spares._uses
