import Lean.Meta.Tactic.ExposeNames
import Tools.Workbench.Commands

/-! Finds each `sorry` of a command, and closes its goal over the hypotheses in scope. -/

open Lean Elab Meta

namespace Tools

/-- One goal that a `sorry` closed. Under `<;>` or `all_goals`, one `sorry` has several. -/
structure Hole where
  stx : Syntax
  isTactic : Bool
  context : ContextInfo
  lctx : LocalContext
  goal : MetaM Expr

private def holeAt? (context : ContextInfo) : Info → Option Hole
  | .ofTacticInfo { stx, goalsBefore := goal :: _, mctxBefore, .. } => do
    guard (stx.isOfKind ``Parser.Tactic.tacticSorry)
    let { lctx, type, .. } ← mctxBefore.findDecl? goal
    return { stx, isTactic := true, context, lctx, goal := pure type }
  | .ofTermInfo { stx, lctx, expr, .. } => do
    guard (stx.isOfKind ``Parser.Term.sorry)
    return { stx, isTactic := false, context, lctx, goal := inferType expr }
  | _ => none

/-- Later tactics may fill in a goal's metavariables, so each context keeps the latest assignments around it. -/
partial def holesIn (tree : InfoTree) (outer? : Option ContextInfo := none) : Array Hole :=
  match tree with
  | .context inner tree =>
    holesIn tree <| (inner.mergeIntoOuter? outer?).map fun context =>
      match outer? with
      | some { mctx, .. } => if context.mctx.mvarCounter ≤ mctx.mvarCounter then { context with mctx } else context
      | none => context
  | .node info children =>
    match outer?.bind (holeAt? · info) with
    | some hole => #[hole]
    | none => children.toArray.flatMap (holesIn · outer?)
  | .hole _ => #[]

structure Closed where
  type : Expr
  /-- The hypotheses, as `expose_names` calls them. A `let` is none: it is repeated in `type`. -/
  arguments : Array String
  /-- Whether one of them is inaccessible or shadowed. -/
  isRenamed : Bool

/--
The section's variables that the definition around the hole does not take. A lemma that took them would add them to it.
They stand before the definition's own name in the context.
-/
private def Hole.idleVariables (hole : Hole) (after : Environment) : List FVarId := Id.run do
  let some (.defnInfo { type, .. }) := hole.context.parentDecl?.bind after.find? | return []
  let (variables, _ :: _) := hole.lctx.decls.toList.reduceOption.span (!·.isAuxDecl) | return []
  let isTaken (each : LocalDecl) :=
    type.getForallBinderNames.contains each.userName && (hole.lctx.findFromUserName? each.userName).any (·.fvarId == each.fvarId)
  return (variables.filter (!isTaken ·)).map (·.fvarId)

/-- The context, without those of `idle` that neither the goal nor the rest mentions. -/
private def contextOf (goal : Expr) (idle : List FVarId) : MetaM (Array LocalDecl) := do
  let mut (kept, used) := (#[], collectFVars {} goal)
  for each in (← getLCtx).decls.toList.reduceOption.reverse do
    if !each.isImplementationDetail && (!idle.contains each.fvarId || used.fvarSet.contains each.fvarId) then
      kept := kept.push each
      used := (← (each.type :: each.value?.toList).mapM instantiateMVars).foldl collectFVars used
  return kept.reverse

private def closeGoal (goal : Expr) (idle : List FVarId) : MetaM Closed := do
  let written ← getLCtx
  withExposedNames do
    let mut lctx ← getLCtx
    let all ← contextOf goal idle
    let hypotheses := all.filter (!·.isLet)
    for each in hypotheses do
      let kind := if (← isClass? each.type).isSome then BinderInfo.instImplicit else .default
      let type := (← instantiateMVars each.type).cleanupAnnotations
      lctx := lctx.modifyLocalDecl each.fvarId fun _ => .cdecl each.index each.fvarId each.userName type kind each.kind
    return {
      type := ← withLCtx' lctx (mkForallFVars (all.map (·.toExpr)) goal >>= instantiateMVars)
      arguments := ← hypotheses.mapM fun each => return (← PrettyPrinter.ppTerm (mkIdent each.userName)).pretty
      isRenamed := hypotheses.any fun each => (written.get! each.fvarId).userName != each.userName }

/-- The statement names no auxiliary constant that is new in the `command`, apart from those of `match`. -/
def Hole.close (hole : Hole) (command : Elaborated) : ExceptT String IO Closed :=
  .mk <| hole.context.runMetaM hole.lctx <| ExceptT.run do
    let goal := (← instantiateMVars (← hole.goal)).cleanupAnnotations
    unless ← isProp goal do throwThe String "It stands for data, not for a proof."
    let closed ← closeGoal goal (hole.idleVariables command.after.env)
    if closed.type.hasExprMVar then throwThe String "Its goal or a hypothesis has a part that Lean has not worked out."
    if closed.type.hasFVar then throwThe String "Its goal or a hypothesis mentions what is being defined."
    let taken := (collectLevelParams {} closed.type).params
    let type := ((← getMCtx).levelMVarToParam taken.contains (fun _ => false) closed.type `v).expr
    let env ← getEnv
    return { closed with type := ← unfolding (fun name => !command.before.env.contains name && !isMatcherCore env name) type }

end Tools
