module
public import Extra.Modular

public theorem sealed_ne_one (n : Nat) : sealed n ≠ 1 := by simp [sealed_eq, double_ne_one]
