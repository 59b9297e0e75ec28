import Tools.Workbench.Commands

/-! What a command needs in a file of its own: the constants in its terms, and those that its text names. -/

open Lean Elab

namespace Tools

/-- What `macro_rules` and its kin declare. Its name holds that of its module. -/
def isSyntaxRule : Name → Bool
  | .str _ last => last.startsWith "_aux_" && last.contains "___"
  | _ => false

/-- Lean makes these where they are first needed, so another file would make its own. -/
def looksAuxiliary (env : Environment) (name : Name) : Bool :=
  let plain := privateToUserName name
  !isSyntaxRule plain && !plain.hasMacroScopes && (plain.isInternalDetail || plain.getPrefix.isInternalDetail || isReservedName env plain
    || isReservedName env name)

/-- Whether it has a `sorry` of its own. A project can turn Lean's warning off, so what it `declared` is searched too. -/
def Elaborated.hasSorry (command : Elaborated) (declared : Array Name) : Bool :=
  let env := command.after.env
  command.after.messages.toArray.any (·.kind == `hasSorry) || declared.any fun name =>
    !(isReservedName env name || isReservedName env (privateToUserName name))
      && (env.find? name).any fun info => info.type.hasSorry || (info.value? (allowOpaque := true)).any (·.hasSorry)

/-- What the constants mention, and so on through those that are `isEntered`. -/
def reachable (env : Environment) (isEntered : Name → Bool) (start : Array Name) : Array Name := Id.run do
  let mut (pending, seen) := (start, ({} : NameHashSet))
  while let some name := pending.back? do
    pending := pending.pop
    if seen.contains name then continue
    seen := seen.insert name
    if let (true, some info) := (isEntered name, env.find? name) then
      pending := pending ++ info.type.getUsedConstants ++ match info with
        | .inductInfo type => (type.all ++ type.ctors).toArray
        -- A `module` hides its proofs, and with them what `foo._simp_1` is made from.
        | .axiomInfo _ => #[name.getPrefix]
        | _ => (info.value? (allowOpaque := true)).elim #[] (·.getUsedConstants)
  return seen.toArray

/-- Lean calls a second `termX` `termX_1`. In a file without the first it would call it `termX`, and the two would clash. -/
def earlierNames : Name → Array Name
  | .str space last => Id.run do
    let digits := last.takeEndWhile Char.isDigit
    let (some number, some stem) := (digits.toNat?, last.dropSuffix? s!"_{digits}") | return #[]
    return (Array.range (min number 1000)).map fun each => space.str (if each == 0 then stem.copy else s!"{stem}_{each}")
  | _ => #[]

/-- An attribute may ask about the namespaces around its declaration: `to_additive` translates those that are types. -/
private def namespacesForAttributes (command : Elaborated) : Array Name := Id.run do
  let modifiers := (innermost command.stx)[0]
  unless modifiers.isOfKind ``Parser.Command.declModifiers && !modifiers[1].isNone do return #[]
  let name := fullName command.before ((declaredName? command.stx).getD `unnamed)
  return (name.getPrefix.components.scanl (· ++ ·) .anonymous).tail.toArray

def hasQuotation (command : Syntax) : Bool := (command.find? (·.isQuot)).isSome

/-- Its notation and the constants that it names, which need not be left in its terms. Only up to `stop?`, if given. -/
def written (command : Elaborated) (stop? : Option String.Pos.Raw := none) : Array Name := Id.run do
  let isWanted (stx : Syntax) := stop?.all fun stop => stx.getTailPos?.any (· ≤ stop)
  let trees := command.after.infoState.substituteLazy.get.trees
  let infos := trees.foldl (init := #[]) fun all tree => tree.foldInfo (init := all) fun _ info all => all.push info
  let mut (names, recorded) := (namespacesForAttributes command, ({} : Std.HashSet String.Pos.Raw))
  for info in infos.filter (isWanted ·.stx) do
    match info with
    | .ofTermInfo { expr, elaborator, stx, .. } =>
      names := names.push elaborator ++ expr.getAppFn.constName?.toArray
      if stx.isIdent then recorded := recorded.insert (startOf stx)
    | .ofTacticInfo { elaborator, .. } | .ofCommandInfo { elaborator, .. } => names := names.push elaborator
    | .ofOptionInfo { declName, .. } => names := names.push declName
    | .ofCustomInfo { value, .. } => names := names ++ (value.get? Term.CoeExpansionTrace).elim [] (·.expandedCoeDecls)
    | _ => pure ()
  let { opts, currNamespace, openDecls, .. } := command.before.scopes.head!
  for stx in command.stx.topDown do
    unless stop?.all fun stop => stx.getPos?.any (· < stop) do continue
    names := names.push stx.getKind
    -- Lean leaves no record of a name in a notation's right side, in a quotation, or in a tactic that it gave up.
    if stx.isIdent && !recorded.contains (startOf stx) then
      let meanings := ResolveName.resolveGlobalName command.before.env opts currNamespace openDecls stx.getId
      names := names ++ meanings.map (·.1)
  return names

open Parser.Command in
/-- The namespaces that it opens, for the rest of the file or within itself. -/
def opened (command : Elaborated) : Array Name := Id.run do
  let mut { currNamespace, openDecls, .. } := command.before.scopes.head!
  let mut found := #[]
  for opening in command.stx.topDown do
    if [``openSimple, ``openScoped, ``openOnly, ``openHiding, ``openRenaming].contains opening.getKind then
      for stx in opening.topDown do
        if stx.isIdent then
          let spaces := ResolveName.resolveNamespace command.before.env currNamespace openDecls stx.getId
          (found, openDecls) := (found ++ spaces, spaces.map (.simple · []) ++ openDecls)
  return found.toList.eraseDups.toArray

end Tools
