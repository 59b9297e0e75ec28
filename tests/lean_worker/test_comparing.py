"""A copy of a statement is the statement, and a refusal shows what differs."""

import random
from dataclasses import replace

import pytest

from lean_worker import messages
from lean_worker.errors import Rejection, Undecided

# Each makes a Nat of the Nats in its two holes. `§` is a number of its own, and `n` is in scope.
PIECES = [
    ("", "(match {0} with | 0 => {1} | k + 1 => k)"),
    ("", "(match some {0}, [{1}] with | some a, b :: _ => a + b | _, _ => §)"),
    ("", "((fun (a, b) => a * b + §) ({0}, {1}))"),
    ("", "((⟨n % (§ + 2), by omega⟩ : Fin (§ + 3)).val + {0} + {1})"),
    ("", "(#[{0}, {1}][n % 2]'(by simp; omega))"),
    ("", "(if let some x := [{0}].head? then x else {1})"),
    ("instance : OfNat Bool § := ⟨true⟩", "((§ : Bool).toNat + {0} + {1})"),
    ("instance : HAdd (Fin §) Nat Nat := ⟨fun | ⟨a, _⟩, b => a + b⟩", "((0 : Fin §) + ({0} + {1} : Nat) : Nat)"),
    ("def rec§ : Nat → Nat\n  | 0 => §\n  | k + 1 => rec§ k + 1", "(rec§ {0} + {1})"),
    ("def wf§ (a : Nat) : Nat := if h : a < 2 then a else wf§ (a / 2)\ndecreasing_by omega", "(wf§ {0} + {1})"),
    ("private def own§ : Nat × Nat → Fin 9\n  | (a, b) => ⟨(a + b) % 9, by omega⟩", "(own§ ({0}, {1})).val"),
    ("structure Box§ where\n  a : Nat\n  b : Nat", "(match Box§.mk {0} {1} with | ⟨a, b⟩ => a + b)"),
]
# Lean takes a matcher or a proof from earlier in the file if it can, so these rename the copy's helpers.
EARLIER = [
    "def before : Nat → Nat\n  | 0 => 1\n  | k + 1 => k",
    "def sooner : Nat × Nat → Nat := fun (a, b) => a + b",
    "def digit (a b : Nat) : Fin 9 := ⟨(a + b) % 9, by omega⟩",
]


def generated(dice):
    """A preamble, and a claim whose two copies the kernel could compare only by adding up 10^12 numbers."""
    preamble, numbers = [], iter(range(1, 100))

    def term(depth):
        if not depth:
            return dice.choice(["n", "(n + 1)", "(7 : Nat)"])
        number = str(next(numbers))
        declaration, text = (part.replace("§", number) for part in dice.choice(PIECES))
        preamble.append(declaration)
        return text.format(term(depth - 1), term(dice.randrange(depth)))

    total = f"((List.range 1000000000000).map fun n : Nat => {term(3)}).sum"
    field = ["structure Total where", "  value : Nat", f"  h : value = {total}"]
    holder, claim = dice.choice(
        [
            ([], f": {total} % 7 < 7"),
            ([], f": {total} % 7 < 7"),
            ([f"noncomputable def total := {total}"], ": total % 7 < 7"),
            (field, "(t : Total) : t.value % 7 < 7"),
        ]
    )
    return "\n".join(filter(None, preamble + holder)), claim


@pytest.mark.parametrize("seed", range(10))
def test_a_statement_copied_word_for_word_is_accepted(shelf, seed):
    dice = random.Random(seed)
    preamble, claim = generated(dice)
    shelf.pose("copied", claim, preamble)
    earlier = "\n".join(dice.sample(EARLIER, dice.randrange(len(EARLIER) + 1)))
    code = f"{earlier}\n{preamble}\ntheorem solution {claim} := Nat.mod_lt _ (by decide)"
    assert shelf.prove("copied", code).premises == []


@pytest.mark.parametrize(
    ("stated", "proved", "place", "expected", "actual"),
    [
        (": ([] : List Int) = []", ": ([] : List Nat) = [] := rfl", " inside `List`,", "Int", "Nat"),
        (
            "(n : Nat) : n < n + 1",
            "(k : Nat) : k < k + 2 := by simp",
            " inside `HAdd.hAdd`,",
            "(1 : Nat)",
            "(2 : Nat)",
        ),
        ("(a b : Nat) : a ≤ b + a", "(a b : Nat) : b ≤ b + a := by omega", " inside `LE.le`,", "a", "b"),
        ("(n : Nat) : n ≥ 0 ∧ False", "(n : Nat) : 0 ≤ n ∧ True := by simp", " inside `And`,", "False", "True"),
        ("(α : Type _) : α = α", "(α : Type) : α = α := rfl", "", "Type u_1", "Type"),
    ],
)
def test_a_mismatch_shows_where_the_types_first_differ(shelf, stated, proved, place, expected, actual):
    shelf.pose("differs", stated)
    with pytest.raises(Rejection) as rejected:
        shelf.prove("differs", f"theorem solution {proved}")
    shown = f"They first differ{place} where the target has:\n{expected}\nand `solution` has:\n{actual}"
    assert rejected.value.detail.endswith(shown)


def test_a_comparison_that_runs_out_of_time_says_so(shelf, monkeypatch):
    monkeypatch.setattr(shelf.judge.checker, "_limits", replace(shelf.judge.limits, comparison_seconds=0.5))
    claim = ": (List.range 1000000000000).sum % {0} < {0}"
    shelf.pose("endless", claim.format(7))
    with pytest.raises(Undecided) as rejected:
        shelf.prove("endless", f"theorem solution {claim.format(8)} := Nat.mod_lt _ (by decide)")
    status, message = messages.for_solution(rejected.value)
    assert (status, rejected.value.code) == ("WA", "comparison_timeout")
    assert "after 0.5 seconds" in message
    assert "send the file again" in message
