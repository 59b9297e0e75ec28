"""Work that the real judge accepted, downloaded and built with real Lake."""

import json

import pytest
from django.db import transaction
from django.test import override_settings

from tests.client import ApiClient
from tests.factories import UserFactory
from tests.lean import Solver
from tests.theorems.downloads.projects import STANDARD_AXIOMS, Project, certified, download
from theorems.environments import registry
from theorems.queue import worker

POINT = "structure Pt where\n  x : Fin 5\n  h : x = ⟨2, by {}⟩\n"
ROOT = "(p : Pt) : p.x.val < 3 ∧ p.x.val ≠ two.val + 1"


@pytest.fixture(scope="module")
def project(tmp_path_factory, installation):
    return Project(tmp_path_factory.mktemp("certificate"), installation.toolchain)


def accepted(solver, theorem, code, **fields):
    submission = solver.prove(theorem, code, **fields)
    assert submission["status"] in ("ACCEPTED", "SKETCH_ACCEPTED"), submission


@pytest.fixture(scope="module")
def diamond(django_db_setup, django_db_blocker, judge):
    """A certificate. Every solution has a `helper` of its own, and each meets the judge's rules in another way."""
    with django_db_blocker.unblock(), transaction.atomic(), override_settings(ALLOWED_HOSTS=["localhost"]):
        environment = registry.starter()
        environment.save()
        registry.make_default(environment)
        solver = Solver(ApiClient(UserFactory()), lambda: worker.drain(environment.pk, judge))
        solver.client.django.defaults["SERVER_NAME"] = "localhost"
        solver.pose("idle", ": 1 = 2")
        leaf = solver.pose("leaf", "{α : Type _} (_ : α) (n : Nat) : n < n + 1")
        accepted(
            solver,
            leaf,
            "\ufeffmodule\r\ndef Lean.Expr := 1\r\n"
            "theorem helper (n : Nat) : n < n + Lean.Expr := Nat.lt_succ_self n\r\n"
            "theorem solution {α : Sort _} (_ : α) (n : Nat) : n < n + 1 := helper n",
        )
        solver.define("two", "import Theorems.Thm_leaf\ndef two : Fin 3 := ⟨2, leaf () 2⟩")
        left = solver.pose("Γ.left'", "(p : Pt) : p.x.val < 3", preamble=POINT.format("decide"))
        right = solver.pose("right", "(n : Nat) (h : n < 3) : n ≠ 3")
        root = solver.pose("root", ROOT, preamble="import Definitions.Def_two\n" + POINT.format("omega"))
        accepted(
            solver,
            root,
            "import Theorems.Thm_Γ_left'\nimport Theorems.Thm_right\nimport Definitions.Def_two\n"
            f"def helper := @Γ.left'\ndef solution {ROOT} := ⟨helper p, right _ (helper p)⟩",
        )
        accepted(
            solver,
            left,
            f"import Theorems.Thm_leaf\nimport Theorems.Thm_idle\n{POINT.format('simp')}"
            "inductive helper | node (children : List helper)\n"
            "theorem Work.solution (p : Pt) : p.x.val < 3 := by rw [p.h]; exact leaf (helper.node []) 2\n"
            "export Work (solution)",
        )
        accepted(
            solver,
            right,
            "import Theorems.Thm_leaf\ntheorem helper : 3 < 4 := leaf 0 3\n"
            "theorem solution (n : Nat) (h : n < 3) : n ≠ 3 := Classical.byContradiction fun _ => by\n"
            "  have := helper\n  omega",
        )
        files = download(solver.client, root["theorem_id"], "certificate")
        transaction.set_rollback(True)
    return files


def test_a_diamond_with_colliding_helpers_rests_on_the_standard_axioms_alone(diamond, project):
    built = project.build(diamond)
    statement, axioms = certified(built)
    assert axioms == STANDARD_AXIOMS
    assert statement == "certified (p : Pt) : ↑p.x < 3 ∧ ↑p.x ≠ ↑two + 1"
    assert "sorry" not in built.stdout
    assert f"theorem root {ROOT}" in diamond["Theorems/Thm_root.lean"]
    assert f"theorem root {ROOT}" in diamond["Certificate.lean"]


# What comparator compares: each constant under the statement, with a proof only where it is no challenge.
UNDER_THE_STATEMENT = """
import Lean
open Lean in
partial def visit (name : Name) : StateT NameSet CoreM Unit := do
  unless (← get).contains name do
    modify (·.insert name)
    let info ← getConstInfo name
    let value := if [`root, `leaf].contains name then none else info.value? (allowOpaque := true)
    IO.println s!"{name} {info.levelParams} {info.all} {info.type} {value}"
    (info.type :: value.toList).forM (·.getUsedConstants.forM visit)
#eval (visit `root).run' {}
"""


def test_the_answer_has_the_challenge_s_very_constants(diamond, project):
    project.build(diamond)
    built = project.lake("build", "Challenge", "Answer")
    assert built.returncode == 0, built.stdout
    seen = []
    for module in ("Challenge", "Answer"):
        (project.folder / "Look.lean").write_text(f"import {module}{UNDER_THE_STATEMENT}")
        looked = project.lake("env", "lean", "Look.lean")
        assert looked.returncode == 0, looked.stdout
        seen.append(looked.stdout.splitlines())
    assert {"root", "Pt", "two", "leaf"} < {line.split()[0] for line in seen[0]}
    assert seen[0] == seen[1]
    assert json.loads(diamond["comparator.json"])["theorem_names"] == ["leaf", "root"]


