module
public import Std.Data.HashMap

def hidden := 3
theorem hidden_eq : hidden = 3 := by simp [hidden]

@[expose] public section
def double (n : Nat) := n + n
@[simp] theorem double_zero : double 0 = 0 := rfl
theorem double_ne_one (n : Nat) : double n ≠ 1 := by unfold double; omega
end

public def sealed (n : Nat) := 2 * n
prefix:max "⇈" => sealed
public theorem sealed_eq (n : Nat) : sealed n = double n := by simp [sealed, double]; omega
