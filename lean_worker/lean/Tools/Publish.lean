import Lean.Elab.Frontend
import Tools.Hypotheses
import Tools.Screen

/-!
Compiles a problem or a definition as `lean` would, one command at a time, screening each before it
is elaborated. Messages are printed as `lean --json` prints them.
-/

open Lean Elab

namespace Tools

/-- What a problem's file must declare, and the line on which its `formal_statement` starts. -/
structure Statement where
  name : String
  line : Nat
  deriving FromJson

structure Publication where
  /-- False when a module that has passed is only built again. -/
  screen : Bool
  /-- None for a definition. -/
  statement : Option Statement
  deriving FromJson

def publicationOptions : Options := Options.empty.set `autoImplicit false

private def refusal (input : Parser.InputContext) (kind : Name) (at? : Option String.Pos.Raw) (text : String) :
    Message :=
  { fileName := input.fileName, pos := input.fileMap.toPosition (at?.getD 0), data := .tagged kind text }

/-- Prints the messages, and tells whether one is an error. -/
def report (messages : Array Message) : IO Bool := do
  for message in messages do
    unless message.isSilent do IO.println (← message.toJson).compress
  return messages.any (·.severity == .error)

/-- Whether a token or a comment that starts before `boundary` runs on past it. -/
private def runsPast (input : Parser.InputContext) (parsed : Array Syntax) (boundary : String.Pos.Raw) : IO Bool := do
  let mut stop : String.Pos.Raw := 0
  for stx in (mkNullNode parsed).topDown do
    if let (false, some range) := (stx matches .node .., stx.getRange?) then
      if range.start < boundary && stop < range.stop then stop := range.stop
  if boundary < stop then return true
  let (_, _, messages) ← Parser.parseHeader (Parser.mkInputContext (input.extract stop boundary) "")
  return messages.hasErrors

/-- Looks at the constants that the last command wrote out, and not at those that Lean derived from it. -/
private def writtenProgram? : Command.CommandElabM (Option Name) := do
  let written := (← getInfoState).substituteLazy.get.trees.foldl (init := []) fun names tree =>
    tree.foldInfo (init := names) fun _ info names => match info with
      | .ofTermInfo { isBinder := true, expr := .const name _, .. } => name :: names
      | _ => names
  let env ← getEnv
  Command.liftTermElabM <| written.findM? fun name => (env.find? name).elim (pure false) (isProgram ·)

/-- Elaborates a command, unless it is a metaprogram. Then it leaves an error and nothing else. -/
def elaborateScreened (command : Syntax) : Frontend.FrontendM Unit := do
  let (input, before) := (← Frontend.getInputContext, ← Frontend.getCommandState)
  let refuse (stx : Syntax) (word : String) := Frontend.setCommandState
    { before with messages := MessageLog.empty.add (refusal input `metaprogram stx.getPos? word) }
  if let some (stx, word) := forbiddenSyntax? before.env command then return ← refuse stx word
  Frontend.elabCommandAtFrontend command
  unless makesOwnPrograms command do
    if let some name ← Frontend.runCommandElabM writtenProgram? then refuse command (toString (privateToUserName name))

private def warnOfHypotheses (input : Parser.InputContext) (before : Command.State) (command : Syntax) (type : Expr) :
    Frontend.FrontendM (Array Message) := do
  if before.scopes.head!.varDecls.isEmpty && !command.isOfKind ``Parser.Command.in then return #[]
  let after ← Frontend.getCommandState
  Frontend.setCommandState before
  let warnings ← Frontend.runCommandElabM (droppedHypotheses command type)
  Frontend.setCommandState after
  return warnings.map ({ refusal input `droppedHypothesis command.getPos? · with severity := .warning })

/-- Gives the messages, up to the first refusal. -/
private def elaborate (input : Parser.InputContext) (publication : Publication) (header : Syntax) :
    Frontend.FrontendM (Array Message) := do
  let { screen, statement := statement? } := publication
  let boundary := statement?.elim 0 (input.fileMap.lineStart ·.line)
  let mut (parsed, errors) := (#[header], #[])
  let mut undeclared? := statement?.map (·.name.toName)
  repeat
    Frontend.updateCmdPos
    let before@{ env, scopes, .. } ← Frontend.getCommandState
    let { opts, currNamespace, openDecls, .. } := scopes.head!
    let (command, state, messages) := Parser.parseCommand input
      { env, options := opts, currNamespace, openDecls } (← Frontend.getParserState) {}
    Frontend.setParserState state
    parsed := parsed.push command
    errors := errors ++ messages.toArray
    if command.isOfKind ``Parser.Command.eoi then break
    if screen then elaborateScreened command else Frontend.elabCommandAtFrontend command
    let said := (← Frontend.getCommandState).messages.toArray
    errors := errors ++ said
    if said.any fun it => it.severity == .error && it.kind == `metaprogram then return errors
    if let some name := undeclared? then
      if let some declared := (← Frontend.getCommandState).env.findConstVal? name then
        let inPreamble (stx : Syntax) := stx.isOfKind ``Parser.Command.declId && stx.getPos?.any (· < boundary)
        if command.getTailPos?.any (· ≤ boundary) || (command.find? inPreamble).isSome then
          let text := s!"`{name}` must be declared by formal_statement, not by the preamble or an import"
          return errors.push (refusal input `misplaced command.getPos? text)
        errors := errors ++ (← warnOfHypotheses input before command declared.type)
        undeclared? := none
  if errors.any (·.severity == .error) || !(← runsPast input parsed boundary) then return errors
  let text := "a comment or a string that the preamble opens runs on into this field"
  return errors.push (refusal input `misplaced boundary text)

/-- Gives the environment at the end of the file, unless there was an error. -/
def publish (input : Parser.InputContext) (header : Syntax) (parserState : Parser.ModuleParserState)
    (env : Environment) (publication : Publication) : IO (Option Environment) := do
  let (messages, state) ← (elaborate input publication header).run { inputCtx := input }
    |>.run { commandState := Command.mkState env {} publicationOptions, parserState, cmdPos := parserState.pos }
  return if ← report messages then none else some state.commandState.env

end Tools
