"""Published text says what it means, and people are shown what it says."""

import pytest

from lean_worker import messages, names
from lean_worker.errors import Rejection
from lean_worker.sources import Draft


@pytest.mark.parametrize(
    ("code", "named"),
    [
        ('macro "one" : term => `(1)', "macro"),
        ('syntax "one" : term', "syntax"),
        ("open Nat in #eval 1", "#eval"),
        ("#guard true", "#guard"),
        ("theorem t : True := by run_tac pure ()", "run_tac"),
        ('notation "sly" => by_elab default', "by_elab"),
        ('notation "sly" => $(pure default)', "syntax quotation"),
        ('def secret := include_str "/proc/self/status"', "include_str"),
        ("unsafe def u := 1", "unsafe"),
        ("def a := 1\n@[implemented_by a] def b := 2", "@[implemented_by]"),
        ("def m : Lean.Macro := pure\nattribute [local macro «term_=_»] m", "@[macro]"),
        ("def f := 1 where tactic : Lean.Syntax := .missing", "f.tactic"),
        ("abbrev Act := IO Unit\ndef act (_ : Nat) : Act := pure ()", "act"),
        ("def a := 1 in def b := 2", "def … in"),
        ("#guard_msgs in #eval 1", "#eval"),
        ("#guard_msgs in def act : IO Unit := pure ()", "act"),
        ("open Nat in #guard_msgs (drop all) in open List in def act : IO Unit := pure ()", "act"),
        ("#check_failure (by_elab default)", "by_elab"),
        ("import Lean\nregister_simp_attr sly in def b := 2", "register_simp_attr … in"),
        (
            "@[irreducible] def Act := if (List.range 1000).all (· < 1000) then IO Unit else Nat\n"
            "noncomputable def act (h : Nonempty Act) : Act := Classical.choice h",
            "act",
        ),
        ("set_option doc.verso true", "set_option doc.verso"),
    ],
)
def test_metaprograms_are_refused_by_name(shelf, code, named):
    with pytest.raises(Rejection) as rejected:
        shelf.define("sly", code)
    assert rejected.value.code == "metaprogram"
    assert f"`{named}` is not allowed" in messages.for_publication(rejected.value, is_problem=False)


def test_ordinary_commands_pass(shelf):
    code = """
/-! A module's docstring. -/
open Nat in
set_option maxRecDepth 100 in
/-- A docstring. -/ @[simp] private noncomputable def x := 1
noncomputable section
universe u
variable {α : Type u}
class abbrev Both (α : Type) := Add α, Mul α
inductive Colour | red
deriving instance Repr, Hashable, Ord, Inhabited for Colour
structure Checked where
  n : Nat
  same : n = n := by rfl
namespace Colour
scoped infixl:65 " +' " => Nat.add
end Colour
partial def spin (n : Nat) : Nat := spin n
def third (n : Nat := by exact 3) := n
attribute [irreducible] third
#check third
end
"""
    assert not shelf.define("ordinary", code).frozen.has_metaprograms


@pytest.mark.parametrize("kind", ["sym_simp", "grind", "label"])
def test_a_definition_may_name_a_set_of_lemmas(shelf, kind):
    assert not shelf.define("sets", f"import Lean\nregister_{kind}_attr mine").frozen.has_metaprograms


def test_a_trusted_author_s_tactics_are_marked_and_still_checked(shelf):
    macro = 'macro "done_now" : tactic => `(tactic| trivial)\nmacro "open_nat" : command => `(open Nat)\n'
    tactics = shelf.define("tactics", macro, allow_metaprograms=True)
    assert tactics.frozen.has_metaprograms
    assert not shelf.define("plain", "def plain := 1", allow_metaprograms=True).frozen.has_metaprograms
    shelf.pose("easy", ": True", "import Definitions.Def_tactics\nopen_nat")
    shelf.judge.cache.discard(tactics.key)
    assert shelf.prove("easy", "import Definitions.Def_tactics\ntheorem solution : True := by done_now").premises == []
    with pytest.raises(Rejection, match="oracle"):
        shelf.define("oracle", macro + "axiom oracle : False", allow_metaprograms=True)


@pytest.mark.parametrize(
    ("preamble", "statement", "message"),
    [
        ("/-", "theorem g : False := sorry -/ theorem g : True := sorry", "runs on into this field"),
        ('def s := "', 'theorem g : False := sorry" theorem g : True := sorry', "runs on into this field"),
        ("theorem g : True ∨", "False := sorry", "must be declared by formal_statement"),
        ("", "def g : Nat := sorry", "must declare `g` as a theorem"),
        ("module", "theorem g : True := sorry", "write `public theorem`"),
        ("example : False := sorry", "theorem g : True := sorry", "sorry"),
    ],
)
def test_the_statement_field_holds_the_statement(shelf, preamble, statement, message):
    with pytest.raises(Rejection) as rejected:
        shelf.publish(Draft.problem("Theorems.Thm_g", "g", preamble, statement))
    assert message in messages.for_publication(rejected.value, is_problem=True)


