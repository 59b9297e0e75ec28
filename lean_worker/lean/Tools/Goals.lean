import Lean.Elab.InfoTree
import Lean.Language.Basic
import Lean.Meta.PPGoal
import Lean.Parser.Term

/-! The goal at each `sorry` of a file, printed as messages of the kind `goal`. -/

open Lean Elab

namespace Tools

private def maxGoals := 100

private def goalAt? (context : ContextInfo) : Info → Option (IO Format)
  | .ofTacticInfo { stx, goalsBefore := goal :: _, mctxBefore, .. } => do
    guard (stx.isOfKind ``Parser.Tactic.tacticSorry)
    return { context with mctx := mctxBefore }.runMetaM {} (Meta.ppGoal goal)
  | .ofTermInfo { stx, lctx, expr, expectedType?, .. } => do
    guard (stx.isOfKind ``Parser.Term.sorry)
    return context.runMetaM lctx do
      Meta.ppGoal (← Meta.mkFreshExprMVar (← expectedType?.getDM (Meta.inferType expr))).mvarId!
  | _ => none

/-- It does not look under a `sorry`, since the tactic expands to the term. -/
private partial def collect (context? : Option ContextInfo) (found : Array (Syntax × IO Format)) :
    InfoTree → Array (Syntax × IO Format)
  | .context inner tree => collect (inner.mergeIntoOuter? context?) found tree
  | .node info children =>
    match context?.bind (goalAt? · info) with
    | some goal => found.push (info.stx, goal)
    | none => children.foldl (collect (info.updateContext? context?)) found
  | .hole _ => found

def reportGoals (input : Parser.InputContext) (tree : Language.SnapshotTree) : IO Unit := do
  let snapshots := tree.getAll
  unless snapshots.any (·.diagnostics.msgLog.toArray.any fun said => said.kind == `hasSorry || said.severity == .error) do return ()
  let mut said : Std.HashSet (Nat × String) := {}
  for (stx, goal) in (snapshots.filterMap (·.infoTree?)).foldl (collect none) #[] |>.take maxGoals do
    let (some start, .ok goal) := (stx.getPos?, ← goal.toBaseIO) | continue
    let text := goal.pretty
    unless said.contains (start.byteIdx, text) do
      said := said.insert (start.byteIdx, text)
      let message : Message := {
        fileName := input.fileName, pos := input.fileMap.toPosition start, severity := .information
        endPos := stx.getTailPos?.map input.fileMap.toPosition, data := .tagged `goal text }
      IO.println (← message.toJson).compress

end Tools
