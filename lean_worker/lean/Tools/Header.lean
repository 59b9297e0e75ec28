import Lean.Elab.Import
import Lean.Parser.Module

/-! Reads a file's imports with Lean's own parser. Nothing is elaborated. -/

open Lean

namespace Tools

private partial def reach (library : Environment) (reached : NameHashSet) (module : Name) : NameHashSet :=
  if reached.contains module then reached else
    let imports := (library.getModuleIdx? module).elim #[] (library.header.moduleData[·.toNat]!.imports)
    imports.foldl (reach library · ·.module) (reached.insert module)

/-- For each of the imports, whether `Init` or one before it has brought it in already. -/
private def repeated (library : Environment) (imports : Array Import) : Array Bool := Id.run do
  let mut (reached, earlier, found) := ({}, `Init, #[])
  for { module, .. } in imports do
    reached := reach library reached earlier
    (earlier, found) := (module, found.push (reached.contains module))
  return found

def readHeader (library : Environment) (source : String) : IO (List (String × Json)) := do
  let input := Parser.mkInputContext source "<header>"
  let (header, _, messages) ← Parser.parseHeader input
  if messages.hasErrors then
    return [("errors", toJson (← messages.toArray.mapM (·.toJson)))]
  let imports := Elab.headerToImports header (includeInit := false)
  let imports := (header.raw[2].getArgs.zip (imports.zip (repeated library imports))).map
    fun (stx, ({ module, .. } : Import), isRepeated) => Json.mkObj [
      ("parts", toJson (module.components.map (Name.toString · (escape := false)))),
      ("line", toJson (input.fileMap.toPosition (stx.getPos?.getD 0)).line),
      ("held", (library.getModuleIdx? module).isSome), ("repeated", isRepeated)]
  return [("prelude", !header.raw[1].isNone), ("module", Elab.HeaderSyntax.isModule header), ("imports", toJson imports)]

end Tools
