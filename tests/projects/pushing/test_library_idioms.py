"""What projects that import Mathlib write. The tests' Lean has no Mathlib, so each project brings a small likeness."""

import pytest

from tests.projects.pulling.conftest import Puller
from tests.projects.pushing.test_cutting import premises

# `@[mirror]` on `foo` declares `co_foo`, in which each `x` is `co_x` if there is one. Like `to_additive`, it accepts a
# `co_foo` that exists, and then fails to give it a docstring. `Ns.foo` gives `co_Ns.co_foo` if `Ns` has a mirror.
MIRROR = """import Lean
open Lean Elab
syntax (name := mirror) "mirror" (docComment)? : attr
initialize registerBuiltinAttribute {
  name := `mirror, descr := "", applicationTime := .afterCompilation
  add := fun original stx _ => do
    let (env, space) := (← getEnv, original.getPrefix.appendBefore "co_")
    let name := (original.appendBefore "co_").updatePrefix (if env.contains space then space else original.getPrefix)
    let mirrored (term : Expr) := term.replace fun
      | .const each levels => (env.find? (each.appendBefore "co_")).map (.const ·.name levels)
      | _ => none
    unless env.contains name do
      addDecl <| ← match ← getConstInfo original with
        | .thmInfo it => pure (.thmDecl { it with name, type := mirrored it.type, value := mirrored it.value })
        | .defnInfo it => pure (.defnDecl { it with name, type := mirrored it.type, value := mirrored it.value })
        | _ => throwError "no value"
      addDeclarationRangesFromSyntax name stx
      if isProtected env original then modifyEnv (addProtected · name)
    Term.addTermInfo' stx (← mkConstWithLevelParams name) |>.run' |>.run'
    unless stx[1].isNone do addDocStringCore name (← getDocStringText ⟨stx[1][0]⟩) }
"""
MIRRORED = """import Demo.Mirror
namespace Side
def up (n : Nat) := n + 1
def co_up (n : Nat) := 1 + n
theorem up_pos (n : Nat) : 0 < up n := by unfold up; omega
theorem co_up_pos (n : Nat) : 0 < co_up n := by unfold co_up; omega
@[mirror /-- Never zero. -/] theorem ne_zero {n : Nat} : up n ≠ 0 := Nat.ne_of_gt (up_pos n)
@[mirror] protected theorem one_le (n : Nat) : 1 ≤ up n := by
  sorry
@[mirror] theorem twice (n : Nat) : 1 ≤ up (up n) := Side.one_le _
theorem user : co_up 3 ≠ 0 := co_ne_zero
@[mirror] instance : Inhabited (Fin (up 0)) := ⟨⟨0, up_pos 0⟩⟩
theorem late : 0 < up 1 := up_pos 1
attribute [mirror] late
"""


@pytest.fixture
def pull(push, api, user, tmp_path):
    return Puller(push, api(user), tmp_path)


def test_a_theorem_and_the_twin_that_its_attribute_makes_are_two_problems(push, pull):
    changes = push(Mirror=MIRROR, Side=MIRRORED)
    assert {name: change for name, change in changes.items() if change != "new"} == {"Side.co_late": "refused"}
    assert "put the attribute on the theorem itself" in push.reason("Side.co_late")
    assert "Side.instInhabitedFinUpOfNatNat" in changes
    still_open = {name for name, status in push.statuses().items() if status != "Proved"}
    assert still_open == {"Side.one_le", "Side.co_one_le", "Side.twice", "Side.co_twice"}
    twin = push.theorem("Side.co_ne_zero")
    assert twin.formal_statement == "theorem co_ne_zero : ∀ {n : Nat}, co_up n ≠ 0 := by sorry"
    assert (twin.description, twin.piece.line) == ("Never zero.", 7)
    assert push.theorem("Side.co_one_le").formal_statement.startswith("protected theorem co_one_le")
    assert premises(push.theorem("Side.user")) == {"Side.co_ne_zero"}
    assert premises(push.theorem("Side.twice")) == {"Side.one_le"}
    assert premises(push.theorem("Side.co_twice")) == {"Side.co_one_le"}

    assert "co_one_le" not in pull.starter("Side.one_le")
    with_twin = pull.starter("Side.one_le").replace("import", "import Theorems.Thm_Side_co_one_le\nimport", 1)
    pull.submit("Side.one_le", with_twin.replace("sorry", "exact up_pos n"))
    pull.prove("Side.co_one_le", "exact co_up_pos")
    # The twin has no place of its own in the file, so only the theorem's proof is pulled.
    assert pull() == {"Side": MIRRORED.replace("sorry", "exact up_pos n")}
    assert (pull.filled, pull.unfit) == (["Side.one_le"], {})
    changed = {name: change for name, change in pull.push_back().items() if change != "same"}
    assert changed == {"Side.one_le": "proof", "Side.co_one_le": "proof", "Side.co_late": "refused"}
    assert set(push.statuses().values()) == {"Proved"}


def test_an_attribute_sees_the_declaration_that_its_namespace_is_named_after(push):
    push(
        Mirror=MIRROR,
        Kind="import Demo.Mirror\n@[mirror] def Kind := Nat\n"
        "@[mirror] theorem Kind.small : 1 < 2 := by decide\n@[mirror] theorem Kind.same : 1 = 1 := rfl\n"
        "theorem user : 1 = 1 ∧ 1 < 2 := ⟨co_Kind.co_same, co_Kind.co_small⟩\n",
    )
    assert push.statuses() == dict.fromkeys(["Kind.small", "co_Kind.co_small", "Kind.same", "user"], "Proved")


HIDING = """open Lean in
macro "irreducible_def " name:ident " := " value:term : command => `(
  opaque wrapped : { n : Nat // n = $value } := ⟨_, rfl⟩
  def $name := wrapped.1
  theorem $(mkIdent (name.getId.appendAfter "_def")) : $name = $value := wrapped.2)
irreducible_def big := 100
theorem big_pos : 0 < big := by rw [big_def]; decide
"""


def test_a_definition_that_hides_its_value_means_what_its_theorem_says(push):
    assert set(push(HIDING).values()) == {"new"}
    assert push.statuses() == {"big_pos": "Proved"}
    changes = push(HIDING.replace("100", "101"))
    assert (changes["big"], changes["big_pos"]) == ("replaced", "replaced")


def test_a_sorry_in_a_definition_draws_no_variable_into_it(push):
    changes = push(
        "variable {α : Type} [Inhabited α] (n k : Nat) (fits : k < 3)\n"
        "def first (n : Nat) : Fin (n + 1) := ⟨0, sorry⟩\n"
        "def chosen : Fin 4 := let small := fits; ⟨k, by sorry⟩\n"
        "instance : Inhabited { m : Nat // 0 < m } := ⟨1, by sorry⟩\n"
        "theorem values : (first 2).val + (chosen 1 (by decide)).val = 1 := by decide\n"
    )
    assert set(changes.values()) == {"new"}
    assert push.theorem("first_1").formal_statement == "theorem first_1 (n : Nat) : 0 < n + 1 := by sorry"
    assert push.theorem("chosen_1").formal_statement.startswith("theorem chosen_1 (k : Nat) (fits : k < 3) :")
