import Shapes.Basic
open Nothing

inductive Tree (α : Type u) | leaf | node (left : Tree α) (value : α) (right : Tree α)

namespace Tree
def size : Tree α → Nat
  | leaf => 0
  | node l _ r => l.size + 1 + r.size

def flip : Tree α → Tree α
  | leaf => leaf
  | node l v r => node r.flip v l.flip
attribute [simp] size flip
end Tree
export Tree (leaf)

theorem Tree.size_flip : ∀ t : Tree α, t.flip.size = t.size
  | leaf => rfl
  | node l _ r => by simp [size_flip l, size_flip r]; omega

theorem exported : (leaf : Tree Nat).size = 0 := by simp

theorem half_lt {n : Nat} (h : ¬n = 0) : n / 2 < n := by omega
def bits (n : Nat) : Nat := if h : n = 0 then 0 else bits (n / 2) + 1
decreasing_by exact half_lt h
theorem bits_zero : bits 0 = 0 := by unfold bits; simp

mutual
def even : Nat → Bool | 0 => true | n + 1 => odd n
def odd : Nat → Bool | 0 => false | n + 1 => even n
end
mutual
theorem even_not : ∀ n, even n = !odd n | 0 => rfl | n + 1 => by simp [even, odd, odd_not n]
theorem odd_not : ∀ n, odd n = !even n | 0 => rfl | n + 1 => by simp [even, odd, even_not n]
end
theorem after_mutual : even 4 = !odd 4 := even_not 4

macro "crush" : tactic => `(tactic| first | omega | simp [Geo.Point.swap_swap])
open Geo in
set_option maxHeartbeats 400000 in
theorem by_macro (p : Point Nat) : pᵀᵀ = p := by crush

private theorem Geo.aux : 2 + 2 = 4 := by decide
theorem uses_twin : 2 + 2 = 4 := Geo.aux

theorem both.{v, w} (a : ULift.{max v w} Nat) (b : PUnit.{v}) : a = a ∧ b = b := ⟨rfl, rfl⟩
