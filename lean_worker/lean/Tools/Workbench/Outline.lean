import Tools.Export
import Tools.Screen
import Tools.Workbench.Commands

/-!
Says what each command of a file declares, and which earlier commands and which modules it needs.
`theorems/workbench/cutting.py` cuts the file by that.
-/

open Lean Elab

namespace Tools

structure TheoremOutline where
  name : String
  docstring : String
  /-- Whether its whole proof is `sorry`. -/
  is_open : Bool
  /-- If open, an export in which `solution` has this type, and is proved by an imported theorem of this name. -/
  witness : String
  deriving ToJson

/-- Positions count bytes. -/
structure CommandOutline where
  keyword : String
  line : Nat
  start : Nat
  stop : Nat
  /-- How many sections and namespaces are open after it. -/
  depth : Nat
  is_local : Bool
  has_sorry : Bool
  /-- Where it says `private`. -/
  privates : Array Nat
  names : Array String
  needs : Array Nat
  modules : Array String
  «theorem» : Option TheoremOutline
  deriving ToJson

/-- The first command after which `holds` does, if it did not before them all. -/
private def firstWhere? (commands : Array Elaborated) (holds : Environment → Bool) : Option Nat := do
  guard (commands[0]?.any (!holds ·.before.env) && commands.back?.any (holds ·.after.env))
  let mut (low, high) := (0, commands.size - 1)
  while low < high do
    let middle := (low + high) / 2
    if commands[middle]?.any (holds ·.after.env) then high := middle else low := middle + 1
  return low

/-- Lean makes these where they are first needed, so another file would make its own. -/
private def looksAuxiliary (env : Environment) (name : Name) : Bool :=
  let name := privateToUserName name
  name.isInternalDetail || name.getPrefix.isInternalDetail || isReservedName env name

/-- What the constants mention, and so on through those that are `isEntered`. -/
private def reachable (env : Environment) (isEntered : Name → Bool) (start : Array Name) : NameSet := Id.run do
  let mut (pending, seen) := (start, ({} : NameSet))
  while let some name := pending.back? do
    pending := pending.pop
    if seen.contains name then continue
    seen := seen.insert name
    if let (true, some info) := (isEntered name, env.find? name) then
      pending := pending ++ info.getUsedConstantsAsSet.toArray
      if let .inductInfo type := info then pending := pending ++ type.all
  return seen

/-- Its notation, and the constants that it names, which need not be left in what it declares. -/
private def written (command : Elaborated) : Array Name := Id.run do
  let mut names := command.after.infoState.substituteLazy.get.trees.foldl (init := #[]) fun names tree =>
    tree.foldInfo (init := names) fun _ info names => match info with
      | .ofTermInfo { expr, .. } => names ++ expr.getAppFn.constName?.toArray
      | _ => names
  let { opts, currNamespace, openDecls, .. } := command.before.scopes.head!
  let isDeclaration := (innermost command.stx)[0].isOfKind ``Parser.Command.declModifiers
  for stx in command.stx.topDown do
    names := names.push stx.getKind
    if stx.isIdent && !isDeclaration then
      let meanings := ResolveName.resolveGlobalName command.before.env opts currNamespace openDecls stx.getId
      names := names ++ meanings.map (·.1)
  return names

/-- The namespaces that it opens. -/
private def opened (command : Elaborated) : Array Name := Id.run do
  let { currNamespace, openDecls, .. } := command.before.scopes.head!
  let mut found := #[]
  for opening in command.stx.topDown do
    if opening.isOfKind ``Parser.Command.open then
      for stx in opening.topDown do
        if stx.isIdent then
          found := found ++ ResolveName.resolveNamespace command.before.env currNamespace openDecls stx.getId
  return found

private def witnessOf (env : Environment) (isOwn : Name → Bool) (stated : ConstantVal) : IO String := do
  let own := (reachable env isOwn stated.type.getUsedConstants).toArray.filter isOwn |>.filterMap env.find?
  let value := .const (privateToUserName stated.name) (stated.levelParams.map .param)
  exportText (own.push (.thmInfo { stated with name := `solution, value }))

private def theoremOf? (command : Elaborated) (isOwn : Name → Bool) : IO (Option TheoremOutline) := do
  let env := command.after.env
  let some name := (declaredName? command.stx).map (fullName command.before) | return none
  let some (.thmInfo info) := findDeclared? env name | return none
  let is_open := isStatement command.stx
  let witness ← if is_open then witnessOf env isOwn info.toConstantVal else pure ""
  return some { name := toString name, docstring := (← findSimpleDocString? env info.name).getD "", is_open, witness }

def outline (input : Parser.InputContext) (commands : Array Elaborated) : IO Json := do
  let some { after := { env, .. }, stx := last, .. } := commands.back? | return .null
  let owners : NameMap Nat := (ownConstants env).foldl (init := {}) fun (owners : NameMap Nat) info =>
    (firstWhere? commands (·.toKernelEnv.constants.contains info.name)).elim owners (owners.insert info.name)
  let declared := owners.foldl (init := Array.replicate commands.size #[]) fun all name index =>
    all.modify index (·.push name)
  let named := NameSet.ofArray (commands.filterMap fun each => (declaredName? each.stx).map (fullName each.before))
  let isAuxiliary name := looksAuxiliary env name && !named.contains (privateToUserName name)
  let outlines ← commands.pop.mapIdxM fun index command => do
    let (stx, own) := (command.stx, declared[index]!)
    let isEntered name := owners.find? name |>.any (· == index || isAuxiliary name)
    let used := (reachable env isEntered (own ++ written command)).toArray
    let needs := (used.filter fun name => !isAuxiliary name || name.hasMacroScopes).filterMap owners.find?
      ++ (opened command).filterMap fun space => firstWhere? commands (·.isNamespace space)
    let modules := used.filterMap env.getModuleIdxFor? |>.map (env.header.modules[·.toNat]!.module)
    let mut privates := #[]
    for part in stx.topDown do
      if part.isOfKind ``Parser.Command.private then privates := privates.push (startOf part).byteIdx
    return {
      keyword := (keyword? (innermost stx)).getD "", line := (input.fileMap.toPosition (startOf stx)).line
      start := (startOf stx).byteIdx, stop := (stopOf stx).byteIdx, depth := command.after.scopes.length - 1
      is_local := (declaredName? stx).isNone && (stx.find? (·.isOfKind ``Parser.Term.local)).isSome
      has_sorry := command.after.messages.toArray.any (·.kind == `hasSorry), privates
      names := (own.filter (!isAuxiliary ·)).map (toString <| privateToUserName ·)
      needs := (needs.filter (· < index)).toList.eraseDups.toArray
      modules := (modules.filter (·.getRoot == `Theorems)).toList.eraseDups.toArray.map toString
      «theorem» := ← theoremOf? command owners.contains : CommandOutline }
  let namesOf (imports : Array Import) := toJson ((imports.filter (·.module != `Init)).map (toString ·.module))
  let problems := (env.header.modules.zip env.header.moduleData).filter (·.1.module.getRoot == `Theorems)
  return Json.mkObj [
    ("commands", toJson outlines), ("is_module", env.header.isModule), ("imports", namesOf env.header.imports),
    ("header_stop", toJson (startOf (commands[0]?.elim last (·.stx))).byteIdx),
    ("imported_by", Json.mkObj (problems.toList.map fun (each, data) => (toString each.module, namesOf data.imports)))]

end Tools
