import Lean.Util.InstantiateLevelParams
import Check.Axioms

/-!
Sends a module's declarations through the kernel, always as safe ones. A declaration that repeats
one which is already there becomes that constant, so that a structure from a problem's preamble and
its copy in a solution are one type, and a statement and its copy are one term.
-/

open Lean

namespace Check

partial def Export.build (data : Export) (resolve : Name → Name) (root : Nat) : Expr := (go root).run' {}
where
  go (index : Nat) : StateM (Std.HashMap Nat Expr) Expr := do
    if let some built := (← get)[index]? then return built
    let built ← match data.terms[index]! with
      | .bvar index => pure (.bvar index)
      | .sort level => pure (.sort level)
      | .const name levels => pure (.const (resolve name) levels)
      | .app fn arg => pure (.app (← go fn) (← go arg))
      | .lam binder info type body => pure (.lam binder (← go type) (← go body) info)
      | .pi binder info type body => pure (.forallE binder (← go type) (← go body) info)
      | .letIn binder nondep type value body => pure (.letE binder (← go type) (← go value) (← go body) nondep)
      | .lit value => pure (.lit value)
      | .proj struct field subject => pure (.proj (resolve struct) field (← go subject))
    modify (·.insert index built)
    return built

/-- `terms` are `decl.roots`, built. -/
private def declaration? (decl : Decl) (resolve : Name → Name) (terms : Array Expr) : Option Declaration :=
  let base : ConstantVal := { name := resolve decl.name, levelParams := decl.levelParams, type := terms[0]! }
  match decl.body with
  | .axiom => some (.axiomDecl { base with isUnsafe := false })
  | .definition _ hints => some (.defnDecl { base with value := terms[1]!, hints, safety := .safe })
  | .theorem _ => some (.thmDecl { base with value := terms[1]! })
  | .opaque _ => some (.opaqueDecl { base with value := terms[1]!, isUnsafe := false })
  | .unchecked _ => none
  | .inductive params _ types =>
    let built := Std.HashMap.ofList (decl.roots.zip terms).toList
    let types := types.toList.map fun (type, ctors) =>
      { name := resolve type.name, type := built[type.type]!
        ctors := ctors.toList.map fun ctor => { name := resolve ctor.name, type := built[ctor.type]! } }
    some (.inductDecl decl.levelParams params types (isUnsafe := false))

private def describe : Kernel.Exception → String
  | .declTypeMismatch .. => "its value does not have its type"
  | .thmTypeIsNotProp .. => "its type is not a proposition"
  | .deepRecursion => "checking it recurses too deeply"
  | .other message => (message.take 300).copy
  | _ => "it is not well typed"

