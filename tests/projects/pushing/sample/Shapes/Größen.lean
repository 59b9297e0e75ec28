import Shapes.Basic

theorem größe_offen (n : Nat) : n < 2 ^ n := sorry

theorem rests_on_open : 5 < 2 ^ 5 := größe_offen 5

theorem half_done (a b : Nat) (h : a ≤ b) : a < b + 1 ∧ a * a ≤ b * b := by
  have square : a * a ≤ b * b := by sorry
  exact ⟨by omega, square⟩

def three : { n : Nat // 2 < n } := ⟨3, by sorry⟩
theorem three_val : three.val = 3 := rfl

theorem «odd name» : True := trivial
