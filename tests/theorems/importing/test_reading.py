import os

import pytest

from prove2me.errors import Invalid
from tests.factories import UserFactory
from tests.theorems.importing import samples
from tests.theorems.importing.samples import exported_solution, exported_statement, write
from theorems.environments import registry
from theorems.importing.cutting_job import NO_DESCRIPTION
from theorems.importing.files import LeanFile
from theorems.importing.folder import Folder
from theorems.importing.reading import reader_for
from theorems.importing.sender import Sender
from theorems.models import Job, Theorem


@pytest.fixture(scope="module")
def reader(installation):
    with reader_for(registry.starter()) as reader:
        yield reader


@pytest.fixture
def publish(starter, reader, work):
    """Gives the theorem that a file becomes, or raises what the import would report."""
    sender = Sender(UserFactory(admin=True), starter, False, reader)

    def publish(module, file):
        file = LeanFile.parse(file) if isinstance(file, str) else file
        sender.publish(module, file)
        work()
        assert sender.publish(module, file) in ("Open", "Definition")
        return Theorem.objects.get(module_name=module)

    return publish


# Stand-ins for Mathlib's `lemma`, for Aesop's attribute, and for a command that Lean itself lacks.
LIBRARY = """import Lean
syntax declModifiers group("lemma " declId declSig declVal) : command
macro_rules | `($m:declModifiers lemma $n $s $v) => `($m:declModifiers theorem $n $s $v)
macro "aesop" "(" &"rule_sets" ":=" "[" ident "]" ")" : attr => `(attr| simp)
macro "their_command" ident : command => `(open Nat)
"""
OF_LIBRARY = "import Definitions.Def_library\n"


@pytest.mark.parametrize(
    ("preamble", "statement"),
    [
        ("", "theorem A.b : True := by sorry"),
        (OF_LIBRARY + "-- theorem A.b\n/- /- -/ theorem A.b -/", "lemma\n  A.b.{u}: Nonempty PUnit.{u} := sorry"),
        ('def q := \'"\'\ndef s := "theorem A.b /-"', "theorem A.b : True := by sorry"),
        ("theorem helper : True := trivial", "open Nat in\n/-- A\n\nclaim. -/\n@[simp] theorem A.b : True := sorry"),
        ("open List", "open Nat\n  List in\ntheorem A.b : True := sorry"),
        ("open List", "open Nat\n  in theorem A.b : True := sorry"),
        ("def x := 0", "variable (n : Nat)\n  (h : 0 < n) in\ninclude\n  h in\ntheorem A.b : True := sorry"),
        (
            OF_LIBRARY + "def x := 0",
            "set_option\n  maxRecDepth 9 in -- deep\n@[simp,\n  aesop (rule_sets := [R])]\ntheorem A.b : True := sorry",
        ),
        ("def x := [0]\nattribute [simp] x", "attribute [local irreducible]\nx in\ntheorem A.b : True := sorry"),
        ("open Nat in\ndef x := 0\nopen List", "theorem A.b : True := sorry"),
        (OF_LIBRARY + "def x := 0", "their_command x in\ntheorem A.b : True := sorry"),
        ("/-- Other. -/\ndef x := 0", "/-- Own. -/\n@[simp]\nprotected theorem A.b : True := sorry"),
        ("import Std\nopen Nat", "namespace A\nvariable (n : Nat)\n\ntheorem b : True := sorry\nend A"),
        ("namespace A\nsection S\ndef x := 0\nend S", "theorem b : True := sorry\nend A"),
        ("namespace A\nstructure S where\n  «end» : Nat\ndef end? := 0", "theorem «b» : True := sorry\nend A"),
        ("namespace C.D\nend C.D\nmutual\ndef x := 0\nend", "namespace C\ntheorem _root_.A.b : True := sorry\nend C"),
        ('namespace A\nlocal notation "yes" => True', "theorem b : yes := sorry"),
        ("section\nopen Nat", "namespace A\nsection\nnamespace B\nend B\ntheorem b : True := sorry"),
        ('def é := s!"{"theorem A.b"}"', "theorem A.b : True := sorry"),
    ],
)
def test_a_statement_is_cut_from_its_preamble(publish, preamble, statement):
    if OF_LIBRARY in preamble:
        publish("Definitions.Def_library", LIBRARY)
    item = publish("Theorems.Thm_A_b", f"{preamble}\n{statement}\n")
    assert (item.name, item.title, item.preamble, item.formal_statement) == ("A.b", "A.b", preamble, statement)