/-- Asks for `P a → P b` by identity, with a work limit, so that no stranger's module can stall this one. -/
private def kernelEqual (kernel : Kernel.Environment) (levelParams : List Name) (a b : Expr) : Bool :=
  a == b || match Kernel.check (.ofKernelEnv kernel) {} a with
    | .error _ => false
    | .ok type =>
      let motive := Expr.forallE `x type (.sort .zero) .default
      let claim := .forallE `P motive (.forallE `h (.app (.bvar 0) a) (.app (.bvar 1) b) .default) .default
      let value := .lam `P motive (.lam `h (.app (.bvar 0) a) (.bvar 0) .default) .default
      let decl := .thmDecl { name := `_judge.equal, levelParams, type := claim, value }
      -- The limit counts all of a thread's work so far, so this gets a new thread.
      (Task.spawn (prio := .dedicated) fun _ => (kernel.addDeclCore 2000000 0 decl none).isOk).get

/--
Lean names a matcher, an embedded proof or an unnamed instance after its owner, so a statement has
`goal.match_1` where its copy has `solution.match_1`. Such a helper is looked up by its content too.
This only finds candidates: `repeats` decides.
-/
private def contentKey? (decl : Decl) (terms : Array Expr) : Option Name := do
  let isInstance (part : Name) := (part.toString.dropPrefix? "inst").any (!·.front.isLower)
  guard ((plainName decl.name).isInternalDetail || (plainName decl.name).components.any isInstance)
  let content ← match decl.body with
    | .definition .. => some terms
    | .theorem _ => some (terms.take 1)
    | _ => none
  let levels := decl.levelParams.map fun _ => Level.zero
  return .num `_content (hash (content.map (·.instantiateLevelParams decl.levelParams levels))).toNat

/--
Whether `decl`, with its own names read as `original`'s, says the same. Two proofs need only have
one type. The kernel unfolds definitions, so those are shared only when they are identical. The
exception is a solution's copy of its target's definition, which may hold other proofs: to compare
the statements without sharing it, the kernel would have to evaluate it.
-/
private def repeats (kernel : Kernel.Environment) (decl : Decl) (premises : Premises)
    (termsAs : Array Name → Array Expr) (isTargets : Bool) (original : Original) : Bool := Id.run do
  let infos := original.kernelNames.take decl.signatures.size |>.filterMap kernel.find?
  let some levelParams := infos[0]?.map ConstantInfo.levelParams | return false
  unless premises.toList == original.premises.toList && decl.levelParams.length == levelParams.length do return false
  let sameNames := decl.names.map plainName == original.decl.names.map plainName
  let theirs := infos.map (·.type) ++ infos.filterMap (·.value? (allowOpaque := true))
  let agree (equal : Expr → Expr → Bool) (count := theirs.size) :=
    let ours := (termsAs original.kernelNames).take count
    (theirs.take count).isEqv (ours.map (·.instantiateLevelParams decl.levelParams (levelParams.map .param))) equal
  return match decl.body, original.decl.body with
    | .definition .., .definition .. => agree (if isTargets then kernelEqual kernel levelParams else (· == ·))
    | .theorem _, .theorem _ => agree (· == ·) (count := 1)
    | .opaque _, .opaque _ => sameNames && agree (kernelEqual kernel levelParams)
    | .inductive p _ _, .inductive q _ _ => sameNames && p == q && agree (kernelEqual kernel levelParams)
    | _, _ => false

/--
Adds the walked declarations as the next module's. Gives the constants by their written names.
`target` is the closure of the problem that a solution is for.
-/
def replay (world : World) (data : Export) (closure : Nat) (walked : Walk) (target : Nat := 0) :
    Except Refusal (World × Std.HashMap Name Constant) := do
  let module := world.modules.size
  let mut world := world
  let mut own : Std.HashMap Name Constant := {}
  for index in walked.order do
    let decl := data.decls[index]!
    let refuse (detail : String) : Refusal := { code := "kernel", names := #[decl.name], detail }
    let premises := walked.premises[index]!.get!
    let names := decl.names
    let resolveAs (kernelNames : Array Name) : Name → Name :=
      let block := Std.HashMap.ofList (names.zip kernelNames).toList
      fun name => block[name]?.getD <| (own[name]? <|> world.imported? closure name).elim name (·.kernelName)
    let fresh := names.map (kernelName module)
    let terms := decl.roots.map (data.build (resolveAs fresh))
    if terms.any (·.hasLooseBVars) then throw (refuse "it has an unbound variable")
    let some declaration := declaration? decl (resolveAs fresh) terms | throw (refuse "it is unsafe")
    let kernel ← (world.kernel.addDeclCore 0 0 declaration none).mapError (refuse <| describe ·)
    unless fresh.all (kernel.find? · |>.isSome) do throw (refuse "it lists a recursor that it does not have")
    let termsAs (kernelNames : Array Name) :=
      if decl.body matches .inductive .. then decl.roots.map (data.build (resolveAs kernelNames)) else terms
    let keys := plainName decl.name :: (contentKey? decl terms).toList
    let earlier := keys.flatMap (world.originals.findD · [])
    let (targets, others) := earlier.partition fun original => world.timesMade target original.kernelNames[0]! > 0
    let isRepeated := repeats world.kernel decl premises termsAs
    let repeated? := targets.find? (isRepeated true) <|> others.find? (isRepeated false)
    if repeated?.isNone then world := { world with kernel }
    let kernelNames := repeated?.elim fresh (·.kernelNames)
    for key in keys do
      let known := world.originals.findD key []
      unless known.any (·.kernelNames == kernelNames) do
        world := { world with originals := world.originals.insert key (⟨decl, kernelNames, premises⟩ :: known) }
    let written := if repeated?.isSome then termsAs kernelNames else terms
    let value? := if decl.body matches .definition .. then written[1]? else none
    for name in names, kernelName in kernelNames, position in 0...names.size do
      own := own.insert name { kernelName, premises, assumed := decl.body matches .axiom }
      let maker : Maker := { module, name, levelParams := decl.levelParams, type? := written[position]?, value? }
      world := { world with makers := world.makers.insert kernelName (maker :: world.makers.findD kernelName []) }
  return (world, own)

end Check