TAMPERINGS = {
    "statement": ("Theorems/Thm_root.lean", "two.val + 1", "two.val", "does not settle root"),
    "structure": ("Theorems/Thm_root.lean", "⟨2,", "⟨4,", "does not settle root"),
    "sorry": ("Solution/Sol_right.lean", "  omega", "  sorry", "has a `sorry`"),
    "axiom": ("Solution/Sol_right.lean", "theorem helper : 3 < 4 := leaf 0 3", "axiom helper : 3 < 4", "is an axiom"),
    "open lemma": ("Solution/Sol_Γ_left'.lean", "leaf (helper.node []) 2", "absurd idle (by decide)", "has a `sorry`"),
    "missing step": ("Certificate.lean", '"Solution.Sol_right" proves', "--", "Thm_right has a `sorry`"),
}


@pytest.mark.parametrize("tampering", TAMPERINGS)
def test_a_tampered_certificate_fails(diamond, project, tampering):
    path, honest, forged, complaint = TAMPERINGS[tampering]
    assert honest in diamond[path]
    built = project.build(diamond | {path: diamond[path].replace(honest, forged)})
    assert built.returncode
    assert complaint in built.stdout


def test_a_disproof_certifies_the_negation(solver, project):
    claim = solver.pose("allInhabited", "(α : Type _) : Nonempty α")
    code = "theorem solution : ¬ ∀ α : Type, Nonempty α := fun h => (h Empty).elim nofun"
    accepted(solver, claim, code, proof_type="disprove")
    files = download(solver.client, claim["theorem_id"], "certificate")
    assert certified(project.build(files)) == ("certified : ¬∀ (α : Type), Nonempty α", set())
    assert "is false" in files["README.md"]


def test_names_that_lean_allows_no_module_are_certified(solver, project):
    lemma = solver.pose("head?_nil!", ": ([] : List Nat).head? = none")
    accepted(solver, lemma, "theorem solution : ([] : List Nat).head? = none := rfl")
    goal = solver.pose("again?", ": none = ([] : List Nat).head?")
    accepted(solver, goal, "import Theorems.Thm_head?_nil!\ndef solution := head?_nil!.symm")
    built = project.build(download(solver.client, goal["theorem_id"], "certificate"))
    assert certified(built) == ("certified : none = [].head?", set())


def test_a_workspace_builds_and_its_filled_in_solution_is_accepted(solver, installation, tmp_path):
    solver.define("size", "def size {α : Type _} (xs : List α) := xs.length")
    preamble = (
        "import Definitions.Def_size\nnamespace Open\nvariable {α : Type _} (xs : List α) (h : xs ≠ [])\ninclude h"
    )
    statement = "/-- Not `theorem at`. -/\ntheorem «at?» : 0 < size xs := by sorry -- open"
    theorem = solver.pose("Open.at?", "", preamble=preamble, formal_statement=statement)
    files = download(solver.client, theorem["theorem_id"], "workspace")
    project, path = Project(tmp_path, installation.toolchain), "Solutions/Sol_Open_at%3F.lean"

    assert files[path].splitlines()[-1].startswith("theorem solution.{u_1} :")
    blank = project.build(files)
    assert blank.returncode == 0, blank.stdout
    assert blank.stdout.count("warning") == 1
    assert path in blank.stdout

    files[path] = files[path].replace("by sorry", "List.length_pos_iff.mpr h")
    filled = project.build(files)
    assert filled.returncode == 0, filled.stdout
    assert "warning" not in filled.stdout
    assert solver.prove(theorem, files[path])["status"] == "ACCEPTED"


@pytest.mark.parametrize(
    ("preamble", "statement"),
    [
        ("variable (n : Nat) (h : 0 < n) [Inhabited Nat]\ninclude h", "theorem ns.goal : n = n := by sorry"),
        ("noncomputable section\nsection Part", "theorem ns.goal.{u, v} (α : Type (max u v)) : α = α := by sorry"),
        ("universe v u_1 unused", "theorem ns.goal (α : Type (max u_1 v)) : α = α := by sorry"),
        ("universe u", "theorem ns.goal.{v} (α : Type (max u v)) (β : Type _) : (α × β) = (α × β) := by sorry"),
        ("module\nimport Std -- all\nvariable (n : Nat)", "namespace ns\npublic theorem goal : n = n := by sorry"),
        ("\ufeffmodule\r\n@[expose] public section\r\nnamespace ns\r\n", "theorem goal : 1 = 1 := by sorry\r\n"),
        ('/- namespace A /- -/ section -/\ndef word := "end -- /-"\nnamespace ns', "theorem goal : 1 = 1 := by sorry"),
        ("noncomputable section open Nat", "theorem ns.goal : 1 = 1 := by sorry"),
        ("namespace\n  ns", "theorem goal : 1 = 1 := by sorry"),
        ("section «Part 1.2»", "theorem ns.goal : 1 = 1 := by sorry"),
        ("namespace ns\ndef «the end of it» := 1", "theorem goal : 1 = 1 := by sorry"),
        ("def «a /- b» := ['\"', '«']\nnamespace ns.A.B\nend A.B", "theorem goal : 1 = 1 := by sorry"),
        ("mutual def a := `end\nend\nnamespace A.at", "theorem _root_.ns.goal : 1 = 1 := by sorry"),
        ("module\npublic section\nvariable [Inhabited Nat]", "theorem ns.goal : 1 = 1 := by sorry\nend"),
    ],
)
def test_a_workspace_s_solution_stands_outside_whatever_the_statement_leaves_open(solver, preamble, statement):
    theorem = solver.pose("ns.goal", "", preamble=preamble, formal_statement=statement)
    blank = download(solver.client, theorem["theorem_id"], "workspace")["Solutions/Sol_ns_goal.lean"]
    assert blank.splitlines()[-1].startswith("theorem solution")
    accepted(solver, theorem, blank.replace("by sorry", "rfl"))