@pytest.mark.parametrize(
    ("preamble", "claim", "shown"),
    [
        ("open Nat in", "(a : Nat) : a < succ a", "∀ (a : Nat), a < Nat.succ a"),
        ('notation "Fermat" => True', ": Fermat", "True"),
        (
            "instance (priority := high) five : Add Nat := ⟨fun _ _ => 5⟩",
            ": 2 + 2 = 5",
            "@HAdd.hAdd Nat Nat Nat (@instHAdd Nat five) (2 : Nat) (2 : Nat) = (5 : Nat)",
        ),
        ("def Lean.Expr := True", ": Lean.Expr", "Lean.«Expr (not the library's)»"),
        ('def k := 5\nnotation "bound" => k', ": ∀ k : Nat, bound = k", "∀ (k : Nat), _root_.k = k"),
        ("def a := 1\ndef a.«_@».b := 0", ": a.«_@».b = 0", "a.«_@».b = (0 : Nat)"),
        ("def p.x := 5", "(p : Nat) : _root_.p.x = p", "∀ (p : Nat), _root_.p.x = p"),
        ("def Nat.five := 5", "(n : Nat) : Nat.five = n", "∀ (n : Nat), Nat.five = n"),
        ("structure Pt where\n  x : Nat", "(p : Pt) : p.x = p.x", "∀ (p : Pt), Pt.x p = Pt.x p"),
    ],
)
def test_the_checked_statement_shows_through_disguises(shelf, preamble, claim, shown):
    assert shelf.pose("shown", claim, preamble).checked_statement == shown


def test_two_constants_of_one_name_are_shown_apart(shelf):
    shelf.define("hider", 'private def size := 1\nnotation "theirs" => size')
    shown = shelf.pose(
        "shown", ": theirs = mine", 'import Definitions.Def_hider\ndef size := 2\nnotation "mine" => size'
    )
    assert set(shown.checked_statement.split(" = ")) == {"size", "«size (another, no. 2)»"}


@pytest.mark.parametrize(
    ("strangers", "own", "claim", "shown"),
    [
        ("def g {n : Nat} := n", "def g (n : Nat) := n", "g 1 ≠ g 2", "g (1 : Nat) ≠ g (2 : Nat)"),
        (
            "inductive Jar | mk (x : Nat := 7)",
            "inductive Jar | mk (x : Nat)",
            "Jar.mk 7 ≠ .mk 8",
            "Jar.mk (7 : Nat) ≠ Jar.mk (8 : Nat)",
        ),
    ],
)
def test_a_stranger_s_namesake_does_not_change_what_is_shown(shelf, strangers, own, claim, shown):
    shelf.define("strangers", strangers)
    assert shelf.pose("shown", f": {claim}", own).checked_statement == shown


def test_a_helper_that_a_stranger_also_has_keeps_its_own_name(shelf):
    lopsided = "fun (a, _, b) => a + b"
    shelf.define(
        "strangers", f"def hushword : Nat × Int × Nat → Nat := {lopsided}\ninstance instHushword : Neg Bool := ⟨not⟩"
    )
    claim = f"(p : Nat × Int × Nat) : ({lopsided}) p = (-true).toNat"
    shown = shelf.pose("shown", claim, "instance instOwn : Neg Bool := ⟨not⟩")
    assert {"shown.match_1", "instOwn"} <= set(shown.constants)
    with pytest.raises(Rejection) as rejected:
        shelf.prove("shown", f"theorem solution (p : Nat × Int × Nat) : ({lopsided}) p = p.1 + p.2.2 := rfl")
    assert "shown.match_1" in shown.checked_statement
    assert "hushword" not in f"{shown.checked_statement} {shown.constants} {rejected.value.detail}".lower()


def test_a_mismatch_shows_the_solution_in_its_own_words(shelf):
    shelf.define("strangers", "theorem solution : ∀ hushword : Int, hushword = hushword := fun _ => rfl")
    shelf.pose("other", ": False")
    with pytest.raises(Rejection, match=r"∀ \(n : Int\), n = n"):
        shelf.prove("other", "theorem solution : ∀ n : Int, n = n := fun _ => rfl")


def test_a_copy_shares_the_opaque_constant_that_a_macro_makes(shelf):
    """As Mathlib's `irreducible_def` does."""
    sealing = (
        'macro "sealed " n:ident v:term : command => `(def definition : Nat := $v\n'
        "opaque wrapped : Subtype (Eq definition) := ⟨_, rfl⟩\ndef $n := wrapped.1\n"
        "theorem $(Lean.mkIdent (n.getId ++ `eq)) : $n = $v := wrapped.2.symm)"
    )
    shelf.define("sealing", sealing, allow_metaprograms=True)
    header = "import Definitions.Def_sealing\n"
    shelf.pose("five", ": a = 5 ∧ b = 6", f"{header}sealed a 5\nsealed b 6\nsealed alike 5")
    assert shelf.prove("five", f"{header}sealed b 6\nsealed a 5\ndef solution := And.intro a.eq b.eq").premises == []
    with pytest.raises(Rejection, match="they differ"):
        shelf.prove("five", f"{header}sealed b 5\nsealed a 6\ndef solution := And.intro a.eq b.eq")


@pytest.mark.parametrize("name", ["a.b'", "Γ.α₂", "ℕ_pos?", "é"])
def test_valid_theorem_names(name):
    assert names.is_theorem_name(name)


@pytest.mark.parametrize("name", ["", "a..b", "a.", "1a", "a b", "a/b", "«a»", "λ", "a\n", "a" * 221, "α" * 111])
def test_invalid_theorem_names(name):
    assert not names.is_theorem_name(name)


@pytest.mark.parametrize(
    ("preamble", "is_dropped"),
    [
        ("variable {k : Nat} (h : 0 < k)", True),
        ("variable {k : Nat} (h : 0 < k) in", True),
        ("variable {k : Nat} (h : 0 < k)\ninclude h", False),
        ("variable {k : Nat} (h : 0 < k)\nomit h", False),
        ("variable {k m : Nat} (h : 0 < m)", False),
    ],
)
def test_a_hypothesis_that_lean_leaves_out_is_warned_of(shelf, preamble, is_dropped):
    warnings = [each.message for each in shelf.pose("less", ": k - 1 < k", preamble).diagnostics]
    assert any("`h : 0 < k`" in each and "`include h`" in each for each in warnings) == is_dropped
