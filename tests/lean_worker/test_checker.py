"""The checker against export data that no honest compiler would write."""

import random
import uuid
from pathlib import Path

import psutil
import pytest

from lean_worker.errors import Rejection, ServiceFault
from tests.lean_worker.conftest import Shelf

HEADER = "prove2me-export 1\n"
# Names 1 to 4: solution, False, True, True.intro. Terms 0 to 2: the last three as constants.
ROWS = ". 0 8 solution\n. 0 5 False\n. 0 4 True\n. 3 5 intro\nc 2 0\nc 3 0\nc 4 0\n"


def export(rows):
    return f"{HEADER}{ROWS}{rows}$\n".encode()


@pytest.fixture(scope="module")
def shelf(judge):
    shelf = Shelf(judge)
    shelf.pose("truth", ": True")
    shelf.pose("absurdity", ": False")
    return shelf


def check(shelf, name, data):
    target = shelf.imports(f"Theorems.Thm_{name}")
    shelf.judge.checker.start()
    shelf.judge.checker.hold(target)
    return shelf.judge.checker.judge(target.direct[0], [], data, 60, disproof=False)


def test_version_1_of_the_format_is_read(shelf):
    assert check(shelf, "truth", export("T 0 1 1 2\n")) == []


def test_version_1_of_the_format_is_written(shelf):
    """A rebuilt module must export the bytes that were stored, so a change here needs a new version."""
    code = 'inductive P.{u} (α : Sort (imax u 1)) : Prop | p\nprivate opaque s : String := let n := 7; ("é", n).1'
    written = shelf.define("format", code).frozen.export
    assert written == Path(__file__).with_name("export-1.txt").read_bytes()


FORGERIES = {
    "ill-typed": ("T 0 1 0 2\n", "kernel"),
    "proved by itself": ("c 1 0\nT 0 1 0 3\n", "kernel"),
    "two that prove each other": (". 0 1 h\nc 1 0\nc 5 0\nT 0 1 0 4\nT 0 5 0 3\n", "kernel"),
    "an axiom": ("A 0 1 0\n", "axioms"),
    "an axiom under an allowed name": (". 0 7 propext\nc 5 0\nA 0 5 0\nT 0 1 0 3\n", "axioms"),
    "a library axiom that is not allowed": (
        ". 0 4 Lean\n. 5 13 trustCompiler\nc 6 0\nT 0 1 1 3\n",
        "native_evaluation",
    ),
    "compiled evaluation": (". 0 4 Lean\n. 5 10 reduceBool\nc 6 0\nT 0 1 0 3\n", "native_evaluation"),
    "unsafe library code": (". 0 7 lcProof\nc 5 0\na 3 0\nT 0 1 0 4\n", "axioms"),
    "an axiom behind an opaque value": (". 0 1 a\n. 0 1 o\nc 5 0\nc 6 0\nA 0 5 0\nO 0 6 0 3\nT 0 1 0 4\n", "axioms"),
    "its own False": (". 2 1 c\ns 0\nc 5 0\nI 0 0 0 1 2 3 1 5 0\nT 0 1 0 4\n", "mismatch"),
    "a name declared twice": ("T 0 1 1 2\nT 0 1 0 2\n", "damaged"),
    "a recursor that the kernel does not make": (". 0 1 X\ns 0\nc 5 0\nI 0 0 3 1 5 3 0\nD 0 1 3 4 0\n", "kernel"),
    "a type that is not positive": (
        ". 0 1 X\n. 5 1 c\ns 0\nc 5 0\np 0 0 4 0\np 0 0 5 4\nI 0 0 0 1 5 3 1 6 6\nD 0 1 3 4 0\n",
        "kernel",
    ),
    "an unknown constant": (". 0 7 nowhere\nc 5 0\nT 0 1 0 3\n", "kernel"),
    "an unbound variable": ("v 0\nT 0 1 0 3\n", "kernel"),
    "a huge variable": ("v 99999999999\nT 0 1 0 3\n", "damaged"),
    "a huge projection": ("j 3 4294967296 2\nT 0 1 0 3\n", "damaged"),
    "a term that holds itself": ("a 3 3\nT 0 1 0 3\n", "damaged"),
    "text longer than the data": (". 0 999999 x\n", "damaged"),
    "an unknown row": ("? 1\n", "damaged"),
    "rows after the end": ("T 0 1 0 2\n$\n", "damaged"),
}


@pytest.mark.parametrize("forgery", FORGERIES)
def test_forged_data_is_refused(shelf, forgery):
    rows, code = FORGERIES[forgery]
    with pytest.raises(Rejection) as rejected:
        check(shelf, "absurdity", export(rows))
    assert rejected.value.code == code


@pytest.mark.parametrize("data", [b"", b"\xff" * 100, b"prove2me-export 2\n$\n", export("T 0 1 1 2\n")[:-4]])
def test_damaged_data_is_refused(shelf, data):
    with pytest.raises(Rejection) as rejected:
        check(shelf, "truth", data)
    assert rejected.value.code == "damaged"


def test_another_module_s_constant_cannot_be_named_by_its_kernel_name(shelf):
    shelf.judge.checker.close()
    # In a new checker the target is module 0, and the kernel holds its theorem as `0.absurdity`.
    with pytest.raises(Rejection, match="unknown constant"):
        check(shelf, "absurdity", export("# 0 1 0\n. 5 9 absurdity\nc 6 0\nT 0 1 0 3\n"))


