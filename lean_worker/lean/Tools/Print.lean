import Lean.Meta.Instances
import Lean.PrettyPrinter
import Check.Axioms

/-!
Prints a checked type for people. Only the library's notation exists here, and whatever could pass
for the library's without being so is spelled out: an author's instance, or a constant with a
library constant's name.
-/

open Lean Meta Check

namespace Tools

private def instanceArguments (e : Expr) : MetaM (Array Expr) := do
  let info ← getFunInfoNArgs e.getAppFn e.getAppNumArgs
  return (info.paramInfo.zip e.getAppArgs).filterMap fun (param, arg) => if param.isInstImplicit then arg else none

/-- Built from the library's instances and the statement's own hypotheses, or unable to matter. -/
private partial def isOrdinary (value : Expr) : MonadCacheT ExprStructEq Bool MetaM Bool :=
  checkCache (ExprStructEq.mk value) fun _ => do
    let type ← inferType value
    if (← isProp type) || (← isClass? type) == some ``Decidable then return true
    lambdaTelescope value fun _ value => do
      match value.getAppFn with
      | .fvar id => return (← id.getValue? (allowNondep := true)).isNone
      | .const name _ =>
        unless !isPlatform name && (← isInstance name) do return false
        (← instanceArguments value).allM isOrdinary
      | _ => return false

private def revealInstances (type : Expr) : MetaM Expr :=
  MonadCacheT.run (α := ExprStructEq) (β := Bool) <| transform type (skipConstInApp := true) (post := fun e => do
    if !e.isApp then return .done e
    return .done (if ← (← instanceArguments e).allM isOrdinary then e else e.setAppPPExplicit))

/-- Takes the modules' numbers off, but lets no constant read like another, or like a bound variable. -/
private def plainly (world : World) (closure : Nat) (constants : Array Name) (stx : Syntax) : Syntax := Id.run do
  let mut idents : NameSet := {}
  for node in stx.topDown do
    if node.isIdent then idents := idents.insert node.getId
  let constants := constants.foldl NameSet.insert {}
  let isBound (name : Name) :=
    idents.contains name && (!constants.contains name || idents.contains (rootNamespace.appendCore name))
  let mut (shown, counts) := (({} : NameMap Name), ({} : NameMap Nat))
  for ident in idents.toList.filter isPlatform do
    let mut name := world.shownName closure ident
    let count := counts.getD name 0 + 1
    counts := counts.insert name count
    if world.library.contains name then name := name.appendAfter " (not the library's)"
    if count > 1 then name := name.appendAfter s!" (another, no. {count})"
    shown := shown.insert ident (if isBound name.getRoot then rootNamespace.appendCore name else name)
  return stx.rewriteBottomUp fun node => if node.isIdent then mkIdent (shown.getD node.getId node.getId) else node

/-- The printer needs an elaborator's environment. This one is the library's, with what `type` needs of `closure`. -/
private def withConstants (world : World) (closure : Nat) (type : Expr) : IO Environment := do
  let mut (env, added, pending) := (world.library, #[], mentions #[type])
  while let some name := pending.back? do
    pending := pending.pop
    let (false, some info) := (env.contains name, world.asWritten? closure name) | continue
    let slot ← env.addConstAsync name (.ofConstantInfo info) (reportExts := false)
    slot.commitConst slot.asyncEnv info
    (env, added) := (slot.mainEnv, added.push name)
    pending := pending ++ parts info
  added.foldlM (·.enableRealizationsForConst {} ·) env

private def maxLength := 20000

def printTerm (world : World) (closure : Nat) (term : Expr) : MetaM String := do
  let stx ← PrettyPrinter.delab (← revealInstances term)
  let text := (← PrettyPrinter.ppTerm ⟨plainly world closure (mentions #[term]) stx⟩).pretty 100
  return if text.length > maxLength then (text.take maxLength).copy ++ " ⋯" else text

/-- Runs `action` where `term`'s constants are known, with the printer's options and a work limit. -/
def printing {α} (world : World) (closure : Nat) (term : Expr) (action : MetaM α) : IO (Except Exception α) := do
  let env ← withConstants world closure term
  let options := Options.empty |>.set `pp.funBinderTypes true |>.set `pp.numericTypes true
    |>.set `pp.coercions.types true |>.set `pp.fieldNotation false |>.set `pp.fullNames true
    |>.set `pp.deepTerms true |>.set `pp.maxSteps (20000 : Nat) |>.set `maxRecDepth (4096 : Nat)
  let context : Core.Context := {
    fileName := "<statement>", fileMap := default, options, maxRecDepth := 4096
    initHeartbeats := ← IO.getNumHeartbeats, maxHeartbeats := 50000 * 1000 }
  (action.run'.run' context { env }).toBaseIO

def printType (world : World) (closure : Nat) (type : Expr) : IO String := do
  match ← printing world closure type (printTerm world closure type) with
  | .ok text => return text
  -- Lean's own message could name a stranger's constant.
  | .error fault => return s!"(this type cannot be printed{if fault.isRuntime then ": it is too large" else ""})"

end Tools
