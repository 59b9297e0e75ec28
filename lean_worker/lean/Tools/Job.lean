import Tools.Export
import Tools.Frequencies
import Tools.Goals
import Tools.Publish
import Tools.Workbench.Extract
import Tools.Workbench.Findings
import Tools.Workbench.Outline

/-!
The compile step: it serves one file. Nothing that it prints is trusted.

Once the file's imports are loaded it prints `started` on standard output, or else a word for why it
cannot load them. The result follows, and then `end` on both outputs.
Lean's messages go to standard error, as `lean --json` prints them.
-/

open Lean Elab System

namespace Tools

/-- One of the workbench's tools, which gives JSON in place of an export. -/
structure Tool where
  name : String
  «theorem» : Option String
  deriving FromJson

structure Job where
  file : FilePath
  module : Name
  /-- None for a solution. -/
  publication : Option Publication
  tool : Option Tool
  /-- Compile it as a solution, but give the compiled file, as `lean -o` would. -/
  metaprograms : Option Bool
  deriving FromJson

/-- Gives the environment after a header, or else a word for why it cannot. -/
abbrev Importer := HeaderSyntax → Parser.InputContext → Options → (trustLevel : UInt32) →
  ExceptT String IO (Environment × MessageLog)

/-- The worker has seen to it that every import is there, so one that cannot be read is the host's fault. -/
def importCold : Importer := fun header input options trustLevel => do
  let (env, messages) ← processHeader header options {} input trustLevel (leakEnv := true) (mainModule := `Job)
  for message in messages.toArray do
    let text ← message.data.toString
    if ["failed to", "object file", "unknown module"].any (text.startsWith ·) then
      IO.eprintln text
      throw "unreadable"
  return (env, messages)

@[extern "dup"] private opaque dup (descriptor : UInt32) : BaseIO UInt32
@[extern "dup2"] private opaque dup2 (source target : UInt32) : BaseIO UInt32
@[extern "close"] private opaque close (descriptor : UInt32) : BaseIO UInt32

def say (line : String) : IO Unit := do
  IO.println line
  (← IO.getStdout).flush

def readJson (α : Type) [FromJson α] : IO α := do
  IO.ofExcept (Json.parse (← (← IO.getStdin).getLine) >>= fromJson?)

/-- How files leave a sandbox: each as `<name> <size>\n<bytes>`. -/
def sendFolder (folder : FilePath) : IO Unit := do
  let out ← IO.getStdout
  for entry in ← folder.readDir do
    let bytes ← IO.FS.readBinFile entry.path
    out.putStr s!"{entry.fileName} {bytes.size}\n"
    out.write bytes
  out.flush

def sayEnd : IO Unit := do
  say "end"
  IO.eprint "\nend\n"

/-- Neither freeing the environment nor a task that the file has left running is worth waiting for. -/
private def endProcess : IO Unit := sayEnd *> IO.Process.forceExit 0

def answer (sendResult : IO Unit) : IO Unit := do
  say "started"
  sendResult
  endProcess

def redirecting {α} (descriptor target : UInt32) (action : IO α) : IO α := do
  let original ← dup descriptor
  discard (dup2 target descriptor)
  try action finally
    discard (← IO.getStdout).flush.toBaseIO
    discard (dup2 original descriptor)
    discard (close original)

/-- As `lean` sets them. -/
def solutionOptions : Options :=
  Elab.async.set (Lean.internal.cmdlineSnapshots.set publicationOptions true) true

/-- Lean's own frontend, from after the header. -/
def runCommands (input : Parser.InputContext) (parser : Parser.ModuleParserState) (env : Environment) :
    BaseIO (Task Language.Lean.CommandParsedSnapshot) :=
  Language.Lean.processCommands input parser (Command.mkState env {} solutionOptions)

partial def finalEnv (command : Language.Lean.CommandParsedSnapshot) : Environment :=
  match command.nextCmdSnap? with
  | some next => finalEnv next.get
  | none => command.elabSnap.resultSnap.get.cmdState.env

private def compiledFiles (env : Environment) : IO (IO Unit) := do
  countFrequencies env
  IO.FS.createDirAll "out"
  writeModule env "out/Module.olean"
  return sendFolder "out" *> IO.FS.removeDirAll "out"

private unsafe def compileAsLean (input : Parser.InputContext) (parser : Parser.ModuleParserState)
    (env : Environment) (isSolution : Bool) : IO (IO Unit) := do
  let first := (← runCommands input parser env).get
  let tree := Language.toSnapshotTree first
  let hasErrors ← tree.runAndReport solutionOptions (json := true)
  if isSolution then reportGoals input tree
  let sendResult ←
    if hasErrors then pure (pure ())
    else if isSolution then pure (exportSolution (finalEnv first))
    else compiledFiles (finalEnv first)
  return do sendResult; Runtime.hold tree

private def compilePublication (input : Parser.InputContext) (header : HeaderSyntax)
    (parser : Parser.ModuleParserState) (env : Environment) (publication : Publication) : IO (IO Unit) := do
  let some env ← publish input header parser env publication | return pure ()
  compiledFiles env

private def runTool (input : Parser.InputContext) (parser : Parser.ModuleParserState) (env : Environment)
    (tool : Tool) : IO (IO Unit) := do
  let state := Command.mkState env {} (publicationOptions.set `linter.unusedVariables false)
  let commands ← elaborateAll input parser state
  if ← report (errorsIn commands) then return pure ()
  let theorem? := tool.theorem.map (·.toName)
  let result ← match tool.name, theorem? with
    | "extract", _ => extract input parser commands theorem?
    | "outline", _ => outline commands
    | "findings", some name => findings state name
    | name, _ => throw (.userError s!"unknown tool {name}")
  return IO.print result.compress

unsafe def Job.run (job : Job) (importer : Importer) (atEnd := endProcess) : IO Unit := do
  let input := Parser.mkInputContext (← IO.FS.readFile job.file) job.file.toString
  let (header, parser, _) ← Parser.parseHeader input
  let (options, trustLevel) := if job.publication.isSome then (publicationOptions, 0) else (solutionOptions, 1024)
  match ← importer header input options trustLevel with
  | .error reason => say reason; atEnd
  | .ok (env, messages) =>
    say "started"
    let env := env.setMainModule job.module
    -- Whatever the file's own code prints must not get into the result.
    let sendResult ← redirecting 1 2 do
      if ← report messages.toArray then return pure ()
      match job.publication, job.tool with
      | some publication, _ => compilePublication input header parser env publication
      | _, some tool => runTool input parser env tool
      | _, _ => compileAsLean input parser env (isSolution := job.metaprograms != some true)
    sendResult
    atEnd
    -- What it holds is freed only once the answer is out.
    Runtime.hold (sendResult, env)

end Tools
