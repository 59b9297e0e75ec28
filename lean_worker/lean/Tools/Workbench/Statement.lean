import Tools.Workbench.Holes

/-! Writes a hole's goal as a theorem. Printing can lose information, so each text is read back and compared. -/

open Lean Elab Meta

namespace Tools

private def switchedOn (names : List Name) (options : Options) : Options := names.foldl (·.set · true) options

/-- From the easiest to read to the most exact. -/
private def styles : List (Options → Options) :=
  let typed := [`pp.funBinderTypes, `pp.coercions.types, `pp.letVarTypes, `pp.structureInstanceTypes]
  [id, switchedOn typed, switchedOn (`pp.numericTypes :: typed), switchedOn (`pp.analyze :: typed),
    switchedOn (`pp.explicit :: typed), switchedOn [`pp.all]]

private def maxLength := 50000

/-- What follows the theorem's name. Hypotheses after a `let` stand right of the colon. -/
private def signature (closed : Closed) : MetaM Format := do
  forallBoundedTelescope closed.type (min closed.arguments.size closed.type.getNumHeadForalls) fun hypotheses goal => do
    let declared ← hypotheses.toList.mapM (·.fvarId!.getDecl)
    let groups := (declared.zip closed.arguments.toList).splitBy fun (a, _) (b, _) =>
      a.type == b.type && b.binderInfo.isExplicit
    let binders ← groups.mapM fun group => do
      let first := group.head!.1
      let inside := f!"{" ".intercalate (group.map (·.2))} : {← ppExpr first.type}"
      return .line ++ if first.binderInfo.isExplicit then inside.paren else inside.sbracket
    let whole := Format.group (.fill (.join binders) ++ " :" ++ .line ++ (← ppExpr goal))
    return Format.nest 4 whole

/-- `state`'s environment, so that only its notation is printed, and what the printer needs to show each `match`. -/
private def withMatchers (hole : Hole) (type : Expr) (state : Command.State) : IO Environment := do
  let isLater name := !state.env.contains name
  let matchers ← hole.context.runMetaM {} <| (type.getUsedConstants.filter isLater).filterMapM fun name => do
    let (.defnInfo declared, some info) := (← getConstInfo name, ← getMatcherInfo? name) | return none
    let (type, value) := (← unfolding isLater declared.type, ← unfolding isLater declared.value)
    return some ({ declared with type, value }, info)
  inTermElab state do
    for (declared, info) in matchers do
      addDecl (.defnDecl declared)
      Match.addMatcherInfo declared.name info
    getEnv

/-- Ways to write it in the scope of `state`. A proof inside the statement is printed, or left to stock tactics. -/
private def signatures (hole : Hole) (closed : Closed) (state : Command.State) (style : Options → Options) :
    IO (List String) := do
  let { opts, currNamespace, openDecls, .. } := state.scopes.head!
  let env ← withMatchers hole closed.type state
  let options := style (switchedOn [`pp.deepTerms, `pp.piBinderNames] opts) |>.set `pp.maxSteps maxLength
  let print (proofs : Bool) :=
    { hole.context with env, currNamespace, openDecls, options := options.set `pp.proofs proofs }.runMetaM {}
      (signature closed)
  let (withoutProofs, withProofs) := (← print false, ← print true)
  -- Where the printer breaks a line inside a `let`, the parser may not read on. Unbroken lines are the way out.
  return [100, maxLength].flatMap fun width =>
    let short := withoutProofs.pretty width (column := 30)
      |>.replace "⋯" "(by first | assumption | omega | simp_all | grind)"
    let long := withProofs.pretty width (column := 30)
    (if long.length < 2 * short.length then [long, short] else [short, long]).filter (·.length < maxLength)

/--
A theorem called `name` that can stand where `state` is, with the text `following` after it. The kernel finds its type
equal to `closed`'s.
-/
def Closed.state (closed : Closed) (hole : Hole) (state : Command.State) (name : Name) (modifiers following := "") :
    IO (Except String String) := do
  let known ← inTermElab state Term.getLevelNames
  let universes := (collectLevelParams {} closed.type).params.toList.filter (!known.contains ·)
  let scope := state.scopes.head!
  let included := (scope.includedVars.filter (!scope.omittedVars.contains ·)).map (toString ·.eraseMacroScopes)
  let opening := (if included.isEmpty then "" else s!"omit {" ".intercalate included} in\n")
    ++ if closed.type.getUsedConstants.contains ``Classical.propDecidable then "open scoped Classical in\n" else ""
  let wanted ← hole.context.runMetaM {} (unfolding (!state.env.contains ·) closed.type)
  let mut (tried, firstError?) := ([], none)
  -- The last resort has recursors in place of `match`.
  for (type, style) in styles.map (closed.type, ·) ++ styles.map (wanted, ·) do
    for signature in ((← (signatures hole { closed with type } state style).toBaseIO).toOption.getD []) do
      if tried.contains signature then continue
      tried := signature :: tried
      let text := s!"{opening}{modifiers}theorem {name}{universesText universes}{signature} := by sorry"
      match ← (tryText state (text ++ following)).run with
      | .error error => firstError? := firstError? <|> some error
      | .ok env =>
        let some type := (findDeclared? env (fullName state name)).map ConstantInfo.type | continue
        if !type.hasSorry && Kernel.isDefEq env {} type wanted matches .ok true then return .ok text
  if closed.type.hasSorry then return .error "Its goal or a hypothesis holds another `sorry`."
  return .error s!"Lean cannot print its goal so that it reads back the same. {firstError?.getD ""}".trimAscii.copy

end Tools
