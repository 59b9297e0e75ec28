import Tools.Workbench.Statement

/-! Rewrites a file so that each `sorry` inside a proof is a theorem of its own, which is used where the `sorry` was. -/

open Lean Elab

namespace Tools

private structure Lemma where
  name : Name
  text : String
  /-- The tactic or term that stands for the `sorry`. -/
  use : String

/-- One `sorry` of the text. It stays if there is a `reason`. -/
private structure Site where
  hole : Hole
  lemmas : Array Lemma := #[]
  reason : String := ""

private def Site.isLifted (site : Site) : Bool := site.reason.isEmpty

private def Site.replacement (site : Site) : String :=
  match site.lemmas.toList.map (·.use) with
  | [use] => use
  | uses => "(" ++ (if site.hole.isTactic then "first | " else "by first | exact ")
    ++ (if site.hole.isTactic then " | " else " | exact ").intercalate uses ++ ")"

private def useOf (hole : Hole) (closed : Closed) (name : Name) : String :=
  let rec hasImplicit : Expr → Bool
    | .forallE _ _ body kind => !kind.isExplicit || hasImplicit body
    | .letE _ _ _ body _ | .mdata _ body => hasImplicit body
    | _ => false
  let term := " ".intercalate (s!"{if hasImplicit closed.type then "@" else ""}{name}" :: closed.arguments.toList)
  match hole.isTactic, closed.isRenamed with
  | true, false => s!"exact {term}"
  | true, true => s!"(expose_names; exact {term})"
  | false, false => s!"({term})"
  | false, true => s!"(by expose_names; exact {term})"

/-- The name of the innermost `have` around a position. -/
private def haveName? (command : Syntax) (position : String.Pos.Raw) : Option Name := Id.run do
  let mut found := none
  for stx in command.topDown do
    if stx.isOfKind ``Parser.Term.letIdDecl && stx.getRange?.any (·.contains position) then
      found := (stx[0].find? (·.isIdent)).map (·.getId) |>.filter (!·.isAnonymous)
  return found

/-- The state holds the full names that are taken. -/
abbrev NamingM := StateRefT NameSet IO

/-- Say the theorem is `foo`. The `sorry` of `have key` becomes `foo_key`, and others become `foo_1`, `foo_2`, …. -/
private def freshName (command : Elaborated) (hole : Hole) (stem : Name) (final : Environment) : NamingM Name := do
  let mut number := 0
  repeat
    number := number + 1
    let name := stem.appendAfter <| match haveName? command.stx (startOf hole.stx) with
      | some (.str _ label) => if number == 1 then s!"_{label}" else s!"_{label}_{number}"
      | _ => s!"_{number}"
    let full := fullName command.before name
    unless (← get).contains full || (findDeclared? final full).isSome || isReservedName final full do
      modify (·.insert full)
      return name
  return stem

