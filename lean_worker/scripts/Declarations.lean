import Lean

/-!
Prints a line of JSON for each declaration that a person would look up. The arguments are a file of
the modules to load, a file of the roots (such as `Lean`) whose modules are left out, about how many
declarations to print, and the number of the first module to read. If it stops early, its last line is
`next` and the number to go on from.
-/

open Lean Meta

def maxType := 2000

def generated : List Name :=
  [`sizeOf_spec, `noConfusion, `noConfusionType, `ctorIdx, `ctorElim, `ctorElimType, `congr_simp, `injEq, `below, `brecOn]

/-- Lean's own helpers, and what is deprecated, are no use to a solver. -/
def isWanted (env : Environment) (name : Name) (info : ConstantInfo) : Bool :=
  !name.isInternalDetail && !isPrivateName name && !isAuxRecursor env name && !isNoConfusion env name
    && !isMatcherCore env name && !(info matches .recInfo _) && !info.isUnsafe && !Linter.isDeprecated env name
    && name.getRoot != `Lean && !name.components.any generated.contains
    && !info.type.isConstOf ``ParserDescr && !info.type.isConstOf ``TrailingParserDescr

/-- With named binders where the author wrote them, as `#check` shows it, but without the name. -/
def printed (info : ConstantInfo) : MetaM String := do
  let signature ← PrettyPrinter.delabCore (.const info.name (info.levelParams.map .param))
    (delab := PrettyPrinter.Delaborator.delabConstWithSignature (universes := false))
  let text := (← PrettyPrinter.ppTerm ⟨signature.1.raw⟩).pretty 100000
  return ((text.dropWhile (· != ' ')).trimAscii.dropPrefix ": " |>.take maxType).copy

def row (module : Name) (info : ConstantInfo) : MetaM Json := do
  let type ← tryCatchRuntimeEx (printed info) fun _ => pure "(this type cannot be printed)"
  return Json.mkObj [
    ("name", toString info.name), ("module", toString module), ("type", type),
    ("docstring", (← findSimpleDocString? (← getEnv) info.name).getD ""),
    ("uses", toJson (info.type.getUsedConstants.map toString)),
    ("concludes", (info.type.getForallBody.consumeMData.getAppFn.constName?.map toString).getD "")]

def modulesIn (file : String) : IO (Array Name) := return (← IO.FS.lines file).map (·.toName)

unsafe def main (args : List String) : IO Unit := do
  let [roots, leftOut, most, start] := args | throw (.userError "usage: Declarations.lean ROOTS LEFT_OUT MOST START")
  let leftOut ← modulesIn leftOut
  searchPathRef.set (← addSearchPathFromEnv [])
  enableInitializersExecution
  let env ← importModules ((← modulesIn roots).map ({ module := · })) {} (leakEnv := true) (loadExts := true)
  let (modules, contents) := (env.header.moduleNames, env.header.moduleData)
  let mut count := 0
  for index in [start.toNat! : modules.size] do
    if count ≥ most.toNat! then return ← IO.println s!"next {index}"
    let module := modules[index]!
    if leftOut.contains module.getRoot then continue
    for info in contents[index]!.constants do
      unless isWanted env info.name info && env.getModuleIdxFor? info.name == some index do continue
      let context : Core.Context := { fileName := "", fileMap := default, initHeartbeats := ← IO.getNumHeartbeats }
      IO.println (← (row module info).run'.toIO context { env }).1.compress
      count := count + 1
