from contextlib import closing
from dataclasses import replace

import pytest

from lean_worker import snapshots
from lean_worker.errors import Rejection
from lean_worker.judge import Judge
from lean_worker.limits import Limits
from tests.lean_worker.conftest import Shelf

PROOF = "theorem solution : 1 + 1 = 2 := rfl\n"
# Lean maps a snapshot that it loads.
TELL = '#eval do IO.println ((← IO.FS.lines "/proc/self/maps").any (·.endsWith "/job/header"))\n'


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("snapshots")


@pytest.fixture(scope="module")
def shelf(installation, folder):
    with closing(Judge(installation, Limits(), folder)) as judge:
        shelf = Shelf(judge)
        shelf.pose("two", ": 1 + 1 = 2")
        shelf.define("base", "def base := 1")
        yield shelf


def saved(folder):
    return set((folder / "snapshots").glob("*/"))


def recur(shelf, header):
    for _ in range(snapshots.SIGHTINGS):
        shelf.prove("two", header + PROOF)
    shelf.judge.snapshots.wait()


def from_snapshot(shelf, header):
    return shelf.prove("two", header + TELL + PROOF).diagnostics[0].message.strip() == "true"


def test_a_recurring_header_starts_from_a_snapshot_however_it_is_laid_out(shelf):
    assert not from_snapshot(shelf, "import Definitions.Def_base\n")
    recur(shelf, "import Definitions.Def_base\n")
    assert from_snapshot(shelf, "import Definitions.Def_base\n")
    assert from_snapshot(shelf, "\ufeff/- α\r\nβ -/\r\n\r\nimport  Definitions.Def_base -- why\r\n")
    assert not from_snapshot(shelf, "")


@pytest.mark.parametrize(
    ("header", "line", "column"),
    [
        ("", 1, 18),
        ("/- α -/ ", 1, 26),
        ("-- one\r\n\r\nimport Definitions.Def_base\r\n/- α -/ ", 4, 26),
        ("import   Definitions.Def_base ", 1, 48),
    ],
)
def test_errors_keep_their_place(shelf, header, line, column):
    recur(shelf, "import Definitions.Def_base\n")
    with pytest.raises(Rejection) as caught:
        shelf.prove("two", header + "example : True := nonsense")
    assert [(each.line, each.column) for each in caught.value.diagnostics] == [(line, column)]


def test_a_snapshot_holds_nothing_of_the_files_that_caused_it(shelf, folder):
    for _ in range(snapshots.SIGHTINGS):
        shelf.prove("two", "import Init -- hushword\ndef hushword := 1\n" + PROOF)
    shelf.judge.snapshots.wait()
    assert from_snapshot(shelf, "import Init\n")
    assert not any(b"hushword" in (entry / "header").read_bytes() for entry in saved(folder))


def test_a_rebuilt_import_misses_the_snapshot(shelf):
    recur(shelf, "import Definitions.Def_base\n")
    shelf.judge.cache.discard(shelf.published["Definitions.Def_base"].key)
    assert not from_snapshot(shelf, "import Definitions.Def_base\n")


def test_a_damaged_snapshot_is_dropped_and_never_blamed_on_the_proof(shelf, folder):
    before = saved(folder)
    recur(shelf, "import Init.Core\n")
    (entry,) = saved(folder) - before
    (entry / "header").write_bytes(b"damaged")
    assert not from_snapshot(shelf, "import Init.Core\n")
    assert not entry.exists()


def test_the_least_recently_used_goes_when_the_budget_is_spent(shelf, installation, folder):
    recur(shelf, "import Init\n")
    assert from_snapshot(shelf, "import Init\n")
    budget = max((entry / "header").stat().st_size for entry in saved(folder)) * 5 // 2
    with closing(Judge(installation, replace(Limits(), snapshot_bytes=budget), folder)) as judge:
        thrifty = Shelf(judge)
        thrifty.pose("two", ": 1 + 1 = 2")
        recur(thrifty, "import Init import Init\n")
        assert len(saved(folder)) == 2
        assert from_snapshot(thrifty, "import Init import Init\n")
        assert from_snapshot(thrifty, "import Init\n")
