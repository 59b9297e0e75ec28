import Lean.CoreM
import Lean.Util.PtrSet
import Linker.Piece

/-!
Copies constants from pieces into the current file, through the kernel. Only names change: what the
certified statement imports keeps its name if that is free, and all else gets its piece's name in
front. A declaration that repeats an earlier one becomes that one, so that a structure in a
statement and its copy in a solution are one type, and their matchers are one function.
-/

open Lean

namespace Linker

def resultName := `certified

structure State where
  pieces : Std.HashMap Name Piece := {}
  /-- For a name as written, the statements and definitions that declare it. -/
  declared : Std.HashMap Name (List Piece) := {}
  /-- For a piece's number and a name in it, the name here. -/
  copies : Std.HashMap (Nat × Name) Name := {}
  /-- The names and terms of the blocks so far, by all in which a repetition must agree exactly. -/
  originals : Std.HashMap (List Name × Nat × Option Nat × List Expr) (List (List Name × List Expr)) := {}
  /-- The first definition with each type and value, and the first proof of each type, whatever their names. -/
  byContent : Std.HashMap (Nat × List Expr) Name := {}
  /-- The closure of the certified statement. -/
  keepNames : Nat := 0
  /-- Whether that closure is copied constant for constant, with no repetition merged. -/
  isExact : Bool := false
  /-- The closure of the statement that is being settled. -/
  target : Nat := 0
  /-- By plain name, the copies of published definitions, with their pieces' numbers. -/
  definitions : Std.HashMap Name (List (Nat × Name)) := {}

abbrev LinkM := StateRefT State CoreM

partial def load (name : Name) : LinkM Piece := do
  if let some piece := (← get).pieces[name]? then return piece
  let data ← readCompiled name
  let imports ← (data.imports.map (·.module)).filter isPublished |>.mapM load
  let number := (← get).pieces.size
  let piece : Piece := {
    name, number, data
    closure := imports.foldl (· ||| ·.closure) (1 <<< number)
    constants := .ofList (data.constants.toList.map fun info => (info.name, info)) }
  let note declared (info : ConstantInfo) := declared.insert info.name (piece :: declared.getD info.name [])
  modify fun s => { s with pieces := s.pieces.insert name piece }
  if isPublished name then modify fun s => { s with declared := data.constants.foldl note s.declared }
  return piece

/-- Every declaration enters here, and the kernel checks it. -/
def add (declaration : Declaration) : CoreM Unit := do
  setEnv (← ofExceptKernelException ((← getEnv).addDeclCore 0 0 declaration none))

partial def freshNames (piece : Piece) (names : List Name) : LinkM (List Name) := do
  let env ← getEnv
  let rec under (start : Name) : List Name :=
    let renamed := names.map start.appendCore
    if renamed.all fun name => name != resultName && !env.contains name then renamed
    else under (if start.isAnonymous then piece.name else start.appendAfter "'")
  return under (if (← get).keepNames.testBit piece.number then .anonymous else piece.name)

/-- Asks the kernel for `P a → P b` by identity, with a work limit. -/
private def kernelEqual (env : Environment) (levelParams : List Name) (a b : Expr) : Bool :=
  a == b || (Kernel.check env {} a).toOption.any fun type =>
    let motive := Expr.forallE `x type (.sort .zero) .default
    let type := .forallE `P motive (.forallE `h (.app (.bvar 0) a) (.app (.bvar 1) b) .default) .default
    let value := .lam `P motive (.lam `h (.app (.bvar 0) a) (.bvar 0) .default) .default
    let claim := .thmDecl { name := resultName, levelParams, type, value }
    -- The limit counts all of a thread's work so far, so this gets a new thread.
    (Task.spawn (prio := .dedicated) fun _ => (env.addDeclCore 2000000 0 claim none).isOk).get

/-- Until a block has its names, its terms mention its own constants by number. -/
private def fill (names : List Name) : Expr → Expr := Expr.replace fun
  | .const (.num .anonymous index) levels => some (.const names[index]! levels)
  | _ => none

/-- Without a private prefix and a macro's scopes. -/
private def plainName (name : Name) : Name :=
  let (stem, scopes) := (privateToUserName name).components.span (· != .mkSimple "_@")
  -- An author can type `«_@»`, but no number.
  if scopes.any (·.isNum) then stem.foldl Name.appendCore .anonymous else privateToUserName name

/-- The target's definition that a solution's block repeats, perhaps with other proofs in it. -/
private def inTarget? (block : Block) : LinkM (Option Name) := do
  let (env, state) := (← getEnv, ← get)
  return (state.definitions.getD (plainName block.names.head!) []).findSome? fun (number, name) => do
    guard (block.rigid?.isNone && state.target.testBit number)
    let info ← env.find? name
    guard (info.levelParams.length == block.levelParams.length)
    let ours := block.terms.map (·.instantiateLevelParams block.levelParams (info.levelParams.map .param))
    guard ([info.type, ← info.value?].isEqv ours (kernelEqual env info.levelParams))
    return name