def test_a_cut_within_a_line_is_known_again(publish):
    item = publish("Theorems.Thm_a", "\n open Nat\ndef x := 0  theorem a : True := sorry")
    assert (item.preamble, item.formal_statement) == (" open Nat\ndef x := 0", "theorem a : True := sorry")


def test_without_a_header_a_docstring_is_the_description(publish):
    def description(text, module):
        return publish(module, text).description

    assert description("/-- It\n    holds. -/\ntheorem a : True := sorry", "Theorems.Thm_a") == "It\nholds."
    assert description("/-- Other. -/ def x := 0\ntheorem b : True := sorry", "Theorems.Thm_b") == NO_DESCRIPTION
    assert description("/-! Zero. -/\ndef x := 0", "Definitions.Def_x") == "Zero."
    credited = exported_statement("Theorems.Thm_c", "/-- Own. -/ theorem c : True := sorry")
    assert description(credited, "Theorems.Thm_c") == f"Own.\n\n{samples.STATEMENT_CREDIT}"
    for text in ("theorem b : True := sorry", ""):
        with pytest.raises(Invalid, match="no theorem of its own name"):
            description(text, "Theorems.Thm_d")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\ntheorem a : Q := sorry", "formal statement does not compile:\n.*line 2.*Unknown identifier `Q`"),
        ("import\n", "formal statement does not compile"),
        ("#eval 1\ntheorem a : True := sorry", "line 1 of formal_statement: `#eval` is not allowed"),
        ("theorem a : True := sorry\ntheorem «1» : True := sorry", "sorry"),
    ],
)
def test_a_refused_statement_says_why_and_is_not_sent_again(publish, text, cause):
    for _ in range(2):
        with pytest.raises(Invalid, match=cause):
            publish("Theorems.Thm_a", text)
    assert Job.objects.count() == 1


def test_a_fix_of_white_space_alone_is_sent(publish):
    with pytest.raises(Invalid, match="tabs are not allowed"):
        publish("Theorems.Thm_a", "theorem a : True := sorry\t\n")
    assert publish("Theorems.Thm_a", "theorem a : True := sorry\n").name == "a"


@pytest.mark.parametrize(
    ("text", "is_negation", "has_negation"),
    [
        ("theorem solution.{u, v} : (¬ ∑ P) := x", True, True),
        ("theorem A.solution: /- so -/ Not P := x", True, True),
        ("theorem solution : P := (False.elim h)", False, True),
        ("/-- solution : ¬ -/ theorem solution : \"¬\" = '≠' := x -- False", False, False),
    ],
)
def test_a_negation_counts_only_in_code(reader, text, is_negation, has_negation):
    assert (reader.states_a_negation(text, "solution"), reader.negates_anything(text)) == (is_negation, has_negation)


def test_only_the_header_imports(reader):
    text = (
        "/- import Theorems.Thm_no -/ module\n-- import Theorems.Thm_no\npublic import Mathlib\n"
        "import Theorems.«Thm_a'» import all Definitions.Def_b--note\nimport Definitions.Def_b\n"
        "def x := 0\nimport Theorems.Thm_no"
    )
    assert reader.platform_imports(text) == ["Theorems.Thm_a'", "Definitions.Def_b"]


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")], ids=["clean", "windows"])
def test_a_header_gives_prose_and_credit(tmp_path, publish, reader, saved):
    files = {
        "Theorems/Thm_a.lean": exported_statement(
            "Theorems.Thm_a", "import Std\n\ntheorem a : True := sorry\n", samples.BLOCKS
        ),
        "Solutions/Sol_a.lean": exported_solution("a", "\n-- Own comment\ncode\n", proof_type="disprove"),
    }
    folder = Folder(write(tmp_path, {path: saved(text) for path, text in files.items()}))
    item = publish("Theorems.Thm_a", folder.read("Theorems/Thm_a.lean"))
    assert (item.title, item.source, item.preamble) == ("Twice $2$", "Folklore, p. 1", "import Std")
    assert item.description == f"One\rline.\n\n  source: indented\ntitle:\n\n{samples.STATEMENT_CREDIT}"
    solution = folder.read("Solutions/Sol_a.lean")
    assert (solution.text, solution.proof_types(reader)) == ("\n-- Own comment\ncode\n", ["disprove"])
    assert solution.credit == samples.SOLUTION_CREDIT


