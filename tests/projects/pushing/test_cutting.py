"""What a project's declarations become."""

from pathlib import Path

import pytest

from tests.factories import UserFactory
from tests.projects.conftest import Pusher
from tests.projects.factories import make_project
from tests.theorems.factories import make_theorem
from theorems.models import Job, Submission
from theorems.publications import dependencies, modules
from theorems.submissions import submission_job

SAMPLE = Path(__file__).with_name("sample")


def sample(save=lambda text: text):
    return {str(path.relative_to(SAMPLE)): save(path.read_text()) for path in SAMPLE.rglob("*.*")}


def premises(theorem):
    return set(theorem.submissions.get().premises.values_list("theorem__name", flat=True))


def test_a_project_with_all_that_lean_allows(push, judge):
    changes = push(files=sample())
    unusual = {name: change for name, change in changes.items() if change != "new"}
    assert unusual == dict.fromkeys(["even_not", "odd_not", "«odd name»", "Geo.aux"], "kept_inside")
    assert all(map(push.reason, ["even_not", "odd_not", "«odd name»"]))
    still_open = {name for name, status in push.statuses().items() if status != "Proved"}
    assert still_open == {"größe_offen", "rests_on_open", "half_done", "half_done_square", "three_1", "three_val"}
    assert len(push.statuses()) == 30

    assert premises(push.theorem("rests_on_open")) == {"größe_offen"}
    assert premises(push.theorem("half_done")) == {"half_done_square"}
    assert premises(push.theorem("Geo.omitted")) == {"Geo.Point.swap_swap"}
    twice = push.theorem("Geo.Point.swap_swap")
    assert (twice.description, twice.piece.file, twice.piece.line) == ("Twice is never.", "Shapes/Basic.lean", 20)
    assert twice.formal_statement == "@[simp] protected theorem Point.swap_swap (p : Point α) : pᵀᵀ = p := by sorry"
    assert "set_option maxRecDepth 600" in twice.preamble
    assert "set_option maxSynthPendingDepth 3" in twice.preamble
    assert "Geo.Point.x p ≤ Geo.Point.y p →" in push.theorem("Geo.included").module.checked_statement
    assert "LE" not in push.theorem("Geo.omitted").module.checked_statement

    # What a push has stored is what anybody could have sent: each text gives the same result in a Lean of its own.
    for name in ["Geo.add_origin", "Tree.size_flip", "by_macro", "sealed_ne_one"]:
        theorem = push.theorem(name)
        imports = dependencies.closure(
            list(theorem.module.imports.order_by("ordinal").values_list("imported", flat=True))
        )
        assert judge.publish(modules.draft_of(theorem), imports).frozen.export == bytes(theorem.module.export)
        proof = theorem.submissions.get()
        assert submission_job.examine(proof.job, judge, proof).outcome.premises is not None

    jobs = Job.objects.count()
    as_windows_saves = sample(lambda text: "\ufeff" + text.replace("\n", "\r\n"))
    assert set(push(files=as_windows_saves).values()) == {"same", "kept_inside"}
    assert Job.objects.count() == jobs + 2


def test_what_cannot_be_published_is_named_and_the_rest_stands(push):
    changes = push(
        "axiom oracle : 1 = 2\ndef later : Nat := sorry\n"
        "theorem cheats : 1 = 2 := oracle\ntheorem about_later : later = later := rfl\n"
        "theorem native : 10 < 20 := by native_decide\ntheorem fine : 1 < 2 := by decide\n"
    )
    assert changes == dict.fromkeys(["oracle", "later", "cheats", "about_later", "native"], "refused") | {"fine": "new"}
    assert push.statuses() == {"cheats": "Open", "native": "Open", "fine": "Proved"}
    for name, words in [
        ("oracle", "Axioms are not allowed"),
        ("later", "It stands for data"),
        ("cheats", "rests on `oracle`"),
        ("about_later", "rests on `later`"),
        ("native", "trust compiled code"),
    ]:
        assert words in push.reason(name)


def test_an_attribute_that_only_its_own_file_may_give_fails_no_push(push):
    changes = push("def f := 1\ntheorem one : f = 1 := by decide\nattribute [irreducible] f\n")
    assert changes == {"f": "new", "one": "new", "attribute [irreducible] f": "kept_inside"}
    assert "declares nothing" in push.reason("attribute [irreducible] f")


def test_a_statement_that_would_mean_something_else_is_refused(push):
    """Only the file's name tells the original from the piece here."""
    changes = push(
        "import Lean\nopen Lean Elab Term in\n"
        'elab "here%" : term => return mkStrLit (← getEnv).mainModule.toString\n'
        'theorem where_am_i : here% = "Demo" := sorry\n'
    )
    assert changes["where_am_i"] == "refused"
    assert "would mean something else" in push.reason("where_am_i")
    assert push.statuses() == {}


TOOLS = """import Lean
open Lean Elab
register_simp_attr plain
initialize marks : TagAttribute ← registerTagAttribute `mark "marks"
declare_syntax_cat word
syntax num : word
syntax str : word
private def one := 1
def nameOfOne : CoreM Name := pure ``one
"""
USES_TOOLS = """import Demo.Tools
@[mark] def f := 2
def g := 3
attribute [plain] f g
macro "unfold_all" : tactic => `(tactic| simp only [plain])
syntax "word%" word : term
macro_rules | `(word% $n:num) => `($n) | `(word% $s:str) => `(String.length $s)
class Small (n : Nat) : Prop where small : n < 9
instance : Small 2 := ⟨by decide⟩
def pick (n : Nat) [Small n] := n
@[mark] theorem f_eq : f = word% 2 := by unfold_all
theorem picked : pick 2 = 2 := by decide
theorem of_program : nameOfOne = nameOfOne := by rfl
"""


def test_a_projects_own_tactics_serve_its_proofs_and_no_statement_rests_on_an_altered_one(push):
    changes = push(Tools=TOOLS, Uses=USES_TOOLS)
    assert {name: change for name, change in changes.items() if change != "new"} == {"of_program": "refused"}
    assert "the kernel could not confirm" in push.reason("of_program")
    assert push.statuses() == {"f_eq": "Proved", "picked": "Proved"}


@pytest.mark.parametrize(("proof", "change"), [("by decide", "kept_inside"), ("sorry", "refused")])
def test_a_name_that_somebody_else_holds(push, starter, proof, change):
    theirs = make_theorem("taken", creator=UserFactory(), environment=starter, private=True)
    changes = push(f"theorem taken : 1 < 2 := {proof}\ntheorem user : 1 < 2 := taken\n")
    assert changes["taken"] == change
    assert "the name is taken" in push.reason("taken")
    assert push.statuses()["user"] == ("Proved" if change == "kept_inside" else "Open")
    assert str(theirs.pk) not in str(push.last.declarations)
    assert not Submission.objects.filter(theorem=theirs).exists()


def test_two_projects_keep_their_definitions_apart(push, user, starter, work):
    other = Pusher(make_project(user, starter, name="other"), work)
    push("def f := 1\ntheorem one : f = 1 := rfl\n")
    assert other("def f := 2\ntheorem two : f = 2 := rfl\n") == {"f": "new", "two": "new"}
    assert push.statuses() | other.statuses() == {"one": "Proved", "two": "Proved"}
