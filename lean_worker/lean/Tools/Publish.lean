import Lean.Elab.Frontend
import Tools.Screen

/-!
Compiles a problem or a definition as `lean` would, one command at a time, screening each before it
is elaborated. Messages are printed as `lean --json` prints them.
-/

open Lean Elab

namespace Tools

/-- What a problem's file must declare, and the line on which its `formal_statement` starts. -/
structure Statement where
  name : Name
  line : Nat

private def refusal (input : Parser.InputContext) (kind : Name) (at? : Option String.Pos.Raw) (text : String) :
    Message :=
  { fileName := input.fileName, pos := input.fileMap.toPosition (at?.getD 0), data := .tagged kind text }

/-- Prints the messages, and ends the process if one is an error. -/
private def report (messages : Array Message) : IO Unit := do
  for message in messages do
    unless message.isSilent do IO.println (← message.toJson).compress
  if messages.any (·.severity == .error) then
    (← IO.getStdout).flush
    IO.Process.exit 1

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

private def elaborate (input : Parser.InputContext) (statement? : Option Statement) (screen : Bool) (header : Syntax) :
    Frontend.FrontendM Unit := do
  let boundary := statement?.elim 0 (input.fileMap.lineStart ·.line)
  let mut (parsed, errors) := (#[header], #[])
  let mut undeclared? := statement?.map (·.name)
  repeat
    Frontend.updateCmdPos
    let { env, scopes, .. } ← Frontend.getCommandState
    let { opts, currNamespace, openDecls, .. } := scopes.head!
    let (command, state, messages) := Parser.parseCommand input
      { env, options := opts, currNamespace, openDecls } (← Frontend.getParserState) {}
    Frontend.setParserState state
    parsed := parsed.push command
    errors := errors ++ messages.toArray
    if command.isOfKind ``Parser.Command.eoi then break
    if let (true, some (stx, word)) := (screen, forbiddenSyntax? env command) then
      report (errors.push (refusal input `metaprogram stx.getPos? word))
    if Parser.isTerminalCommand command then break
    Frontend.elabCommandAtFrontend command
    errors := errors ++ (← Frontend.getCommandState).messages.toArray
    if screen && !isNotation3 command then
      if let some name ← Frontend.runCommandElabM writtenProgram? then
        report (errors.push (refusal input `metaprogram command.getPos? (toString (privateToUserName name))))
    if let some name := undeclared? then
      if (← Frontend.getCommandState).env.contains name then
        let inPreamble (stx : Syntax) := stx.isOfKind ``Parser.Command.declId && stx.getPos?.any (· < boundary)
        if command.getTailPos?.any (· ≤ boundary) || (command.find? inPreamble).isSome then
          let text := s!"`{name}` must be declared by formal_statement, not by the preamble or an import"
          report (errors.push (refusal input `misplaced command.getPos? text))
        undeclared? := none
  report errors
  if ← runsPast input parsed boundary then
    report #[refusal input `misplaced boundary "a comment or a string that the preamble opens runs on into this field"]

def publish (file output : System.FilePath) (module : Name) (screen : Bool) (statement? : Option Statement) :
    IO Unit := do
  let input := Parser.mkInputContext (← IO.FS.readFile file) file.toString
  let options := Options.empty.set `autoImplicit false
  let (header, parserState, messages) ← Parser.parseHeader input
  let (env, messages) ← processHeader header options messages input (leakEnv := true) (mainModule := `Publication)
  report messages.toArray
  let commandState := Command.mkState (env.setMainModule module) {} options
  let (_, state) ← (elaborate input statement? screen header).run { inputCtx := input }
    |>.run { commandState, parserState, cmdPos := parserState.pos }
  writeModule state.commandState.env output

end Tools