private def sitesOf (command : Elaborated) (stem : Name) (final : Environment) : NamingM (Array Site) := do
  let holes := command.after.infoState.substituteLazy.get.trees.toArray.flatMap (holesIn ·)
  let groups := (holes.toList.mergeSort (startOf ·.stx ≤ startOf ·.stx)).splitBy (startOf ·.stx == startOf ·.stx)
  groups.toArray.filterMapM fun group => group.head?.mapM fun first => do
    let lift : ExceptT String NamingM (Array Lemma) := do
      if isStatement command.stx then throwThe String "It is the whole proof of `solution`: take a step first."
      unless ["sorry", "admit"].contains (command.input.extract (startOf first.stx) (stopOf first.stx)) do
        throwThe String "A macro wrote it: write `sorry` itself."
      let mut (seen, lemmas) := (#[], #[])
      for hole in group do
        let closed ← ExceptT.mk (liftM (hole.close command).run)
        if seen.contains closed.type then continue
        let name ← freshName command hole stem final
        let text ← ExceptT.mk (liftM (closed.state hole command.before name))
        (seen, lemmas) := (seen.push closed.type, lemmas.push { name, text, use := useOf hole closed name })
      return lemmas
    let lifted ← try lift.run catch fault => pure (Except.error s!"Lean failed to state it: {fault}")
    match lifted with
    | .ok lemmas => return { hole := first, lemmas }
    | .error reason => return { hole := first, reason }

/-- The command's lemmas, and then the command. -/
private def rewritten (input : Parser.InputContext) (command : Syntax) (sites : Array Site) : String :=
  let lifted := sites.filter (·.isLifted)
  let uses := lifted.map fun site => ⟨⟨startOf site.hole.stx, stopOf site.hole.stx⟩, site.replacement⟩
  String.join (lifted.flatMap (·.lemmas) |>.toList.map (·.text ++ "\n\n"))
    ++ edited input (startOf command) (stopOf command) uses

private abbrev Plan := Array (Elaborated × Array Site)

private def Plan.text (plan : Plan) (input : Parser.InputContext) : String :=
  edited input 0 input.endPos <| plan.map fun ({ stx, .. }, sites) => ⟨⟨startOf stx, stopOf stx⟩, rewritten input stx sites⟩

private def Site.refused (site : Site) (error : String) : Site :=
  if site.isLifted then { site with reason := s!"The file does not compile with a lemma in its place: {error}" }
  else site

/-- Puts back each `sorry` without which the command does not compile. -/
private def withoutCulprits (input : Parser.InputContext) (command : Elaborated) (sites : Array Site) :
    IO (Array Site) := do
  let attempt (sites : Array Site) := (tryText command.before (rewritten input command.stx sites)).run
  if (← attempt sites).isOk then return sites
  sites.foldlM (init := #[]) fun kept site => do
    unless site.isLifted do return kept.push site
    match ← attempt (kept.push site) with
    | .ok _ => return kept.push site
    | .error error => return kept.push (site.refused error)

private def Site.toJson (site : Site) (command : Elaborated) : Json :=
  let { line, column } := command.input.fileMap.toPosition (startOf site.hole.stx)
  let names := if site.isLifted then site.lemmas.map (toString <| fullName command.before <| Lemma.name ·) else #[]
  json% { line: $line, column: $column, lemmas: $names, reason: $(site.reason), use: $(site.replacement),
    start: $((startOf site.hole.stx).byteIdx), stop: $((stopOf site.hole.stx).byteIdx) }

/-- What became of each hole, and the commands that stand for this one. `unnamed` names an instance's lemmas. -/
def liftHoles (command : Elaborated) (unnamed : Name) (final : Environment) :
    NamingM (Array Json × Array Elaborated) := do
  let elaborate (sites : Array Site) :=
    elaborateAll (Parser.mkInputContext (rewritten command.input command.stx sites) "<workbench>") {} command.before
  let mut sites ← sitesOf command ((declaredName? command.stx).getD unnamed) final
  let mut lifted ← elaborate sites
  unless (errorsIn lifted).isEmpty do
    sites ← withoutCulprits command.input command sites
    lifted ← elaborate sites
  return (sites.map (·.toJson command), lifted)

/-- `target?` is the theorem that `solution` proves, after which its lemmas are named. -/
def extract (input : Parser.InputContext) (parser : Parser.ModuleParserState) (commands : Array Elaborated)
    (target? : Option Name) : IO Json := do
  let (some first, some last) := (commands[0]?, commands.back?) | return .null
  let firstError? (plan : Plan) : IO (Option String) := do
    unless plan.any (·.2.any (·.isLifted)) do return none
    let again ← elaborateAll (Parser.mkInputContext (plan.text input) input.fileName) parser first.before
    (errorsIn again)[0]?.mapM (·.data.toString)
  let proofs := commands.filter fun { stx, .. } => !isStatement stx || declaredName? stx == some `solution
  let stemOf (command : Elaborated) :=
    let declared := (declaredName? command.stx).getD `step
    if declared == `solution then target?.getD declared else declared
  let found ← (proofs.mapM fun each => return (each, ← sitesOf each (stemOf each) last.after.env)).run' {}
  let mut plan : Plan := found.filter (!·.2.isEmpty)
  if (← firstError? plan).isSome then
    plan ← plan.mapM fun (command, sites) => return (command, ← withoutCulprits input command sites)
    if let some error ← firstError? plan then
      plan := plan.map fun (command, sites) => (command, sites.map (·.refused error))
  let holes := plan.flatMap fun (command, sites) => sites.map (·.toJson command)
  return Json.mkObj [("code", plan.text input), ("holes", toJson holes)]

end Tools
