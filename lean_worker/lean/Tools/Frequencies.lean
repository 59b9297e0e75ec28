module
public import Lean.Environment
import Lean.OriginalConstKind
import Lean.Util.FoldConsts
import all Lean.LibrarySuggestions.SymbolFrequency

open Lean LibrarySuggestions

/-- How often the library's modules mention a constant. A process loads one library. -/
private initialize inLibrary : IO.Ref (Std.HashMap Name Nat) ← IO.mkRef {}

/-- Later versions rank nothing while they write a module, and no longer have `symbolFrequencyExt`. -/
local macro "before_4_35% " action:term : term => if Lean.version.minor < 35 then pure action else `(pure ())

/--
Writing a module ranks the constants in its theorems by how often the imports mention them. Lean would
add that up for all constants, which takes longer than compiling a statement. These are the ones that it asks for.
-/
public def Tools.countFrequencies (env : Environment) : BaseIO Unit := before_4_35% do
  let mentioned := env.constants.foldStage2 (s := NameSet.empty) fun names _ info =>
    if wasOriginallyTheorem env info.name then info.type.foldConsts names fun name names => names.insert name else names
  let byModule := symbolFrequencyExt.getState env
  let libraryEnd := env.header.modules.findIdx fun { module, .. } => [`Definitions, `Theorems].contains module.getRoot
  let count (name : Name) (start stop : Nat) :=
    byModule.foldl (start := start) (stop := stop) (init := 0) fun sum maps => maps.foldl (· + ·.getD name 0) sum
  let mut counts := {}
  for name in mentioned do
    unless (← inLibrary.get).contains name do inLibrary.modify (·.insert name (count name 0 libraryEnd))
    counts := counts.insert name ((← inLibrary.get)[name]! + count name libraryEnd byModule.size)
  symbolFrequencyMapRef.set (some counts)
