import Lean.Elab.Import
import Lean.Parser.Module

/-! Reads a file's imports with Lean's own parser. Nothing is elaborated. -/

open Lean

namespace Tools

private partial def tokens : Syntax → List String
  | .node _ _ parts => parts.toList.flatMap tokens
  | .atom _ text => [text]
  | .ident _ text .. => [text.toString]
  | .missing => []

def readHeader (library : Environment) (source : String) : IO (List (String × Json)) := do
  let input := Parser.mkInputContext source "<header>"
  let (header, state, messages) ← Parser.parseHeader input
  if messages.hasErrors then
    return [("errors", toJson (← messages.toArray.mapM (·.toJson)))]
  let imports := header.raw[2].getArgs.zip (Elab.headerToImports header (includeInit := false))
  let imports := imports.map fun (stx, ({ module, .. } : Import)) => Json.mkObj [
    ("parts", toJson (module.components.map (Name.toString · (escape := false)))),
    ("line", toJson (input.fileMap.toPosition (stx.getPos?.getD 0)).line),
    ("held", (library.getModuleIdx? module).isSome)]
  return [("prelude", !header.raw[1].isNone), ("imports", toJson imports),
    ("tokens", toJson (tokens header)), ("end", toJson (input.fileMap.toPosition state.pos))]

end Tools
