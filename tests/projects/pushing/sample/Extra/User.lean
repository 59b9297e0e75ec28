module
public import Extra.Modular

public theorem sealed_ne_one (n : Nat) : sealed n ≠ 1 := by simp [sealed_eq, double_ne_one]

-- `exists` would close the goal if it could unfold `sealed`.
public theorem sealed_zero : ∃ n, ⇈n = 0 := by
  exists 0
  simp [sealed_eq]
