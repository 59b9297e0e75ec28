import Tools.Workbench.Commands

/-! A command's text as another file repeats it, and digests of its syntax that ignore layout and comments. -/

open Lean Elab Parser.Command

namespace Tools

/-- With the white space after it. -/
private def removal? (input : Parser.InputContext) (stx : Syntax) : Option Edit := do
  let ⟨start, stop⟩ ← stx.getRange?
  let after := Substring.Raw.mk input.inputString stop input.endPos
  return { range := ⟨start, (after.dropWhile Char.isWhitespace).startPos⟩ }

/--
Other files must see all that it declares, and they are no `module` files. An instance gets its name in writing, since
Lean would choose it by the file's name. A theorem's attribute loses the docstring for its twin, which is imported.
-/
private def portable (command : Elaborated) (instance? : Option Name) : Array Edit := Id.run do
  let mut edits := #[]
  for stx in command.stx.topDown (firstChoiceOnly := true) do
    if [``«private», ``«public», ``«meta»].contains stx.getKind then
      edits := edits ++ (removal? command.input stx).toArray
    if stx.isOfKind ``sectionHeader then
      edits := edits ++ #[stx[0], stx[1], stx[3]].filterMap (removal? command.input)
  let declaration := (innermost command.stx)[1]
  if isWordTheorem declaration then
    for stx in (innermost command.stx)[0][1].topDown (firstChoiceOnly := true) do
      if stx.isOfKind ``docComment then edits := edits ++ (removal? command.input stx).toArray
  if let (true, some (.str _ name)) := (declaration.isOfKind ``«instance» && declaration[3].isNone, instance?) then
    let after := declaration[2].getTailPos?.getD (stopOf declaration[1])
    edits := edits.push { range := ⟨after, after⟩, text := s!" {Name.mkSimple name}" }
  return edits

def textOf (command : Elaborated) (instance? : Option Name) : String :=
  edited command.input (startOf command.stx) (stopOf command.stx) (portable command instance?)

/-- `dsimp` may use a theorem whose proof is written so. -/
def isByRfl (proof : Syntax) : Bool := proof.isOfKind ``declValSimple && proof[1].getId == `rfl

/-- A theorem without its docstring, and with a placeholder for its proof. -/
def statementOf (command : Elaborated) : String :=
  let (modifiers, declaration) := ((innermost command.stx)[0], (innermost command.stx)[1])
  let edits := portable command none ++ (removal? command.input modifiers[0]).toArray
  edited command.input (startOf command.stx) (stopOf declaration[2]) edits
    ++ if isByRfl declaration[3] then " := rfl" else " := by sorry"

/-- What stands between each two of its words, if that is more than white space. -/
def commentsIn (stx : Syntax) : Array String := Id.run do
  let mut gaps := #[]
  for word in stx.topDown (firstChoiceOnly := true) do
    if let .atom (.original (trailing := gap) ..) _ := word then gaps := gaps.push gap.toString.trimAscii.copy
  return gaps.pop.filter (!·.isEmpty)

/-- Commands that give the rest of the section what a declaration's `local` attributes give it. -/
def localAttributes (command : Elaborated) (name : Name) : Array String := Id.run do
  let (modifiers, declaration) := ((innermost command.stx)[0], (innermost command.stx)[1])
  let isLocal (stx : Syntax) := (stx[0].find? (·.isOfKind ``Parser.Term.local)).isSome
  let textOf (stx : Syntax) := command.input.extract (startOf stx) (stopOf stx)
  let mut found := #[]
  if declaration.isOfKind ``«instance» && isLocal declaration then
    found := found.push <| if declaration[2].isNone then "local instance" else s!"local instance {textOf declaration[2][0][3]}"
  for stx in modifiers.topDown (firstChoiceOnly := true) do
    if stx.isOfKind ``Parser.Term.attrInstance && isLocal stx then found := found.push (textOf stx)
  return found.map (s!"attribute [{·}] _root_.{name}")

/-- Docstrings count for nothing, and nor do nodes of the `ignored` kinds. -/
partial def digestOf (stx : Syntax) (ignored : List SyntaxNodeKind := []) : UInt64 :=
  match stx with
  | .atom _ word => hash word.trimAscii.copy
  | .ident _ _ name _ => hash name
  | .missing => 0
  | .node _ kind children =>
    if kind == ``docComment || kind == ``moduleDoc || ignored.contains kind then 0 else
      (children.map (digestOf · ignored)).foldl (fun all part => if part == 0 then all else mixHash (all + 1) part) 0

def bodyKinds : List SyntaxNodeKind := [``declValSimple, ``declValEqns, ``whereStructInst]

end Tools
