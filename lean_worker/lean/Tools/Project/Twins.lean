import Tools.Workbench.Outline
import Tools.Workbench.Statement

/-!
A *twin* is a theorem that an attribute makes by translating another's proof, as Mathlib's `to_additive` does.

A problem may hold one `sorry`, and the twin would hold a second. So the twin is stated first, as a problem of its own,
and the attribute finds it there. Its solution is the original command.
-/

open Lean Elab

namespace Tools

/-- What an attribute proves *from* the theorem, such as `ext_iff`, is no twin. Nor is that of an `rfl`, which stays. -/
private def twinsOf (self : Outliner) (command : Elaborated) (declared : Array Name) : Array TheoremVal :=
  let (env, declaration) := (command.after.env, (innermost command.stx)[1])
  if !isWordTheorem declaration || isByRfl declaration[3] then #[] else
    let own := declared.filter (!self.isAuxiliary env ·)
    (own.filter (isByAttribute command)).filterMap fun name => do
      let .thmInfo twin ← env.find? name | none
      guard ((reachable env declared.contains #[name]).all fun used => used == name || !own.contains used)
      return twin

/-- The twin with `sorry`, in the command's place. None unless the attribute accepts it for the twin. -/
private def stated? (command : Elaborated) (twin : TheoremVal) : IO (Option Elaborated) := do
  let { stx, input, before, after := { env, .. } } := command
  let context : ContextInfo := { env, fileMap := input.fileMap, ngen := {} }
  let hole : Hole := { stx, isTactic := false, context, lctx := {}, goal := pure twin.type }
  let .ok closed ← (hole.close command).run | return none
  let (name, space) := (privateToUserName twin.name, before.scopes.head!.currNamespace)
  let name := if space.isPrefixOf name.getPrefix then name.replacePrefix space .anonymous else rootNamespace ++ name
  let modifiers := (if isPrivateName twin.name then "private " else if env.header.isModule then "public " else "")
    ++ if isProtected env twin.name then "protected " else ""
  let following := s!"\n{input.extract (startOf stx) (startOf (innermost stx)[1][3])} := sorry"
  let .ok text ← closed.state hole before name modifiers following | return none
  return (← elaborateAll (Parser.mkInputContext text "<workbench>") {} before)[0]?

/-- As `Outliner.add`, with an outline for each twin first. Those have the command's place and text. -/
def Outliner.addWithTwins (self : Outliner) (command : Elaborated) (declared : Array Name) : IO Outliner := do
  let twins := twinsOf self command declared
  let some stated ← (twins.mapM fun twin => OptionT.mk (stated? command twin)).run | self.add command declared
  let outlined ← stated.mapM fun each => self.add each (declaredBy #[each])[0]!
  let first := self.outlines.size
  let ahead := outlined.filterMap (·.outlines[first]?)
  let mut self ← { self with outlines := self.outlines ++ ahead }.add command declared
  let some whole := self.outlines[first + ahead.size]? | return self
  let some main := whole.theorem | return self
  for twin in twins, own in ahead, number in [first:first + ahead.size] do
    let outline := { own with
      is_twin := true, line := whole.line, start := whole.start, stop := whole.stop, text := whole.text
      needs := whole.needs, opens := whole.opens ++ own.opens, has_sorry := whole.has_sorry
      docstring := (← findSimpleDocString? command.after.env twin.name).getD ""
      «theorem» := own.theorem.map fun { name, statement, needs, .. } =>
        { main with name, statement, needs, universes := universesText twin.levelParams } }
    self := { self with outlines := self.outlines.set! number outline }
  let needs := { main.needs with commands := main.needs.commands ++ Array.range' first ahead.size }
  return { self with outlines := self.outlines.set! (first + ahead.size) { whole with «theorem» := some { main with needs } } }

end Tools
