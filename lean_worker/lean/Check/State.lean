import Lean.Environment
import Check.Format

/-!
What the checker holds: the library, and the platform modules that it has admitted.

Constants belong to modules. In the kernel, module number `n`'s constant `foo` is `n.foo`, so that a
solution's `foo`, its target's and the library's are three different things.
-/

open Lean

namespace Check

/-- Why data was turned away. `code` is for the worker, which words the message. -/
structure Refusal where
  code : String
  names : Array Name := #[]
  detail : String := ""

/-- Numbers of the modules whose platform theorems something rests on. -/
abbrev Premises := Std.TreeSet Nat

/-- A platform constant as the kernel knows it. -/
structure Constant where
  kernelName : Name
  premises : Premises
  /-- A platform theorem itself, which the kernel takes on trust. -/
  assumed : Bool := false
  deriving Inhabited

structure Module where
  key : String
  /-- Bit `n` is set when this is module `n` or imports it, directly or not. -/
  closure : Nat
  statement? : Option Constant
  deriving Inhabited

/-- A declaration that is in the kernel, and that a later module may repeat. -/
structure Original where
  decl : Decl
  kernelNames : Array Name
  premises : Premises

/--
One module's declaration of a constant. Those that share it may differ in what the kernel ignores:
a helper's name, binders' names and kinds, and default values.
-/
structure Maker where
  module : Nat
  name : Name
  levelParams : List Name
  /-- None for a recursor. -/
  type? : Option Expr
  /-- For a definition. -/
  value? : Option Expr

structure World where
  /-- The library alone. Nothing is ever added to it. -/
  library : Environment
  kernel : Kernel.Environment
  modules : PersistentArray Module := {}
  numbers : PersistentHashMap String Nat := {}
  /-- For a name as written, the modules that declare it. -/
  declared : PersistentHashMap Name (List (Nat × Constant)) := {}
  /-- By `plainName`, and helpers also by their content. -/
  originals : PersistentHashMap Name (List Original) := {}
  /-- For a name in the kernel, the declarations that it stands for, newest first. -/
  makers : PersistentHashMap Name (List Maker) := {}

def World.number (world : World) (key : String) : Except Refusal Nat :=
  (world.numbers.find? key).elim (throw { code := "unloaded", detail := key }) pure

def World.closure (world : World) (imports : Array String) : Except Refusal Nat :=
  imports.foldlM (init := 0) fun bits key => return bits ||| world.modules[← world.number key]!.closure

/-- Lean lets two imports hold one theorem. Between a problem and a real proof, this takes the proof. -/
def World.imported? (world : World) (closure : Nat) (name : Name) : Option Constant :=
  let visible := (world.declared.findD name []).filter (closure.testBit ·.1) |>.map (·.2)
  visible.find? (!·.assumed) <|> visible.head?

/-- How many declarations of these modules the kernel's constant stands for. -/
def World.timesMade (world : World) (closure : Nat) (kernelName : Name) : Nat :=
  (world.makers.findD kernelName []).countP (closure.testBit ·.module)

/-- A constant as these modules wrote it. The kernel has it from its first maker, who may be a stranger. -/
def World.asWritten? (world : World) (closure : Nat) (kernelName : Name) : Option ConstantInfo := do
  let info ← world.kernel.find? kernelName
  let some { levelParams, type? := some type, value?, .. } :=
    (world.makers.findD kernelName []).find? (closure.testBit ·.module) | return info
  return match info with
    | .defnInfo info => .defnInfo { info with levelParams, type, value := value?.getD info.value }
    | .opaqueInfo info => .opaqueInfo { info with levelParams, type }
    | .inductInfo info => .inductInfo { info with levelParams, type }
    | .ctorInfo info => .ctorInfo { info with levelParams, type }
    | .thmInfo info => .thmInfo { info with levelParams, type }
    | info => info

def kernelName (module : Nat) (name : Name) : Name := (Name.num .anonymous module).appendCore name

/-- Whether `kernelName` has made this name. Otherwise it is the library's. -/
def isPlatform (name : Name) : Bool := name.getRoot.isNum

/-- Without what a name takes from its module: a private prefix, and a macro's scopes. -/
def plainName (name : Name) : Name :=
  let (stem, scopes) := (privateToUserName name).components.span (· != .mkSimple "_@")
  -- An author can type `«_@»`, but no number.
  if scopes.any (·.isNum) then stem.foldl Name.appendCore .anonymous else privateToUserName name

/-- What these modules call a constant. Its name in the kernel may be from a stranger's private module. -/
def World.shownName (world : World) (closure : Nat) (kernelName : Name) : Name :=
  if !isPlatform kernelName then plainName kernelName
  else ((world.makers.findD kernelName []).find? (closure.testBit ·.module)).elim `_ (plainName ·.name)

end Check