def test_no_mutation_of_a_real_proof_proves_false(shelf):
    code = "structure P where\n  n : Nat\ntheorem solution : ∀ p : P, p.n + 0 = p.n := fun p => by simp"
    original = shelf.define("mutated", code).frozen.export
    dice, codes = random.Random(1), set()
    for _ in range(150):
        data = bytearray(original)
        for _ in range(dice.randint(1, 3)):
            data[dice.randrange(len(HEADER), len(data))] = dice.choice(b"0123456789 \nacvTA")
        with pytest.raises(Rejection) as rejected:
            check(shelf, "absurdity", bytes(data))
        codes.add(rejected.value.code)
    assert {"damaged", "kernel", "mismatch"} <= codes


def test_a_forged_compiled_file_is_refused(shelf):
    code = r"""#eval show IO Unit from do
      IO.FS.writeFile "/proc/1/fd/1" "Module.olean 19\nolean and then junkend\n"
      IO.FS.writeFile "/proc/1/fd/2" "\nend\n"
      IO.Process.exit 0"""
    with pytest.raises(Rejection) as rejected:
        shelf.define("forged", code, allow_metaprograms=True)
    assert (rejected.value.code, rejected.value.detail) == ("damaged", "the compiled file could not be read.")


def test_a_compiled_file_that_a_definition_leaves_behind_is_not_taken(shelf):
    code = """#eval show IO Unit from do
      IO.FS.createDirAll "out"
      IO.FS.writeFile "out/Module.olean" "olean and then junk"
      IO.Process.exit 0"""
    with pytest.raises(Rejection) as rejected:
        shelf.define("left", code, allow_metaprograms=True)
    assert (rejected.value.code, rejected.value.detail) == ("damaged", "Lean ended without writing the compiled file.")


@pytest.mark.parametrize("forged", ["junk", "prove2me-export 1\\n$\\nend\\n"])
@pytest.mark.parametrize("then", ["pure ()", "IO.Process.exit 0"])
def test_a_solution_that_writes_its_own_export_is_refused(shelf, forged, then):
    # The sandbox's first process holds the pipe through which the export leaves.
    code = f'#eval show IO Unit from do IO.FS.writeFile "/proc/1/fd/1" "{forged}"; {then}'
    with pytest.raises(Rejection) as rejected:
        shelf.prove("absurdity", code)
    assert rejected.value.code == "damaged"


def test_a_checker_that_was_killed_is_replaced(shelf):
    check(shelf, "truth", export("T 0 1 1 2\n"))
    process = shelf.judge.checker._sandbox.process
    process.kill()
    process.wait()
    assert shelf.prove("truth", "theorem solution : True := trivial").premises == []


def test_a_checker_that_is_killed_at_work_is_not_the_file_s_fault(shelf):
    shelf.judge.checker.start()
    sandbox = psutil.Process(shelf.judge.checker._sandbox.process.pid)
    next(each for each in sandbox.children(recursive=True) if each.name() == "judge").kill()
    with pytest.raises(ServiceFault):
        shelf.judge.checker.admit(str(uuid.uuid4()), [], None, export(""), 60)


def test_the_checker_s_earlier_work_does_not_count_against_a_comparison(shelf):
    box = "structure Box where\n  i : Fin 5\n  h : i = ⟨2, by {}⟩\n"
    shelf.pose("boxed", "(b : Box) : b.i.val = 2", box.format("omega"))
    heavy = "theorem heavy : ∀ a b : Fin 130, a.1 * b.1 = b.1 * a.1 := by decide +kernel\n"
    proof = "theorem solution : (fun _ => ∀ b : Box, b.i.val = 2) heavy := fun b => by rw [b.h]"
    assert shelf.prove("boxed", heavy + box.format("decide") + proof).premises == []


def test_lost_compiled_files_are_rebuilt(shelf):
    base = shelf.define("base", "def base := 1")
    top = shelf.define("top", "import Definitions.Def_base\ndef top := base + 1")
    shelf.pose("two", ": top = 2", "import Definitions.Def_top")
    for module in (base, top):
        shelf.judge.cache.discard(module.key)
    assert shelf.prove("two", "import Definitions.Def_top\ntheorem solution : top = 2 := rfl").premises == []


def test_a_rebuild_cannot_change_what_was_published(shelf):
    published = shelf.define("limit", "def limit := 3")
    object.__setattr__(published.frozen.draft, "text", "def limit := 30")
    shelf.judge.cache.discard(published.key)
    with pytest.raises(ServiceFault, match="something other than what was published"):
        shelf.prove("truth", "import Definitions.Def_limit\ntheorem solution : True := trivial")


def test_an_export_is_verified_against_its_imports_alone(shelf, judge):
    shelf.define("two", "def two := 2")
    shelf.define("three", "def two := 3")
    export = judge.compile(
        "import Definitions.Def_two\ntheorem same : two = 2 := rfl", shelf.imports("Definitions.Def_two")
    ).export
    judge.verify(export, shelf.imports("Definitions.Def_two"))
    with pytest.raises(Rejection, match="kernel"):
        judge.verify(export, shelf.imports("Definitions.Def_three"))
    with pytest.raises(Rejection):
        judge.verify(export, shelf.imports())
