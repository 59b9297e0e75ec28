import Lean

/-!
Lists the declarations of one file of a built Lake project, as JSON Lines. In the project's folder:

    lake env lean --run Declarations.lean MyProject/Basic.lean
-/

open Lean Elab

/-- Where it was written, unless Lean made it or it is a part of a structure or an inductive type. -/
def spanOf (env : Environment) (name : Name) : Option DeclarationRange := do
  guard <| !(privateToUserName name).isInternal && !env.isProjectionFn name
  guard <| !(env.find? name matches some (.ctorInfo _))
  (declRangeExt.find? (level := .server) env name).map (·.range)

/-- The project's written declarations that `names` lead to, through any that Lean made. -/
partial def written (env : Environment) (isOwn : Name → Bool) (names : Array Name) : Array Name :=
  (names.foldl visit ({}, #[])).2
where
  visit (state : NameSet × Array Name) (name : Name) : NameSet × Array Name :=
    let (seen, found) := state
    if name != ``sorryAx && !isOwn name || seen.contains name then state
    else if name == ``sorryAx || (spanOf env name).isSome then (seen.insert name, found.push name)
    else (env.find? name).elim #[] (·.getUsedConstantsAsSet.toArray) |>.foldl visit (seen.insert name, found)

/-- Where each command's `:=`, `where` or first alternative stands. -/
partial def proofStarts (stx : Syntax) : Array String.Pos.Raw :=
  let kinds := [``Parser.Command.declValSimple, ``Parser.Command.declValEqns, ``Parser.Command.whereStructInst]
  if kinds.contains stx.getKind then stx.getPos?.toArray else stx.getArgs.flatMap proofStarts

def kindOf : ConstantInfo → String
  | .thmInfo _ => "theorem"
  | .inductInfo _ => "inductive"
  | .opaqueInfo _ => "opaque"
  | .axiomInfo _ => "axiom"
  | _ => "definition"

def describe (env : Environment) (isOwn : Name → Bool) (starts : Array Position) (info : ConstantInfo)
    (span : DeclarationRange) : Json :=
  let parts := match info with
    | .inductInfo type => type.ctors.toArray
    | _ => #[]
  let statement := written env isOwn (info.type.getUsedConstants ++ parts)
  let proof := written env isOwn ((info.value? (allowOpaque := true)).elim #[] (·.getUsedConstants))
  let listed (names : Array Name) :=
    toJson <| (names.filter fun name => name != info.name && name != ``sorryAx).map privateToUserName |>.qsort Name.lt
  Json.mkObj [
    ("name", toJson (privateToUserName info.name)), ("kind", kindOf info), ("private", isPrivateName info.name),
    ("module", toJson env.mainModule), ("start", toJson span.pos), ("end", toJson span.endPos),
    ("proof_start", toJson (starts.find? fun start => span.pos.lt start && start.lt span.endPos)),
    ("statement_uses", listed statement), ("proof_uses", listed proof),
    ("has_sorry", (statement ++ proof).contains ``sorryAx)]

unsafe def main (arguments : List String) : IO UInt32 := do
  let [path] := arguments | throw (.userError "usage: lake env lean --run Declarations.lean FILE")
  enableInitializersExecution
  let input := Parser.mkInputContext (← IO.FS.readFile path) path
  let (header, parserState, messages) ← Parser.parseHeader input
  let (env, messages) ← processHeader header {} messages input (mainModule := ← moduleNameOfFileName path none)
  let done ← if messages.hasErrors then pure none else some <$> IO.processCommands input parserState (Command.mkState env)
  let errors := (done.elim messages (·.commandState.messages)).toList.filter (·.severity matches .error)
  let (some done, []) := (done, errors)
    | for error in errors do IO.eprint (← error.toString)
      return 1
  let env := done.commandState.env.setExporting false
  let own ← env.header.moduleNames.mapM fun module => (modToFilePath "." module "lean").pathExists
  let isOwn name := (env.getModuleIdxFor? name).all (own[·.toNat]!)
  let starts := (done.commands.flatMap proofStarts).map input.fileMap.toPosition
  let found := env.toKernelEnv.constants.map₂.toArray.filterMap fun (name, info) => (spanOf env name).map (info, ·)
  for (info, span) in found.qsort (·.2.pos.lt ·.2.pos) do
    IO.println (describe env isOwn starts info span).compress
  return 0
