import Lean.ResolveName
import Lean.Util.PtrSet
import Check.Format

/-!
Writes a module's own constants in the export format. It reads a file or memory that the author's code
may have written, so it runs in a sandbox and nothing trusts what it prints.
-/

open Lean

namespace Tools

private unsafe structure Tables where
  names : Std.HashMap Name Nat := {(.anonymous, 0)}
  levels : Std.HashMap Level Nat := {(.zero, 0)}
  terms : PtrMap Expr Nat := mkPtrMap
  termCount : Nat := 0

private unsafe abbrev WriteM := ReaderT IO.FS.Stream (StateRefT Tables IO)

private unsafe def row (tag : String) (fields : List String) : WriteM Unit := do
  (← read).putStr (" ".intercalate (tag :: fields) |>.push '\n')

private def text (value : String) : String := s!"{value.utf8ByteSize} {value}"

private unsafe def many {α} (items : List α) (write : α → WriteM String) : WriteM String :=
  return " ".intercalate (toString items.length :: (← items.mapM write))

private unsafe def name (x : Name) : WriteM String := do
  if let some index := (← get).names[x]? then return toString index
  match x with
  | .str parent part => row "." [← name parent, text part]
  | .num parent part => row "#" [← name parent, text (toString part)]
  | .anonymous => pure ()
  modifyGet fun s => (toString s.names.size, { s with names := s.names.insert x s.names.size })

private unsafe def level (x : Level) : WriteM String := do
  if let some index := (← get).levels[x]? then return toString index
  match x with
  | .succ a => row "+" [← level a]
  | .max a b => row "m" [← level a, ← level b]
  | .imax a b => row "i" [← level a, ← level b]
  | .param a => row "u" [← name a]
  | _ => throw (.userError "a declaration holds a universe metavariable")
  modifyGet fun s => (toString s.levels.size, { s with levels := s.levels.insert x s.levels.size })

private unsafe def term (x : Expr) : WriteM String := do
  if let some index := (← get).terms.find? x then return toString index
  match x with
  | .mdata _ inner => return ← term inner
  | .bvar index => row "v" [toString index]
  | .sort a => row "s" [← level a]
  | .const a levels => row "c" [← name a, ← many levels level]
  | .app a b => row "a" [← term a, ← term b]
  | .lam n a b info => row "l" [← name n, toString info.toUInt64, ← term a, ← term b]
  | .forallE n a b info => row "p" [← name n, toString info.toUInt64, ← term a, ← term b]
  | .letE n a b c nondep => row "e" [← name n, toString nondep.toNat, ← term a, ← term b, ← term c]
  | .lit (.natVal value) => row "n" [text (toString value)]
  | .lit (.strVal value) => row "t" [text value]
  | .proj struct field a => row "j" [← name struct, toString field, ← term a]
  | _ => throw (.userError "a declaration holds a free variable or a metavariable")
  modifyGet fun s =>
    (toString s.termCount, { s with terms := s.terms.insert x s.termCount, termCount := s.termCount + 1 })

private unsafe def signature (info : ConstantInfo) : WriteM String :=
  return s!"{← name info.name} {← term info.type}"

private unsafe def declaration (constants : Std.HashMap Name ConstantInfo) (info : ConstantInfo) : WriteM Unit := do
  let simple tag rest := do row tag ([← many info.levelParams name, ← signature info] ++ rest)
  if info.isUnsafe || info.isPartial then
    return ← simple "U" [← term ((info.value? (allowOpaque := true)).getD info.type)]
  match info with
  | .axiomInfo _ => simple "A" []
  | .thmInfo { value, .. } => simple "T" [← term value]
  | .opaqueInfo { value, .. } => simple "O" [← term value]
  | .defnInfo { value, hints, .. } =>
    let hints := match hints with | .opaque => 0 | .abbrev => 1 | .regular height => height.toNat + 2
    simple "D" [← term value, toString hints]
  | .inductInfo type =>
    unless type.all.head? == some type.name do return ()
    let types ← many type.all fun member => do
      let some (.inductInfo member) := constants[member]? | throw (.userError s!"`{member}` is missing")
      return s!"{← signature (.inductInfo member)} {← many (member.ctors.filterMap constants.get?) signature}"
    row "I" [← many type.levelParams name, toString type.numParams, toString type.numNested, types]
  | _ => pure ()

private unsafe def write (own : Array ConstantInfo) : IO Unit := do
  let constants := Std.HashMap.ofList (own.toList.map fun info => (info.name, info))
  let out ← IO.getStdout
  out.putStr Check.formatHeader
  -- Sorted, so that compiling the same file again gives the same bytes.
  ((own.qsort (·.name.lt ·.name)).forM (declaration constants)).run out |>.run' {}
  out.putStr "$\n"
  out.flush

/-- `parts` are the `.olean` and, for a `module` file, its `.server` and `.private` parts. -/
unsafe def exportModule (parts : Array System.FilePath) : IO Unit := do
  let some (module, _) := (← readModuleDataParts parts).back? | throw (.userError "nothing to export")
  write module.constants

/-- A `solution` that is private, or an alias from `export`, is written as a definition that names it. -/
private def solutionAlias? (env : Environment) (own : Array ConstantInfo) : Option ConstantInfo := do
  guard !(own.any (·.name == `solution))
  let aliases := (aliasExtension.getEntries env).filter (·.1 == `solution) |>.map (·.2)
  let source ← own.find? fun info => aliases.contains info.name || privateToUserName? info.name == some `solution
  return .defnInfo { source.toConstantVal with
    name := `solution, value := .const source.name (source.levelParams.map .param), hints := .opaque, safety := .safe }

def ownConstants (env : Environment) : Array ConstantInfo :=
  env.toKernelEnv.constants.foldStage2 (fun own _ info => own.push info) #[]

def exportText (own : Array ConstantInfo) : IO String :=
  return (← IO.FS.withIsolatedStreams (unsafe write (ShareCommon.shareCommon' own)) (isolateStderr := false)).1

/-- From the memory of the process that has compiled it. Equal terms are shared, as they are in an `.olean`. -/
unsafe def exportSolution (env : Environment) : IO Unit :=
  let own := ownConstants env
  write (ShareCommon.shareCommon' (own ++ (solutionAlias? env own).toArray))

end Tools