def test_file_names_may_have_their_accents_apart(tmp_path, publish):
    theorem, solution = "Theorems/Thm_Go\u0308del.lean", "Solutions/Sol_Go\u0308del.lean"
    # The ohm sign is a letter to Lean, and NFC would make it an omega.
    files = {theorem: "theorem Gödel : True := sorry", solution: "", "Theorems/Thm_\u2126.lean": ""}
    folder, module = Folder(write(tmp_path, files)), "Theorems.Thm_Gödel"
    assert list(folder.statements) == [module, "Theorems.Thm_\u2126"]
    assert publish(module, folder.read(folder.path_of(module))).name == "Gödel"
    assert folder.solutions_named_after(module) == [solution]
    assert folder.target_of(solution, lambda _: False) == module
    assert folder.module_named("Go\u0308del") == module


def test_each_solution_finds_its_theorem(tmp_path):
    targets = {
        "Sol_a": "a",
        "Sol_a_2": "a_2",
        "Sol_a_3": "a",
        "Sol_a_2_sketch": "a_2",
        "old/Sol_a": "a",
        "Sol_a_served": "a_served",
        "Sol_served_2": "served",
        "Sol_ab": "ab",
    }
    files = {f"Solutions/{name}.lean": "" for name in targets} | {
        "Solutions/Smoke.lean": "",
        "Theorems/x/Thm_c.lean": "",
    }
    files |= {
        "Theorems/Thm_a.lean": "",
        "Theorems/Thm_a_2.lean": "",
        "Theorems/._Thm_a.lean": "",
        "Theorems/Thm_d.LEAN": "",
    }
    folder = Folder(write(tmp_path, files))

    def target(name):
        path = f"Solutions/{name}.lean"
        return folder.target_of(path, lambda module: module.endswith("served")).removeprefix("Theorems.Thm_")

    assert {name: target(name) for name in targets} == targets
    assert folder.solutions_named_after("Theorems.Thm_a_2") == [f"Solutions/Sol_a_2{x}.lean" for x in ("", "_sketch")]
    assert len(folder.solutions_named_after("Theorems.Thm_a")) == 6
    assert folder.ignored == ["Theorems/Thm_d.LEAN", "Theorems/x/Thm_c.lean", "Solutions/Smoke.lean"]
    write(tmp_path, {"Solutions/Sol_a_2.lean": exported_solution("a", "", number=2)})
    assert target("Sol_a_2") == "a"


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: path.write_text("é", "utf-16"), "not UTF-8"),
        (lambda path: path.write_text("a", "utf-16-le"), "NUL"),
        (lambda path: path.write_bytes(b"-- a\rcode\r"), "CR alone"),
        (lambda path: path.write_bytes(b" " * 2**21), "over the limit"),
        (lambda path: path.symlink_to(path.parents[2] / "outside"), "inside the folder"),
        (lambda path: path.symlink_to(path), "inside the folder"),
        (os.mkfifo, "inside the folder"),
    ],
)
def test_a_file_that_is_no_lean_text_is_refused(tmp_path, make, cause):
    write(tmp_path, {"outside": "secret", "work/Theorems/Thm_a.lean": ""})
    make(tmp_path / "work/Theorems/Thm_b.lean")
    with pytest.raises(Invalid, match=cause):
        Folder(tmp_path / "work").read("Theorems/Thm_b.lean")
