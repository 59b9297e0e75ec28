theorem plain (a b : Nat) (h : a < b) : a ≤ b + 1 := by
  have key : a ≤ b := by sorry
  omega
theorem lets (a : Nat) : a + 1 > 0 := by
  let x := a + 1
  have hx : x = a + 1 := rfl
  show x > 0
  sorry
theorem insts {α : Type _} [Inhabited α] [DecidableEq α] (x : α) : (if x = default then 1 else 2) > 0 := by
  split
  · sorry
  · sorry
theorem univ.{u, v} (α : Sort u) (β : Sort v) (f : α → β) : f = f ∧ True := ⟨sorry, trivial⟩
theorem hidden : ∀ n : Nat, n > 0 → ∀ n : Nat, n ≥ 0 := by
  intro n _ n
  sorry
theorem binders : ∀ n : Nat, ∃ m, n < m := fun n => ⟨n + 1, sorry⟩
theorem calcs (a b : Int) : a + b = b + a :=
  calc a + b = a + b + 0 := sorry
    _ = b + a := by sorry
theorem many (n : Nat) : n + 0 = n := by
  induction n <;> sorry
theorem numerals : True := by
  have : (2 : Int) - 3 < 0 := by sorry
  have : ∃ x : Int, x < 0 := sorry
  trivial
theorem proofs (a : Array Nat) (i : Nat) (h : i + 1 < a.size) : True := by
  have k : (⟨i, by omega⟩ : Fin a.size).succ.val > 0 ∧ a[i] ≥ 0 := by sorry
  trivial
theorem later (a : Nat) : a ≤ a + 2 := by
  apply Nat.le_trans
  sorry
  exact Nat.le_succ (a + 1)
theorem matched (o : Option Nat) : (match o with | some n => n | none => 0) ≥ 0 := by
  skip
  sorry
theorem recur : ∀ n : Nat, 0 + n = n
  | 0 => sorry
  | n + 1 => by have := recur n; sorry
theorem data : ∃ n : Nat, n = n := ⟨sorry, sorry⟩
theorem classic (p : Prop) : True := by
  classical
  have : (if p then 1 else 1) = 1 := by admit
  trivial
namespace Space
universe w
variable {α : Type w} (xs : List α) (h : xs ≠ [])
include h
private def size := xs.length
open List in
theorem within : length xs > 0 := by
  have «at» : size xs = length xs := sorry
  rcases xs with _ | ⟨x, xs⟩
  all_goals sorry
end Space
def safe (n : Nat) : Fin (n + 1) := ⟨n, by sorry⟩
macro "cheat" : tactic => `(tactic| sorry)
example : 1 = 1 := by skip; cheat
example (a b : Nat) (h : a = b) : a + 0 = b := by
  conv => lhs; tactic => sorry
theorem stated : 1 = 1 := by sorry
theorem solution : 1 = 1 ∧ 2 = 2 := ⟨stated, by have one : 2 = 2 := sorry; exact one⟩
