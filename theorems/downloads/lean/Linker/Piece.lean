import Lean.Environment
import Lean.Util.Path

/-!
A piece is one compiled statement, definition or solution. It is read as data and never imported,
so two pieces may use one name for different things.
-/

open Lean

namespace Linker

structure Piece where
  name : Name
  number : Nat
  /-- Bit `n` is set when this is piece `n` or imports it, directly or not. -/
  closure : Nat
  data : ModuleData
  constants : Std.HashMap Name ConstantInfo

def isPublished (module : Name) : Bool := module.getRoot == `Theorems || module.getRoot == `Definitions

/-- A `module` file keeps its proofs in the last of three parts. -/
def readCompiled (module : Name) : IO ModuleData := do
  let file ← findOLean module
  let (base, _) ← readModuleData file
  unless base.isModule do return base
  let parts ← readModuleDataParts #[file, file.addExtension "server", file.addExtension "private"]
  return parts.back?.elim base (·.1)

/-- What the piece calls `solution`: that name itself, a private one, or an alias from `export`. -/
unsafe def Piece.solution? (piece : Piece) : Option Name :=
  if piece.constants.contains `solution then some `solution else
    let entries := piece.data.entries.filter (·.1 == `Lean.aliasExtension) |>.flatMap (·.2)
    let aliases := (unsafeCast entries : Array (Name × Name)).filter (·.1 == `solution) |>.map (·.2)
    piece.data.constants.map (·.name) |>.find? fun name =>
      aliases.contains name || privateToUserName? name == some `solution

/-- What the kernel takes in one step: a constant, or inductive types with their constructors and recursors. -/
structure Block where
  names : List Name
  levelParams : List Name
  terms : List Expr
  /-- For what the kernel cannot unfold, which is equal only to itself: its number of parameters. -/
  rigid? : Option Nat := none
  isProof : Bool := false
  /-- Makes it again under other names, from other terms. -/
  rebuild : List Name → List Expr → Declaration

private def Piece.inductiveBlock? (piece : Piece) (member : Name) : Option Block := do
  let type? (name : Name) : Option InductiveVal :=
    if let some (ConstantInfo.inductInfo type) := piece.constants[name]? then type else none
  let types ← (← type? member).all.mapM type?
  let first ← types.head?
  let spelled := types.flatMap fun type => type.name :: type.ctors
  let nested := (List.range first.numNested).map fun i => first.name.str s!"rec_{i + 1}"
  return {
    names := spelled ++ types.map (·.name.str "rec") ++ nested
    levelParams := first.levelParams
    terms := ← spelled.mapM fun name => piece.constants[name]?.map (·.type)
    rigid? := first.numParams
    rebuild := fun names terms =>
      let made name : Constructor := { name := names[spelled.idxOf name]!, type := terms[spelled.idxOf name]! }
      let types := types.map fun { name, ctors, .. } => { made name with ctors := ctors.map made }
      .inductDecl first.levelParams first.numParams types (isUnsafe := false) }

/-- The block that makes `name`. There is none for an axiom or for unsafe code. -/
def Piece.block? (piece : Piece) (name : Name) : Option Block := do
  let info : ConstantInfo ← piece.constants[name]?
  guard !(info.isUnsafe || info.isPartial)
  let single value (make : ConstantVal → Expr → Declaration) : Block := {
    names := [name], levelParams := info.levelParams, terms := [info.type, value]
    rebuild := fun names terms => make ⟨names[0]!, info.levelParams, terms[0]!⟩ terms[1]! }
  -- The kernel ignores which definitions were mutual, but comparator does not.
  let all (base : ConstantVal) := if base.name == name then info.all else [base.name]
  match info with
  | .thmInfo { value, .. } =>
    some { single value (fun base value => .thmDecl { base with value, all := all base }) with isProof := true }
  | .defnInfo { value, hints, .. } =>
    single value fun base value => .defnDecl { base with value, hints, safety := .safe, all := all base }
  | .opaqueInfo { value, .. } =>
    let make base value := .opaqueDecl { toConstantVal := base, value, isUnsafe := false, all := all base }
    some { single value make with rigid? := some 0 }
  | .inductInfo _ => piece.inductiveBlock? name
  | .ctorInfo { induct, .. } => piece.inductiveBlock? induct
  | .recInfo { all, .. } => all.head?.bind piece.inductiveBlock?
  | .axiomInfo _ | .quotInfo _ => none

end Linker
