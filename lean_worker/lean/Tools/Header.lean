import Lean.Elab.Import
import Lean.Parser.Module

/-! Reads a file's imports or its tokens with Lean's own parser. Nothing is elaborated. -/

open Lean

namespace Tools

private partial def reach (library : Environment) (reached : NameHashSet) (module : Name) : NameHashSet :=
  if reached.contains module then reached else
    let imports := (library.getModuleIdx? module).elim #[] (library.header.moduleData[·.toNat]!.imports)
    imports.foldl (reach library · ·.module) (reached.insert module)

/-- For each of a header's imports, whether `Init` or one before it has brought it in already. -/
def repeatedImports (library : Environment) (source : String) : IO (Array Bool) := do
  let (header, _) ← Parser.parseHeader (Parser.mkInputContext source "<header>")
  let mut (reached, earlier, found) := ({}, `Init, #[])
  for { module, .. } in Elab.headerToImports header (includeInit := false) do
    reached := reach library reached earlier
    (earlier, found) := (module, found.push (reached.contains module))
  return found

def readHeader (library : Environment) (source : String) : IO (List (String × Json)) := do
  let input := Parser.mkInputContext source "<header>"
  let (header, _, messages) ← Parser.parseHeader input
  if messages.hasErrors then
    return [("errors", toJson (← messages.toArray.mapM (·.toJson)))]
  let imports := Elab.headerToImports header (includeInit := false)
  let imports := (header.raw[2].getArgs.zip imports).map
    fun (stx, ({ module, .. } : Import)) => Json.mkObj [
      ("parts", toJson (module.components.map (Name.toString · (escape := false)))),
      ("line", toJson (input.fileMap.toPosition (stx.getPos?.getD 0)).line),
      ("held", (library.getModuleIdx? module).isSome)]
  return [("prelude", !header.raw[1].isNone), ("module", Elab.HeaderSyntax.isModule header), ("imports", toJson imports)]

open Parser in
/-- A docstring is one token. Other comments are left out, and so are symbols that `library` does not know. -/
def readTokens (library : Environment) (source : String) : Array String := Id.run do
  let input := mkInputContext source "<tokens>"
  let run (parser : ParserFn) (pos : String.Pos.Raw) :=
    parser.run input { env := library, options := {} } (getTokenTable library) ((mkParserState "").setPos pos)
  let mut (tokens, start) := (#[], (run whitespace 0).pos)
  while start < input.endPos do
    let stack := (run tokenFn start).stxStack
    let mut stop := start.next input.inputString
    if let some tail := if stack.isEmpty then none else stack.back.getTailPos? then
      let isDocstring := ["/--", "/-!"].contains (input.extract start tail)
      stop := if isDocstring then (run (finishCommentBlock false 1) tail).pos else tail
      tokens := tokens.push (input.extract start stop)
    start := (run whitespace stop).pos
  return tokens

end Tools
