/-! Points, with all that a file can put around a theorem. -/
universe u

namespace Geo
structure Point (α : Type u) where
  x : α
  y : α
  deriving Repr, DecidableEq

/-- Mirrors it. -/
def Point.swap (p : Point α) : Point α := ⟨p.y, p.x⟩
scoped postfix:max "ᵀ" => Point.swap

instance : Coe Nat (Point Nat) := ⟨fun n => ⟨n, n⟩⟩
instance : Inhabited (Nat → Empty → Bool) := ⟨fun _ _ => true⟩

@[simp] theorem Point.swap_x (p : Point α) : pᵀ.x = p.y := rfl
@[simp] theorem Point.swap_y (p : Point α) : pᵀ.y = p.x := rfl

/-- Twice is never. -/
@[simp] protected theorem Point.swap_swap (p : Point α) : pᵀᵀ = p := by cases p; rfl

theorem by_dsimp (p : Point Nat) : pᵀ.x + pᵀ.y = p.y + p.x := by dsimp
theorem diagonal (n : Nat) : (n : Point Nat)ᵀ = n := rfl

section Ordered
variable {β : Type u} [LE β] (p : Point β) (h : p.x ≤ p.y)
include h
theorem included : pᵀ.y ≤ pᵀ.x := h
omit h [LE β] in
theorem omitted : pᵀᵀᵀ = pᵀ := by simp
end Ordered

private def secret := 7
private theorem aux : secret = 7 := rfl
theorem uses_private : ∃ n, n = 7 := ⟨secret, aux⟩

section
local notation "origin" => (Point.mk 0 0 : Point Nat)
local instance : Add (Point Nat) := ⟨fun p q => ⟨p.x + q.x, p.y + q.y⟩⟩
theorem add_origin (p : Point Nat) : p + origin = p := rfl
end
end Geo

namespace Nothing
end Nothing
example : 1 = 1 := rfl
#check Geo.diagonal
