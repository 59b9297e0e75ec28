import Tools.Screen
import Tools.Workbench.Text
import Tools.Workbench.Witness

/-!
Says what each command of a file declares, and which earlier commands and which imported constants it needs.
`theorems/workbench/cutting.py` cuts the file by that.
-/

open Lean Elab

namespace Tools

structure Needs where
  commands : Array Nat := #[]
  /-- Module and name of each constant that is neither the file's nor the library's. -/
  constants : Array (String × String) := #[]
  deriving ToJson

structure TheoremOutline where
  name : String
  /-- Whether its whole proof is `sorry`. -/
  is_open : Bool
  statement : String
  /-- Those of the statement alone. -/
  needs : Needs
  universes : String
  /-- The lines that end the sections and namespaces around it. -/
  ends : Array String
  /-- The commands that stand before it with `in`. -/
  prefixes : Array String
  name_stop : Nat
  proof_start : Nat
  proof_digest : String
  /-- Those inside its proof, if it is open. -/
  comments : Array String
  deriving ToJson

/-- Positions count bytes. -/
structure CommandOutline where
  keyword : String
  line : Nat
  start : Nat
  stop : Nat
  /-- How many sections and namespaces are open after it. -/
  depth : Nat
  text : String
  docstring : String := ""
  /-- Whether its effect ends with its section. -/
  is_local : Bool := false
  is_private : Bool := false
  /-- Whether it only checks or documents something. -/
  is_inert : Bool := false
  /-- Whether a later command can depend on it and show no trace of that, as with an instance of `Coe`. -/
  is_ambient : Bool := false
  /-- Whether an attribute of the next command makes it: see `Tools/Project/Twins.lean`. -/
  is_twin : Bool := false
  has_sorry : Bool := false
  /-- Whether it runs code in each file that imports it. -/
  has_initializer : Bool := false
  /-- What it declares, with the name that its text gives first. -/
  names : Array String := #[]
  /-- Those of them that it declares with the word `theorem`. -/
  theorems : Array String := #[]
  /-- Those definitions of a `module` that other modules cannot unfold. -/
  sealed : Array String := #[]
  needs : Needs
  /-- The namespaces that it opens. -/
  opens : Array String := #[]
  /-- The namespace that is current after it. -/
  «namespace» : String := ""
  witness : String := ""
  /-- What the witness names, and so what its meaning rests on. None for a program, which has none. -/
  mentions : Option Needs := none
  /-- A digest of what matters to its users and is not in its witness, such as its attributes. -/
  form : String := ""
  «theorem» : Option TheoremOutline := none
  deriving ToJson

/-- The first command after which `holds` does, if it did not before them all. -/
private def firstWhere? (commands : Array Elaborated) (holds : Environment → Bool) : Option Nat := do
  guard (commands[0]?.any (!holds ·.before.env) && commands.back?.any (holds ·.after.env))
  let mut (low, high) := (0, commands.size - 1)
  while low < high do
    let middle := (low + high) / 2
    if commands[middle]?.any (holds ·.after.env) then high := middle else low := middle + 1
  return low

