import Check.Verdict
import Tools.Print

/-! Tells a solver why two types differ, even when they print alike. No verdict depends on it. -/

open Lean Meta Check

namespace Tools

structure Difference where
  expected : String
  actual : String
  /-- The innermost function that has the two parts as an argument, or definition that has them in its value. -/
  inside : Option String
  deriving ToJson

private def printBoth (attempt : Attempt) (inside? : Option Name) (a b : Expr) : MetaM Difference := do
  let (world, closure) := (attempt.world, attempt.ours ||| attempt.theirs)
  let inside := inside?.map (toString <| world.shownName closure ·)
  let print : MetaM Difference := return ⟨← printTerm world closure a, ← printTerm world closure b, inside⟩
  let plain ← print
  if plain.expected != plain.actual then return plain
  withOptions (·.set `pp.explicit true |>.set `pp.universes true) print

/-- The value of one of the platform's definitions. -/
private def value? (e : Expr) : MetaM (Option Expr) := do
  let .const name levels := e | return none
  let (true, some info@(.defnInfo _)) := (isPlatform name, (← getEnv).find? name) | return none
  return info.instantiateValueLevelParams! levels

/-- Reads both terms from the left. It passes over proofs, and over parts that are plainly equal. -/
private partial def search (attempt : Attempt) (inside? : Option Name) (a b : Expr) :
    MonadCacheT (Expr × Expr) (Option Difference) MetaM (Option Difference) := checkCache (a, b) fun _ => do
  if a == b || (← isProof a) then return none
  let (f, g) := (a.getAppFn, b.getAppFn)
  let inParts? ← match a, b with
    | .forallE name s x info, .forallE _ t y _ | .lam name s x info, .lam _ t y _ =>
      if let some found ← search attempt inside? s t then return found
      return ← withLocalDecl name info s fun v => search attempt inside? (x.instantiate1 v) (y.instantiate1 v)
    | .letE _ _ v x _, .letE _ _ w y _ => return ← search attempt inside? (x.instantiate1 v) (y.instantiate1 w)
    | _, _ =>
      -- A numeral reads better whole.
      if a.getAppNumArgs != b.getAppNumArgs || a.isAppOf ``OfNat.ofNat && a.nat? != b.nat? then pure none
      else
        let here? := f.constName? <|> inside?
        let inArguments := (a.getAppArgs.zip b.getAppArgs).findSomeM? fun (x, y) => search attempt here? x y
        if f == g then return ← inArguments
        if let (some x, some y) := (← value? f, ← value? g) then
          if let some found ← search attempt here? x y then return found
          return ← inArguments
        if f.isConst && f.constName == g.constName then inArguments else pure none
  if inParts?.isSome then return inParts?
  if ← (tryCatchRuntimeEx (withReducibleAndInstances (isDefEq a b)) fun _ => pure false : MetaM Bool) then return none
  printBoth attempt inside? a b

/-- The first parts in which the goal and the solution's type differ, at the likeliest universe levels. -/
def firstDifference (attempt : Attempt) : IO (Option Difference) := do
  let claim :: _ := attempt.claims | return none
  let (a, b) := (claim.type, attempt.solution.instantiateTypeLevelParams claim.value.constLevels!)
  let found ← printing attempt.world (attempt.ours ||| attempt.theirs) (.app a b) (search attempt none a b).run
  return found.toOption.join

/-- Names that both types use, each for a different constant: why two types that print alike can differ. -/
def namesakes (attempt : Attempt) : Array String :=
  let { world, ours, theirs, goal, solution, .. } := attempt
  let left := Std.HashMap.ofList ((mentions #[goal.type]).toList.map fun name => (world.shownName theirs name, name))
  let differing := (mentions #[solution.type]).filterMap fun name =>
    let shown := world.shownName ours name
    if left[shown]?.any (· != name) then some (toString shown) else none
  (differing.toList.take 100).eraseDups.take 10 |>.toArray

end Tools
