import Tools.Export
import Tools.Workbench.Commands

/-!
Looks for signs that an imported problem does not say what its author meant. Each finding comes with the
export of a proof, for the checker. Effort is counted in heartbeats, so that findings do not depend on the load.
-/

open Lean Elab Meta

namespace Tools

/-- One that the problem's imports lack just fails. -/
private def stockTactics : List String :=
  ["decide", "omega", "simp_all", "grind", "linarith", "positivity", "norm_num", "ring"]

private def smallValues : List String := [
  "0", "1", "2", "3", "-1", "true", "false", "True", "False", "[]", "[0]", "[0, 1]", "∅", "Nat", "Empty",
  "fun _ => 0", "fun x => x"]

private def heartbeats := 3000
private def maxSteps := 300

private def elaborated? (text : String) (type : Expr) : TermElabM (Option Expr) := do
  let .ok stx := Parser.runParserCategory (← getEnv) `term text | return none
  let attempt := withCurrHeartbeats <| Term.withoutErrToSorry do
    let value ← instantiateMVars (← Term.withSynthesize (Term.elabTermEnsuringType stx type))
    return if value.hasSorry || value.hasExprMVar then none else some value
  let saved ← Term.saveState
  tryCatchRuntimeEx attempt fun _ => do saved.restore; return none

/-- Each text that has the type, with its value. One proof or instance is as good as another. -/
private def inhabitants (type : Expr) (isInstance : Bool) : TermElabM (List (String × Expr)) := do
  let inhabitant? text := return (← elaborated? text type).map (text, ·)
  if isInstance then return (← inhabitant? "inferInstance").toList
  unless ← isProp type do return ← smallValues.filterMapM inhabitant?
  if let some proof ← inhabitant? "by decide" then return [proof]
  if (← elaborated? "by decide" (mkNot type)).isSome then return []
  return (← ["by simp", "by norm_num", "by omega"].findSomeM? inhabitant?).toList

private structure Counterexample where
  arguments : List String := []
  values : List String := []
  refutation : String

/-- Tries small values for the variables, depth first. The state counts the steps. -/
private partial def refute (claim : Expr) : StateRefT Nat TermElabM (Option Counterexample) := do
  if (← modifyGet fun steps => (steps, steps + 1)) > maxSteps then return none
  let .forallE name type body kind := claim.cleanupAnnotations
    | return (← inhabitants (mkNot claim) false).head?.map ({ refutation := ·.1 })
  let isShown := !kind.isInstImplicit && !(← isProp type)
  (← inhabitants type kind.isInstImplicit).findSomeM? fun (text, value) => do
    let shown := if isShown then [s!"{name.eraseMacroScopes} = {text}"] else []
    return (← refute (body.instantiate1 value)).map fun rest =>
      { rest with arguments := s!"({text})" :: rest.arguments, values := shown ++ rest.values }

def findings (state : Command.State) (name : Name) : IO Json := do
  let some problem := state.env.findConstVal? name | return .arr #[]
  let state := { state with scopes := state.scopes.modifyHead fun scope =>
    { scope with opts := scope.opts.set `maxHeartbeats heartbeats } }
  let universes := universesText problem.levelParams
  let lowest := problem.levelParams.map fun _ => Level.zero
  let finding? (kind proof : String) (values : List String := []) : IO (Option Json) := do
    let claim := if kind == "false" then s!" : ¬ type_of% @{name}{universesText lowest}"
      else s!"{universes} : type_of% @{name}{universes}"
    let .ok env ← (tryText state s!"theorem solution{claim} := {proof}").run | return none
    return Json.mkObj [("kind", kind), ("proof", proof), ("counterexample", ", ".intercalate values),
      ("export", ← exportText (ownConstants env))]
  let byStock? (kind opening : String) := stockTactics.findSomeM? fun tactic => finding? kind s!"by {opening}{tactic}"
  let hasHypotheses ← inTermElab state <| forallTelescope problem.type fun variables goal =>
    return !goal.isFalse && !variables.isEmpty
  let vacuous? := if hasHypotheses then byStock? "vacuous" "intros; exfalso; " else pure none
  let counterexample? : IO (Option Json) := do
    let search := (refute (problem.instantiateTypeLevelParams lowest)).run' 0
    let some { arguments, values, refutation } ← inTermElab state search | return none
    finding? "false" s!"fun claim => absurd ({" ".intercalate ("@claim" :: arguments)}) ({refutation})" values
  let searches := [vacuous?, byStock? "trivial" "intros; ", counterexample?, byStock? "false" ""]
  return .arr (← searches.findSomeM? fun search => search.tryCatch fun _ => pure none).toArray

end Tools
