import Lake

/-!
Parses `/job/lakefile.lean` with Lake's syntax, and runs none of it. Prints one line of JSON: the tree of each
command, and Lean's messages.
-/

open Lean Parser System Lake DSL

/-- A node is its kind, its line and its parts, and a keyword is its text. Mere groups leave only their parts. -/
partial def tree (lines : FileMap) (stx : Syntax) : Array Json :=
  let node (kind : String) (parts : Array Json) : Array Json :=
    #[.arr (#[toJson kind, toJson (lines.toPosition (stx.getPos?.getD 0)).line] ++ parts)]
  let named (kind : String) (name : Name) := node kind (name.components.map (toJson <| ·.toString false)).toArray
  match stx with
  | .missing => node "missing" #[]
  | .atom _ text => #[toJson text]
  | .ident _ _ name _ => named "ident" name
  | .node _ kind parts =>
    if let some text := stx.isStrLit? then node "str" #[toJson text]
    else if let some number := stx.isNatLit? then node "num" #[toJson number]
    else if let some name := stx.isNameLit? then named "name" name
    else if kind == hygieneInfoKind then #[]
    else if kind == choiceKind then tree lines stx[0]
    else if kind == nullKind || kind == groupKind then parts.flatMap (tree lines)
    else node (kind.componentsRev.head!.toString false) (parts.flatMap (tree lines))

def needed := [``packageCommand, ``leanLibCommand, ``leanExeCommand, ``metaIf]

#eval show CoreM Unit from do
  let input := mkInputContext (← IO.FS.readFile "/job/lakefile.lean") "lakefile.lean"
  let mut (_, state, log) ← parseHeader input
  let mut commands := #[]
  repeat
    let (command, next, said) := parseCommand input { env := ← getEnv, options := {} } state log
    state := next
    -- Syntax that the file defines for itself is unknown here, which does no harm in a script or an unused definition.
    unless command.hasMissing && (command.find? (·.getKind ∈ needed)).isNone do log := said
    if isTerminalCommand command then break
    commands := commands ++ tree input.fileMap command
  let errors ← log.toArray.mapM (·.toJson)
  IO.println (Json.mkObj [("commands", .arr commands), ("errors", .arr errors)]).compress