/-- Whether Lean has made the name up, as it does for a matcher, an embedded proof or an unnamed instance. -/
private def isHelper (name : Name) : Bool :=
  name.isInternalDetail || name.components.any fun part => (part.toString.dropPrefix? "inst").any (!·.front.isLower)

/-- Adds a block whose terms have been copied, unless it is a repetition. Gives its names here. -/
private def place (piece : Piece) (block : Block) : LinkM (List Name) := do
  unless isPublished piece.name do
    if let some name ← inTarget? block then return [name]
  let params := (List.range block.levelParams.length).map (Name.num `u)
  let terms := block.terms.map (·.instantiateLevelParams block.levelParams (params.map .param))
  let key := (block.names.map plainName, params.length, block.rigid?, if block.rigid?.isSome then [] else terms)
  let earlier := (← get).originals.getD key []
  let mayMerge := !((← get).isExact && (← get).keepNames.testBit piece.number)
  for (names, theirs) in earlier.filter fun _ => mayMerge do
    if theirs.isEqv (terms.map (fill names)) (kernelEqual (← getEnv) params) then return names
  let content := (params.length, if block.isProof then terms.take 1 else terms)
  -- The certified statement is shown in its author's words.
  let keepsName := (← get).keepNames.testBit piece.number && !block.isProof && !isHelper (plainName block.names.head!)
  let alike? := (← get).byContent[content]?.filter fun _ => block.rigid?.isNone && !keepsName && mayMerge
  let names ← alike?.elim (freshNames piece block.names) (pure [·])
  if alike?.isNone then add (block.rebuild names (block.terms.map (fill names)))
  if block.rigid?.isNone then modify fun s => { s with byContent := s.byContent.insertIfNew content names.head! }
  modify fun s => { s with originals := s.originals.insert key ((names, terms.map (fill names)) :: earlier) }
  return names

mutual

/-- The name here of what `piece` calls `name`: its own constant, or else an import's, or else the library's. -/
unsafe def resolve (piece : Piece) (name : Name) : LinkM Name := do
  if piece.constants.contains name then return ← copyConstant piece name
  -- Lean lets two imports hold one theorem, and only one of them may have a proof.
  let mut failure? := none
  for owner in (← get).declared.getD name [] do
    if piece.closure.testBit owner.number then
      try return ← copyConstant owner name catch failure => failure? := some failure
  failure?.forM throw
  if name == ``sorryAx then throwError "{piece.name} has a `sorry` that no solution replaces"
  if ((← getEnv).getModuleIdxFor? name).isNone then throwError "{piece.name} mentions the unknown constant {name}"
  return name

unsafe def copyConstant (piece : Piece) (name : Name) : LinkM Name := do
  if let some copy := (← get).copies[(piece.number, name)]? then return copy
  let some block := (piece.block? name).filter (·.names.contains name)
    | throwError "{name} in {piece.name} is an axiom or unsafe"
  let names ← place piece { block with terms := ← (block.terms.mapM (copyTerm piece block.names)).run' mkPtrMap }
  for written in block.names, copy in names do
    modify fun s => { s with copies := s.copies.insert (piece.number, written) copy }
  if isPublished piece.name && piece.constants[name]? matches some (.defnInfo _) then
    let key := plainName name
    modify fun s =>
      { s with definitions := s.definitions.insert key ((piece.number, names.head!) :: s.definitions.getD key []) }
  return names[block.names.idxOf name]!

unsafe def copyTerm (piece : Piece) (own : List Name) (term : Expr) : StateRefT (PtrMap Expr Expr) LinkM Expr := do
  if let some copy := (← getThe (PtrMap Expr Expr)).find? term then return copy
  let go := copyTerm piece own
  let copy ← match term with
    | .const name levels => match own.idxOf? name with
      | some index => pure (.const (.num .anonymous index) levels)
      | none => pure (.const (← resolve piece name) levels)
    | .proj struct field subject => pure (.proj (← resolve piece struct) field (← go subject))
    | .app fn arg => pure (.app (← go fn) (← go arg))
    | .lam binder type body info => pure (.lam binder (← go type) (← go body) info)
    | .forallE binder type body info => pure (.forallE binder (← go type) (← go body) info)
    | .letE binder type value body nondep => pure (.letE binder (← go type) (← go value) (← go body) nondep)
    | .mdata _ inner => go inner
    | _ => pure term
  modifyThe (PtrMap Expr Expr) (·.insert term copy)
  return copy

end

end Linker
