import pytest

from lean_worker import messages
from lean_worker.errors import Rejection


@pytest.mark.parametrize(
    ("proof", "goals"),
    [
        ("by sorry", "line 1: n : Nat\n⊢ n + 0 = n"),
        ("sorry", "line 1: n : Nat\n⊢ n + 0 = n"),
        (
            "by\n  have h : 1 < 2 := by admit\n  exact sorry",
            "line 2: n : Nat\n⊢ 1 < 2\nline 3: n : Nat\nh : 1 < 2\n⊢ n + 0 = n",
        ),
        (
            "by\n  cases n <;> sorry",
            "line 2: case zero\n⊢ 0 + 0 = 0\nline 2: case succ\nn✝ : Nat\n⊢ n✝ + 1 + 0 = n✝ + 1",
        ),
    ],
)
def test_sorry_gives_the_goal_at_each(shelf, proof, goals):
    shelf.pose("plusZero", "(n : Nat) : n + 0 = n")
    with pytest.raises(Rejection) as rejected:
        shelf.prove("plusZero", f"theorem solution (n : Nat) : n + 0 = n := {proof}")
    assert messages.for_solution(rejected.value) == ("SORRY", f"{messages.SORRY}{goals}\n\n(it occurs in `solution`)")
