import Lean.Util.PtrSet
import Lean.Expr

/-!
Guesses at the universe levels that turn one type into another. The kernel confirms each guess, so
nothing here can make a wrong proof pass.
-/

open Lean

namespace Check

/-- The levels that stand in the same place in both terms. -/
private unsafe def alignImpl (pattern term : Expr) : Array (Level × Level) := Id.run do
  let mut (pending, seen, pairs) := (#[(pattern, term)], mkPtrSet (α := Expr), #[])
  while let some (a, b) := pending.back? do
    pending := pending.pop
    if !a.hasLevelParam || seen.contains a then continue
    seen := seen.insert a
    match a, b with
    | .sort u, .sort v => pairs := pairs.push (u, v)
    | .const m us, .const n vs => if m == n then pairs := pairs ++ us.zip vs
    | .app a₁ a₂, .app b₁ b₂ | .lam _ a₁ a₂ _, .lam _ b₁ b₂ _ | .forallE _ a₁ a₂ _, .forallE _ b₁ b₂ _ =>
      pending := pending.push (a₂, b₂) |>.push (a₁, b₁)
    | .letE _ a₁ a₂ a₃ _, .letE _ b₁ b₂ b₃ _ => pending := pending ++ [(a₃, b₃), (a₂, b₂), (a₁, b₁)]
    | .proj _ _ a, .proj _ _ b => pending := pending.push (a, b)
    | _, _ => pure ()
  return pairs

@[implemented_by alignImpl] private opaque align (pattern term : Expr) : Array (Level × Level)

private partial def solve (underMax : Bool) (solved : NameMap Level) : Level × Level → NameMap Level
  | (.param name, level) => if solved.contains name then solved else solved.insert name level
  | (.succ pattern, level) => level.dec.elim solved fun level => solve underMax solved (pattern, level)
  | (.max a b, .max c d) | (.imax a b, .imax c d) =>
    if underMax then [(a, c), (b, d)].foldl (solve underMax) solved else solved
  | _ => solved

private def maxGuesses := 256

/-- Likely values for `unknowns` in `pattern`, best first. `known` are the parameters of `term`. -/
def guessLevels (unknowns known : List Name) (pattern term : Expr) : List (List Level) :=
  let pairs := align pattern term
  let certain := pairs.foldl (solve false) {}
  let params := known.map Level.param
  let pool := (params ++ [Level.zero, .one] ++ params.map Level.succ ++ (pairs.toList.take 16).map Prod.snd).eraseDups
  let complete (solved : NameMap Level) := unknowns.foldr (init := [[]]) fun name tails =>
    ((solved.find? name).elim pool ([·])).flatMap (fun level => tails.map (level :: ·)) |>.take maxGuesses
  (complete (pairs.foldl (solve true) certain) ++ complete certain ++ complete {}).eraseDups.take maxGuesses

end Check
