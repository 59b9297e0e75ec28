import Lean.Elab.Frontend

/-! Elaborates a text one command at a time, and keeps the state around each for the workbench's tools. -/

open Lean Elab

namespace Tools

structure Elaborated where
  input : Parser.InputContext
  stx : Syntax
  before : Command.State
  /-- Its messages and info trees are this command's alone. -/
  after : Command.State

/-- The last of them is the end of the text. `elaborate` takes one command. -/
def elaborateAll (input : Parser.InputContext) (parser : Parser.ModuleParserState) (state : Command.State)
    (elaborate := Frontend.elabCommandAtFrontend) : IO (Array Elaborated) := do
  let mut (parser, before, all) := (parser, state, #[])
  repeat
    let { opts, currNamespace, openDecls, .. } := before.scopes.head!
    let (stx, next, typos) :=
      Parser.parseCommand input { env := before.env, options := opts, currNamespace, openDecls } parser {}
    let (_, { commandState := after, .. }) ← (elaborate stx).run { inputCtx := input }
      |>.run { commandState := before, parserState := next, cmdPos := parser.pos }
    all := all.push { input, stx, before, after := { after with messages := typos ++ after.messages } }
    if Parser.isTerminalCommand stx then break
    (parser, before) := (next, after)
  return all

def errorsIn (commands : Array Elaborated) : Array Message :=
  commands.flatMap (·.after.messages.toArray.filter (·.severity == .error))

/-- The environment after `text`, or its first error. -/
def tryText (state : Command.State) (text : String) : ExceptT String IO Environment := do
  let commands ← elaborateAll (Parser.mkInputContext text "<workbench>") {} state
  if let some error := (errorsIn commands)[0]? then throw (← error.data.toString)
  return commands.back?.elim state.env (·.after.env)

def inTermElab {α} (state : Command.State) (action : TermElabM α) : IO α :=
  (Frontend.runCommandElabM (Command.runTermElabM fun _ => action)).run { inputCtx := Parser.mkInputContext "" "" }
    |>.run' { commandState := state, parserState := {}, cmdPos := 0 }

def startOf (stx : Syntax) : String.Pos.Raw := stx.getPos?.getD 0

def stopOf (stx : Syntax) : String.Pos.Raw := stx.getTailPos?.getD 0

structure Edit where
  range : Syntax.Range
  text : String := ""

/-- The text from `start` to `stop`, with those of the edits that lie within it and overlap no earlier one. -/
def edited (input : Parser.InputContext) (start stop : String.Pos.Raw) (edits : Array Edit) : String := Id.run do
  let mut (text, position) := ("", start)
  for edit in edits.qsort (·.range.start < ·.range.start) do
    if position ≤ edit.range.start && edit.range.stop ≤ stop then
      (text, position) := (text ++ input.extract position edit.range.start ++ edit.text, edit.range.stop)
  return text ++ input.extract position stop

/-- `open Nat in theorem …` gives the theorem. -/
partial def innermost (command : Syntax) : Syntax :=
  if command.isOfKind ``Parser.Command.in then innermost command[2] else command

private partial def words : Syntax → Array String
  | .atom _ word => #[word.trimAscii.copy]
  | .ident .. => #["name"]
  | stx => stx.getArgs.flatMap words

/-- Of a declaration without its modifiers. -/
def isWordTheorem (declaration : Syntax) : Bool := declaration[0].isToken "theorem" || declaration[0].isToken "lemma"

/-- Whether the command is a theorem whose whole proof is `sorry`. -/
def isStatement (command : Syntax) : Bool :=
  let declaration := (innermost command)[1]
  let proofs := [#["sorry"], #["by", "sorry"], #["by", "admit"], #["by", "exact", "sorry"]]
  isWordTheorem declaration && proofs.any (#[":="] ++ · == words declaration[3])

/-- As the command writes it. -/
def declaredName? (command : Syntax) : Option Name :=
  (command.find? (·.isOfKind ``Parser.Command.declId)).map (·[0].getId)

def fullName (state : Command.State) (written : Name) : Name :=
  if rootNamespace.isPrefixOf written then written.replacePrefix rootNamespace .anonymous
  else state.scopes.head!.currNamespace ++ written

def findDeclared? (env : Environment) (name : Name) : Option ConstantInfo :=
  env.find? (mkPrivateName env name) <|> env.find? name

/-- Puts their values in place of the chosen constants. -/
def unfolding (isChosen : Name → Bool) (e : Expr) : CoreM Expr :=
  Core.transform e (pre := fun e => do
    let .const name levels := e.getAppFn | return .continue
    let (true, some info) := (isChosen name, (← getEnv).find? name) | return .continue
    let some value := info.value? (allowOpaque := true) | return .continue
    return .visit ((value.instantiateLevelParams info.levelParams levels).beta e.getAppArgs))

def universesText {α} [ToString α] (levels : List α) : String :=
  if levels.isEmpty then "" else ".{" ++ ", ".intercalate (levels.map toString) ++ "}"

end Tools
