import Lean.Elab.Command

/-!
Lean gives a theorem only those of its section's variables that its statement mentions, so a
hypothesis that was declared with `variable` is left out without a word.
-/

open Lean Elab Command

namespace Tools

/-- Enters the scope that `variable … in` and its kin give the command after them. -/
private partial def enterScopes (command : Syntax) : CommandElabM Unit := do
  if command.isOfKind ``Parser.Command.in then
    elabCommand command[0]
    enterScopes command[2]

/--
Warnings of the hypotheses in scope that `type`, the theorem's, lacks although they are about its
variables or about none. Run it in the state before the theorem's `command`; it changes nothing.
-/
def droppedHypotheses (command : Syntax) (type : Expr) : CommandElabM (Array String) := do
  let saved ← get
  try
    enterScopes command
    let (scope, taken) := (← getScope, type.getForallBinderNames)
    runTermElabM fun variables => do
      let isTaken (id : FVarId) := return taken.contains (← id.getUserName)
      (variables.zip scope.varUIds).filterMapM fun (hypothesis, key) => do
        let declared ← hypothesis.fvarId!.getDecl
        if declared.binderInfo.isInstImplicit || scope.omittedVars.contains key then return none
        if (← isTaken declared.fvarId) || !(← Meta.isProof hypothesis) then return none
        let about := (collectFVars {} (← instantiateMVars declared.type)).fvarIds
        unless about.isEmpty || (← about.anyM isTaken) do return none
        let name := declared.userName.eraseMacroScopes
        return s!"The hypothesis `{name} : {← Meta.ppExpr declared.type}` is not part of the theorem: Lean leaves out \
          a `variable` that the statement does not mention. If it belongs there, write `include {name}` before the \
          theorem."
  catch _ => return #[]
  finally set saved

end Tools
