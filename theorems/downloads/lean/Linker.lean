import Lean.Elab.Command
import Lean.Util.CollectAxioms
import Linker.Copy
import Linker.Universes

/-!
`#certify` takes a list of steps, each a solution and the statement that it settles. A solution was
compiled against statements that end in `sorry`; here it gets the earlier steps' theorems in their
place. The last step becomes the theorem `certified`.

`#certify_exactly` does the same for comparator, which wants the statement and all that it rests on
unchanged. So there the last step, if it is a proof, keeps the statement's name.
-/

open Lean

namespace Linker

structure Step where
  solution : Name
  disproof : Bool
  name : Name
  module : Name

/-- The statement with its type copied, and without its placeholder of a proof. -/
unsafe def Step.statement (step : Step) : LinkM ConstantVal := do
  let piece ← load step.module
  let some (ConstantInfo.thmInfo stated) := piece.constants[step.name]?
    | throwError "{step.module} states no theorem {step.name}"
  return { stated with type := ← (copyTerm piece [] stated.type).run' mkPtrMap }

/-- Theorems to offer the kernel. A proof must hold in all of the statement's universes; a disproof may choose. -/
def claims (name : Name) (statement solution : ConstantVal) (disproof : Bool) : List TheoremVal :=
  let goal := { statement with type := if disproof then mkNot statement.type else statement.type }
  let claim levelParams type levels : TheoremVal := { name, levelParams, type, value := .const solution.name levels }
  let general := (Check.guessLevels solution.levelParams goal.levelParams solution.type goal.type).map
    (claim goal.levelParams goal.type)
  let chosen := (Check.guessLevels goal.levelParams solution.levelParams goal.type solution.type).map fun levels =>
    claim solution.levelParams (goal.instantiateTypeLevelParams levels) (solution.levelParams.map .param)
  let (literal, others) := (if disproof then chosen ++ general else general).partition fun claim =>
    solution.instantiateTypeLevelParams claim.value.constLevels! == claim.type
  literal ++ others

unsafe def Step.take (step : Step) (isLast : Bool) : LinkM Name := do
  let statement ← step.statement
  let (target, piece) := (← load step.module, ← load step.solution)
  modify ({ · with target := target.closure })
  let some written := piece.solution? | throwError "{step.solution} declares no `solution`"
  let solution ← getConstVal (← copyConstant piece written)
  let name ← if isLast && (step.disproof || !(← get).isExact) then pure resultName
    else (·.head!) <$> freshNames target [step.name]
  for claim in claims name statement solution step.disproof do
    try add (.thmDecl claim) catch _ => continue
    unless step.disproof do modify fun s => { s with copies := s.copies.insert (target.number, step.name) name }
    return name
  throwError "{step.solution} does not settle {step.name}: it proves{indentExpr solution.type}"

unsafe def certify (steps : Array Step) : LinkM Unit := do
  let some last := steps.back? | return ()
  let keepNames := (← load last.module).closure
  modify ({ · with keepNames })
  -- Only so that the statement is first to choose names. What rests on other steps fails for now.
  let stated ← load last.module
  for name in (stated.constants[last.name]?.map (·.type.getUsedConstants)).getD #[] do
    try discard (resolve stated name) catch _ => pure ()
  for step in steps.pop do discard (step.take (isLast := false))
  for name in ← collectAxioms (← last.take (isLast := true)) do
    unless [``propext, ``Classical.choice, ``Quot.sound].contains name do throwError "the proof uses the axiom {name}"

syntax step := str (&"proves" <|> &"disproves") str "in" str

def link (steps : TSyntaxArray ``step) (isExact : Bool) : Elab.Command.CommandElabM Unit := do
  let steps := steps.map fun step =>
    let name (index : Nat) := step.raw[index].isStrLit?.get!.toName
    { solution := name 0, disproof := step.raw[1][0].getAtomVal == "disproves", name := name 2, module := name 4 }
  Elab.Command.liftCoreM ((unsafe certify steps).run' { isExact })

elab "#certify" steps:step+ : command => link steps (isExact := false)
elab "#certify_exactly" steps:step+ : command => link steps (isExact := true)

end Linker