/-- The constants that each of these consecutive commands adds. -/
def declaredBy (commands : Array Elaborated) : Array (Array Name) :=
  let all := commands.back?.elim #[] (ownConstants ·.after.env) |>.map (·.name) |>.qsort Name.lt
  all.foldl (init := Array.replicate commands.size #[]) fun declared name =>
    (firstWhere? commands (·.toKernelEnv.constants.contains name)).elim declared (declared.modify · (·.push name))

/-- What is known of the commands so far. -/
structure Outliner where
  /-- Whether a module is the platform's or the project's, and so not the library's. -/
  isOurs : Name → Bool
  outlines : Array CommandOutline := #[]
  owners : NameMap Nat := {}
  /-- Constants that their author has named, however much they look like Lean's own helpers. -/
  named : NameSet := {}

private def Outliner.moduleOf? (self : Outliner) (env : Environment) (name : Name) : Option Name :=
  (env.getModuleIdxFor? name).map (env.header.modules[·.toNat]!.module) |>.filter self.isOurs

def Outliner.isAuxiliary (self : Outliner) (env : Environment) (name : Name) : Bool :=
  looksAuxiliary env name && !self.named.contains (privateToUserName name)
    && (env.isImportedConst name → (self.moduleOf? env name).isSome && (declRangeExt.find? (level := .server) env name).isNone)

private def Outliner.needs (self : Outliner) (env : Environment) (own start : Array Name) : Needs :=
  let used := reachable env (fun name => own.contains name || self.isAuxiliary env name) start
  let used := used.filter fun name => !self.isAuxiliary env name
  let commands := (used.filterMap self.owners.find?).toList.eraseDups.toArray.qsort (· < ·)
  let constants := (used.qsort Name.lt).filterMap fun name =>
    (self.moduleOf? env name).map (toString ·, toString (privateToUserName name))
  { commands, constants }

private def theoremOf? (command : Elaborated) : Option TheoremVal := do
  guard (isWordTheorem (innermost command.stx)[1])
  let .thmInfo info ← findDeclared? command.after.env (fullName command.before (← declaredName? command.stx)) | none
  return info

/-- Whether one of the command's attributes has declared it, as `@[simps]` does. Lean then gives it that place. -/
def isByAttribute (command : Elaborated) (name : Name) : Bool :=
  let modifiers := (innermost command.stx)[0]
  modifiers.isOfKind ``Parser.Command.declModifiers && (declRangeExt.find? (level := .server) command.after.env name).any fun place =>
    modifiers.getRange?.any (·.contains (command.input.fileMap.ofPosition place.selectionRange.pos))

private def isParser (env : Environment) (name : Name) : Bool :=
  (env.find? name).any fun info => [``ParserDescr, ``TrailingParserDescr].any info.type.isConstOf

/-- The constants whose meaning a statement can rest on. None if the command is a program that handles syntax. -/
private def meaningful? (command : Elaborated) (own : Array Name) (theorems : Array Name) : Option (Array ConstantInfo) := do
  let env := command.after.env
  guard !(hasQuotation command.stx || own.any fun name => isSyntaxRule (privateToUserName name) || isParser env name)
  let constants := (own.filterMap env.find?).filter fun info =>
    !(info.isUnsafe || info.isPartial || info.name.hasMacroScopes || isAuxRecursor env info.name || isNoConfusion env info.name)
  -- Its value hides behind a name that only this file can write, and its theorem says what that is.
  if keyword? (innermost command.stx) == "irreducible_def" then return constants.filter (· matches .thmInfo _)
  -- What Lean proves of a new type follows from the type.
  return if constants.all (· matches .thmInfo _) then constants
    else constants.filter fun info => !info matches .thmInfo _ || theorems.contains (privateToUserName info.name)

private def isSealed (env : Environment) (name : Name) : Bool :=
  env.find? name matches some (.defnInfo _) && (env.setExporting true).find? name matches some (.axiomInfo _)
    && getReducibilityStatusCore env name == .semireducible

private def isInert (command : Syntax) (keyword : String) : Bool :=
  ["#", "assert_", "/-!"].any (keyword.startsWith ·)
    || ["example", "add_decl_doc", "recommended_spelling", "deprecated_module", "proof_wanted", "recall"].contains keyword
    || (keyword == "set_option" && [`linter, `doc, `trace, `profiler].contains command[1].getId.getRoot)

private partial def prefixesOf (input : Parser.InputContext) (command : Syntax) : Array String :=
  if !command.isOfKind ``Parser.Command.in then #[] else
    #[input.extract (startOf command[0]) (stopOf command[0])] ++ prefixesOf input command[2]

private def theoremOutline (self : Outliner) (command : Elaborated) (info : TheoremVal) : TheoremOutline :=
  let (title, proof) := ((innermost command.stx)[1][1][0], (innermost command.stx)[1][3])
  { name := toString (privateToUserName info.name), is_open := isStatement command.stx, statement := statementOf command
    needs := self.needs command.after.env #[] (info.type.getUsedConstants ++ written command (startOf proof))
    universes := universesText info.levelParams, prefixes := prefixesOf command.input command.stx
    ends := command.after.scopes.dropLast.toArray.map fun { header, .. } =>
      if header.isEmpty then "end" else s!"end {Name.mkSimple header}"
    name_stop := (stopOf title).byteIdx
    proof_start := (startOf proof).byteIdx, proof_digest := toString (digestOf proof)
    comments := if isStatement command.stx then commentsIn proof else #[] }

/-- Adds the outline of a command that has declared `declared`, and then one for each of its `local` attributes. -/
def Outliner.add (self : Outliner) (command : Elaborated) (declared : Array Name) : IO Outliner := do
  let (stx, env, inner) := (command.stx, command.after.env, innermost command.stx)
  let mut (titled, theorems) := (#[], #[])
  for part in stx.topDown (firstChoiceOnly := true) do
    if part.isOfKind ``Parser.Command.declId then titled := titled.push (fullName command.before part[0].getId)
    if isWordTheorem part then theorems := theorems.push (fullName command.before part[1][0].getId)
  let self := { self with named := titled.foldl (·.insert ·) self.named }
  let own := declared.filter fun name => !self.isAuxiliary env name
  let rank (name : Name) :=
    (titled.idxOf (privateToUserName name) + (isByAttribute command name).toNat) * 1000 + name.getNumParts
  let own := (own.toList.mergeSort (rank · ≤ rank ·)).toArray
  let names := own.map privateToUserName
  let theorem? := theoremOf? command
  let constants? := theorem?.elim (meaningful? command own theorems) fun info =>
    some (#[.thmInfo info] ++ (own.filter (isByAttribute command)).filterMap env.find?)
  let constants := constants?.getD #[]
  let (witness, mentioned) ← witnessOf env (self.isAuxiliary env) constants
  let needs := self.needs env declared (declared ++ written command ++ (own.filter (isParser env)).flatMap earlierNames)
  let isSpelledOut := constants.all (· matches .defnInfo _ | .thmInfo _) && !constants.isEmpty
  let ignored := if isSpelledOut then ``Parser.Command.declSig :: ``Parser.Command.optDeclSig :: bodyKinds else []
  let notLibrary := if constants.isEmpty then needs.constants.map (·.2.toName) else
    mentioned.filter fun name => !env.isImportedConst name || (self.moduleOf? env name).isSome
  let isDeclaration := inner[0].isOfKind ``Parser.Command.declModifiers
  let isByRfl := theorem?.isSome && isByRfl inner[1][3]
  let keyword := (keyword? inner).getD ""
  let outline : CommandOutline := {
    keyword, line := (command.input.fileMap.toPosition (startOf stx)).line
    start := (startOf stx).byteIdx, stop := (stopOf stx).byteIdx, depth := command.after.scopes.length - 1
    text := textOf command names[0]?, docstring := (← own[0]?.elim (pure none) (findSimpleDocString? env ·)).getD ""
    is_local := !isDeclaration && keyword != "mutual"
      && (stx.find? fun part => part.isOfKind ``Parser.Term.local || part.isOfKind ``Parser.Command.eraseAttr).isSome
    is_private := own[0]?.any isPrivateName
    is_ambient := own.all (isSyntaxRule <| privateToUserName ·) || own.any (Meta.isInstanceCore env)
      || (isDeclaration && !inner[0][1].isNone && (theorem?.isNone || isByRfl))
    has_sorry := command.hasSorry declared
    names := names.map toString, theorems := (theorems.filter names.contains).map toString, needs, witness
    has_initializer := declared.any fun name => (regularInitAttr.getParam? env name).isSome
    mentions := constants?.map fun _ => self.needs env #[] (mentioned.filterMap (findDeclared? env ·) |>.map (·.name))
    sealed := (own.filter (isSealed env)).map toString
    opens := (opened command).map toString, «namespace» := toString command.after.scopes.head!.currNamespace
    is_inert := own.isEmpty && isInert inner keyword
    form := toString (hash (digestOf inner (``Parser.Command.private :: ``Parser.Command.public :: ignored), isByRfl, notLibrary))
    «theorem» := theorem?.map (theoremOutline self command) }
  let number := self.outlines.size
  let remains := (names[0]?.filter fun _ => isDeclaration).elim #[] (localAttributes command) |>.map fun text =>
    { keyword := "attribute", line := outline.line, start := outline.stop, stop := outline.stop, depth := outline.depth
      text, is_local := true, is_ambient := true, needs := { commands := #[number] } : CommandOutline }
  return { self with
    outlines := self.outlines.push outline ++ remains, owners := declared.foldl (·.insert · number) self.owners }

def outline (commands : Array Elaborated) : IO Json := do
  let some { after := { env, .. }, stx := last, .. } := commands.back? | return .null
  let start : Outliner := { isOurs := ([`Theorems, `Definitions].contains ·.getRoot) }
  let done ← (commands.pop.zip (declaredBy commands)).foldlM (init := start) fun self (command, own) => self.add command own
  let namesOf (imports : Array Import) := toJson ((imports.filter (·.module != `Init)).map (toString ·.module))
  let problems := (env.header.modules.zip env.header.moduleData).filter (·.1.module.getRoot == `Theorems)
  return Json.mkObj [
    ("commands", toJson done.outlines), ("is_module", env.header.isModule), ("imports", namesOf env.header.imports),
    ("header_stop", toJson (startOf (commands[0]?.elim last (·.stx))).byteIdx),
    ("imported_by", Json.mkObj (problems.toList.map fun (each, data) => (toString each.module, namesOf data.imports)))]

end Tools
