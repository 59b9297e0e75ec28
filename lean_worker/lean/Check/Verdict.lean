import Check.Replay
import Check.Universes

/-! The two decisions: may this module be published, and does this solution settle that theorem. -/

open Lean

namespace Check

abbrev CheckM := ExceptT Refusal BaseIO

private def read (bytes : ByteArray) : Except Refusal Export :=
  (Export.read bytes).mapError ({ code := "damaged", detail := · })

/--
Only the helpers that Lean makes of a placeholder proof may rest on `sorry`, such as `goal._f` for
a recursive one. Gives those, which the caller must leave out.
-/
private partial def refuseSorries (data : Export) (theorem? : Option Name) (helpers : Array Name := #[]) :
    Except Refusal (Array Name) := do
  let users := data.users (helpers.push ``sorryAx)
  let names := users.filter fun name => !theorem?.any (·.isPrefixOf (privateToUserName name).getPrefix)
  unless names.isEmpty do throw { code := "sorry", names }
  if users.size ≤ helpers.size then return helpers else refuseSorries data theorem? users

/-- Drops the placeholder proof of a problem's theorem, which the kernel then takes as an assumption. -/
private def assume (data : Export) (name : Name) : Except Refusal Export := do
  let some index := data.owner[name]? | throw { code := "undeclared", names := #[name] }
  unless data.decls[index]!.body matches .theorem _ do throw { code := "undeclared", names := #[name] }
  return { data with decls := data.decls.modify index ({ · with body := .axiom }) }

/--
A statement must not rest on a type or an opaque constant that stands for two of its closure, such
as private namesakes. Lean keeps those apart, so an equation between them has no proof there.
-/
private def refuseTwins (world : World) (closure : Nat) (statement : Name) : Except Refusal Unit := do
  let mut (pending, seen) := (#[statement], ({} : NameSet))
  while let some name := pending.back? do
    pending := pending.pop
    if seen.contains name || !isPlatform name then continue
    seen := seen.insert name
    let some info := world.kernel.find? name | continue
    -- A type with one element, which `irreducible_def` uses, leaves nothing to tell apart.
    let isUnique := info.type.isAppOfArity ``Subtype 2 && info.type.appArg!.isAppOfArity ``Eq 2
    if (info matches .inductInfo _ | .opaqueInfo _) && !isUnique && world.timesMade closure name > 1 then
      throw { code := "twins", names := #[world.shownName closure name] }
    pending := pending ++ parts info

/-- Checks all safe declarations of a problem (with its `theorem?`) or a definition, and keeps them. -/
def admit (world : World) (faults : LibraryFaults) (key : String) (imports : Array String)
    (theorem? : Option Name) (bytes : ByteArray) : CheckM World := do
  let mut data ← read bytes
  if let some name := theorem? then data ← assume data name
  let unfinished ← refuseSorries data theorem?
  let closure ← world.closure imports
  let safe := (Array.range data.decls.size).filter fun index =>
    !(data.decls[index]!.body matches .unchecked _ || unfinished.contains data.decls[index]!.name)
  let (world, own) ← replay world data closure (← walk world faults data closure theorem? safe)
  let number := world.modules.size
  let module : Module := { key, closure := closure ||| 1 <<< number, statement? := theorem?.bind own.get? }
  if let some statement := module.statement? then refuseTwins world module.closure statement.kernelName
  return { world with
    modules := world.modules.push module
    numbers := world.numbers.insert key number
    declared := own.fold (init := world.declared) fun declared name constant =>
      declared.insert name ((number, constant) :: declared.findD name []) }

/-- A solution that the kernel has accepted as a proof of something, beside what it should prove. -/
structure Attempt where
  world : World
  /-- The closures of the solution, itself included, and of its target. -/
  (ours theirs : Nat)
  solution : ConstantVal
  goal : ConstantVal
  disproof : Bool
  /-- Keys of the modules whose theorems it assumes. -/
  premises : Array String

/-- The solution is added to a fork of `world` that only the result holds. -/
def attempt (world : World) (faults : LibraryFaults) (target : String) (imports : Array String)
    (disproof : Bool) (bytes : ByteArray) : CheckM Attempt := do
  let targetNumber ← world.number target
  let some statement := world.modules[targetNumber]!.statement? | throw { code := "unloaded", detail := target }
  let data ← read bytes
  let _ ← refuseSorries data none
  let some index := data.owner[`solution]?
    | throw { code := "no_solution", names := data.decls.map (·.name) |>.filter (· matches .str _ "solution") }
  let closure ← world.closure imports
  let (ours, theirs) := (closure ||| 1 <<< world.modules.size, world.modules[targetNumber]!.closure)
  let walked ← walk world faults data closure none #[index]
  let (world, own) ← replay world data closure walked (target := theirs)
  let solution := own[`solution]!
  let (some proof, some goal) := (world.asWritten? ours solution.kernelName, world.kernel.find? statement.kernelName)
    | throw { code := "kernel", names := #[`solution], detail := "the kernel does not hold it" }
  let goalType := if disproof then mkNot goal.type else goal.type
  let premises := solution.premises.union (statement.premises.erase targetNumber)
  return {
    world, ours, theirs, disproof, solution := proof.toConstantVal
    goal := { goal.toConstantVal with type := goalType }
    premises := premises.toArray.map (world.modules[·]!.key) }

/--
Theorems to offer the kernel, any one of which settles the target. A proof must hold at the target's
own universe parameters; a disproof may choose them.
-/
def Attempt.claims (self : Attempt) : List TheoremVal :=
  let { solution, goal, .. } := self
  let claim levelParams type levels : TheoremVal :=
    { name := `_judge.claim, levelParams, type, value := .const solution.name levels }
  let general := (guessLevels solution.levelParams goal.levelParams solution.type goal.type).map
    (claim goal.levelParams goal.type)
  if !self.disproof then general else
    let instances := (guessLevels goal.levelParams solution.levelParams goal.type solution.type).map fun levels =>
      claim solution.levelParams (goal.instantiateTypeLevelParams levels) (solution.levelParams.map .param)
    instances ++ general

/-- Whether the claim is the solution's own type, so that the kernel has nothing to unfold. -/
def Attempt.isLiteral (self : Attempt) (claim : TheoremVal) : Bool :=
  self.solution.instantiateTypeLevelParams claim.value.constLevels! == claim.type

def Attempt.proves (self : Attempt) (claim : TheoremVal) : Bool :=
  (self.world.kernel.addDeclCore 0 0 (.thmDecl claim) none).isOk

end Check
