import Tools.Job
import Tools.Project.Twins

/-!
Compiles one file of a Lake project as `lake build` does, and gives its compiled files with `outline.json`.
In the outline, each `sorry` inside a proof has become a lemma.
-/

open Lean Elab System

namespace Tools

structure Build where
  file : FilePath
  module : String
  /-- As `lean -D` takes them. -/
  options : Array (String × String)
  /-- The modules of the project that it imports, directly or not. -/
  project : Array String
  /-- Ranges of bytes that a stranger may have written. A command that touches one must pass the screen. -/
  screened : Array (Nat × Nat)
  deriving FromJson

private def Build.isScreened (build : Build) (stx : Syntax) : Bool :=
  build.screened.any fun (start, stop) => start < (stopOf stx).byteIdx && (startOf stx).byteIdx < stop

/-- A docstring that was only text where it was judged is a program in a project that has turned `doc.verso` on. -/
private def Build.elaborate (build : Build) (stx : Syntax) : Frontend.FrontendM Unit :=
  if !build.isScreened stx then Frontend.elabCommandAtFrontend stx else
  match stx.find? fun part => part[1].isOfKind `Lean.Parser.Command.versoCommentBody && build.isScreened part with
  | none => elaborateScreened stx
  | some docstring => do
    let input ← Frontend.getInputContext
    let refusal : Message := { fileName := input.fileName, pos := input.fileMap.toPosition (startOf docstring)
                               data := "It is public and has a docstring, in which Verso could run code on your computer." }
    Frontend.setCommandState { ← Frontend.getCommandState with messages := MessageLog.empty.add refusal }

/-- The outline of a command that has holes: first their lemmas, and then itself. All have the place of the original. -/
private def addLifted (self : Outliner) (original : Elaborated) (lifted : Array Elaborated) : IO Outliner := do
  let line := (original.input.fileMap.toPosition (startOf original.stx)).line
  let start := self.outlines.size
  let self ← (lifted.pop.zip (declaredBy lifted)).foldlM (init := self) fun self (command, own) =>
    self.addWithTwins command own
  return { self with outlines := self.outlines.mapIdx fun number each => if number < start then each else
    { each with
      line, start := (startOf original.stx).byteIdx, stop := (stopOf original.stx).byteIdx
      «theorem» := each.theorem.map ({ · with proof_start := (startOf (innermost original.stx)[1][3]).byteIdx }) } }

/-- What the files that import it can tell of it: all but its comments and its theorems' proofs. -/
private def interfaceOf (header : Syntax) (commands : Array Elaborated) : UInt64 :=
  hash <| #[digestOf header] ++ commands.filterMap fun { stx, .. } =>
    let declaration := (innermost stx)[1]
    let isHidden := isWordTheorem declaration && !isByRfl declaration[3]
    Option.guard (· != 0) (digestOf stx (if isHidden then bodyKinds else []))

private def outlineOf (build : Build) (header : Syntax) (commands : Array Elaborated) (final : Environment) : IO Json := do
  let project := NameSet.ofArray (build.project.map (·.toName))
  let mut (self, holes, taken) := (({ isOurs := project.contains } : Outliner), #[], ({} : NameSet))
  for command in commands.pop, declared in declaredBy commands do
    let stem := (declared.filter (!looksAuxiliary final ·))[0]?.map (·.componentsRev.head!)
    let hasHoles := stem.isSome && !isStatement command.stx && command.hasSorry declared
    unless hasHoles do
      self ← self.addWithTwins command declared
      continue
    let ((sites, lifted), nowTaken) ← (liftHoles command stem.get! final).run taken
    (self, holes, taken) := (← addLifted self command lifted, holes ++ sites, nowTaken)
  let options := commands[0]?.elim {} (·.before.scopes.head!.opts)
  let known := (build.options.map (·.1.toName.replacePrefix `weak .anonymous)).filter options.contains
  return Json.mkObj [
    ("commands", toJson self.outlines), ("holes", toJson holes), ("interface", toString (interfaceOf header commands)),
    ("is_module", final.header.isModule), ("known_options", toJson (known.map toString))]

private def compileFile (build : Build) (input : Parser.InputContext) (header : HeaderSyntax)
    (parser : Parser.ModuleParserState) (env : Environment) (options : Options) : IO Bool := do
  let options ← match ← (Language.Lean.reparseOptions options).toBaseIO with
    | .ok options => pure options
    | .error error => return !(← report #[{ fileName := input.fileName, pos := ⟨1, 0⟩, data := toString error }])
  let commands ← elaborateAll input parser (Command.mkState (env.setMainModule build.module.toName) {} options)
    build.elaborate
  let (false, some last) := (← report (errorsIn commands), commands.back?) | return false
  IO.FS.createDirAll "out"
  writeModule last.after.env "out/Module.olean"
  IO.FS.writeFile "out/outline.json" (← outlineOf build header commands last.after.env).compress
  return true

def Build.run (build : Build) : IO Unit := do
  let input := Parser.mkInputContext (← IO.FS.readFile build.file) build.file.toString
  let (header, parser, _) ← Parser.parseHeader input
  let options := build.options.foldl (fun (all : Options) (name, value) => all.set name.toName value) {}
  match ← importCold header input {} 1024 with
  | .error reason => say reason; IO.Process.forceExit 0
  | .ok (env, messages) => answer do
    -- Whatever the file's own code prints must not get into the result.
    if ← redirecting 1 2 (do return !(← report messages.toArray) && (← compileFile build input header parser env options)) then
      sendFolder "out"

end Tools
