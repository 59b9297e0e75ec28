module
public import Lean.Environment
import all Lean.Environment
import Lean.ScopedEnvExtension
import Lean.Compiler.InitAttr
import Lean.Meta.Match.MatcherInfo
public import Spare.InPlace

/-!
Adds a job's remaining imports to a library that is loaded already, with the result that importing
all of them at once would have had. It follows Lean's `finalizeImport`, and needs its private fields.
-/

open Lean

namespace Spare

/-- The library modules with which a job's imports start, loaded. -/
public structure Base where
  env : Environment
  state : ImportState

public def Base.load (imports : Array Import) : IO Base := withImporting do
  let (_, state) ← (importModulesCore imports).run
  return { state, env := ← finalizeImport state imports {} (leakEnv := true) (loadExts := true) }

/-- The files that it maps. Each file of a group points into those before it. -/
public def Base.files (base : Base) : Array (Array System.FilePath) :=
  base.state.moduleNames.filterMap base.state.moduleNameMap.get? |>.flatMap fun module =>
    #[module.parts, module.irParts].map (·.map (·.2.filePath))

private abbrev Entries := Array (Array EnvExtensionEntry)

/-- By extension, from one graft to the next. -/
private structure KeptEntries where
  copies : Copies (Array EnvExtensionEntry)
  /-- Whether the base has no entries. -/
  blank : IO.Ref (Std.HashMap Name Bool)

private def KeptEntries.new : BaseIO KeptEntries := return { copies := ← IO.mkRef {}, blank := ← IO.mkRef {} }

/-- A base that takes one graft after another. Each spoils the environment that the one before gave. -/
public structure Stock where
  base : Base
  /-- The modules beyond the base that have been read. -/
  private read : IO.Ref (Std.HashMap Name ImportedModule)
  /-- Lists of imports that are known to give the base's modules in the base's order. -/
  private openings : IO.Ref (Array (Array Name))
  private undo : Undo
  private entries : KeptEntries
  private irEntries : KeptEntries

public def Stock.new (base : Base) : BaseIO Stock :=
  return {
    base, read := ← IO.mkRef {}, openings := ← IO.mkRef #[], undo := ← IO.mkRef []
    entries := ← KeptEntries.new, irEntries := ← KeptEntries.new }

/-- For names that stand for other files now. -/
public def Stock.forget (stock : Stock) (modules : Array Name) : BaseIO Unit :=
  stock.read.modify (modules.foldl (·.erase ·))

/-- As `importModulesCore` loads it for a file that is no `module`. -/
private def Stock.module (stock : Stock) (wanted : Import) : IO ImportedModule := do
  if let some module := (← stock.read.get)[wanted.module]? then return { module with isMeta := wanted.isMeta }
  let module := { wanted with
    importAll := true, isExported := false, irPhases := .all, hasData := true, needsIRTrans := false
    parts := ← readModuleDataPartsOfMod wanted.module, irParts := ← readIRPartsOfMod wanted.module }
  stock.read.modify (·.insert wanted.module module)
  return module

private structure Visit where
  marked : Std.HashSet Name := {}
  /-- The imports of the base's modules that come before any other module is loaded. -/
  opening : Array Name := #[]
  /-- The other modules, in Lean's order. -/
  added : Array ImportedModule := #[]

private partial def Stock.visit (stock : Stock) (seen : Visit) (next : Import) : IO Visit := do
  if seen.marked.contains next.module then return seen
  let seen := { seen with marked := seen.marked.insert next.module }
  if stock.base.state.moduleNameMap.contains next.module then
    return if seen.added.isEmpty then { seen with opening := seen.opening.push next.module } else seen
  let module ← stock.module next
  let seen ← (module.mainModule?.elim #[] (·.imports)).foldlM stock.visit seen
  return { seen with added := seen.added.push module }

private partial def Base.visit (base : Base) (seen : Std.HashSet Name × Array Name) (next : Name) :
    Std.HashSet Name × Array Name :=
  let (marked, order) := seen
  if marked.contains next then (marked, order) else
    let imports := (base.state.moduleNameMap[next]?.bind (·.mainModule?)).elim #[] (·.imports)
    let (marked, order) := imports.foldl (base.visit · ·.module) (marked.insert next, order)
    (marked, order.push next)

/-- The modules beyond the base, if Lean would load exactly the base before them. -/
private def Stock.beyondBase (stock : Stock) (imports : Array Import) : ExceptT String IO (Array ImportedModule) := do
  let { opening, added, .. } ← ExceptT.lift (imports.foldlM stock.visit ({} : Visit))
  unless (← stock.openings.get).contains opening do
    unless (opening.foldl stock.base.visit ({}, #[])).2 == stock.base.state.moduleNames do throw "order"
    stock.openings.modify (·.push opening)
  return added

/-- Fails if two modules declare one name in ways that Lean refuses. -/
private unsafe def addConstants (undo : Undo) (kernel : Kernel.Environment) (data irData : Array ModuleData) :
    ExceptT String IO (Std.HashMap Name ConstantInfo × Std.HashMap Name ModuleIdx) := do
  let mut (constants, owners) := (kernel.constants.map₁, kernel.const2ModIdx)
  for module in data, ir in irData, index in kernel.header.modules.size...* do
    for name in module.constNames, info in module.constants do
      if constants[name]?.all (subsumesInfo constants info) then constants ← overwrite undo constants name info
      else unless constants[name]?.all (subsumesInfo constants · info) do throw "clash"
    for name in module.constNames ++ ir.extraConstNames do
      unless owners.contains name do owners ← overwrite undo owners name index
  return (constants, owners)

/-- For each extension that these modules have entries of, those entries by module. -/
private def entriesOf (modules : Array ModuleData) : Std.HashMap Name Entries := Id.run do
  let mut found := {}
  for module in modules, index in 0...* do
    for (name, entries) in module.entries do
      found := found.alter name fun known => (known.getD (.replicate modules.size #[])).set! index entries
  return found

/-- Changes each extension's entries by module. The arrays for the IR and the server lack those of a library. -/
private unsafe def mapEntries (states : Array EnvExtensionState)
    (change : PersistentEnvExtension EnvExtensionEntry EnvExtensionEntry EnvExtensionState → Entries → IO Entries) :
    IO (Array EnvExtensionState) := do
  let extensions := (← persistentEnvExtensionsRef.get).filter (·.toEnvExtension.idx < states.size)
  extensions.foldlM (init := states) fun states extension => do
    let old := extension.toEnvExtension.getStateImpl states
    let importedEntries ← change extension old.importedEntries
    return extension.toEnvExtension.setStateImpl states { old with importedEntries }

/-- Most extensions have no entries at all, and share one array. -/
private unsafe def appendEntries (kept : KeptEntries) (states : Array EnvExtensionState)
    (first count : Nat) (entries : Std.HashMap Name Entries) : IO (Array EnvExtensionState) := do
  let { copies, blank } := kept
  let (noneNew, nothing) := (Array.replicate count #[], Array.replicate (first + count) #[])
  mapEntries states fun extension old => do
    let isBlank := (← blank.get)[extension.name]?.getD (old.all (·.isEmpty))
    blank.modify (·.insert extension.name isBlank)
    if isBlank && !entries.contains extension.name then return nothing
    append copies extension.name old (entries.getD extension.name noneNew)

/-- Goes on with `ScopedEnvExtension.addImportedFn` where the base's entries ended. -/
private def resume {α β σ} (descr : ScopedEnvExtension.Descr α β σ) (stack : ScopedEnvExtension.StateStack α β σ)
    (entries : Array (ScopedEnvExtension.Entry α)) : ImportM (ScopedEnvExtension.StateStack α β σ) := do
  let [{ state, .. }] := stack.stateStack | throw (.userError s!"{descr.name} has an open scope")
  let mut (state, scopedEntries) := (state, stack.scopedEntries)
  for entry in entries do
    match entry with
    | .global entry => state := descr.addEntry state (← descr.ofOLeanEntry state entry)
    | .scoped space entry => scopedEntries := scopedEntries.insert space (← descr.ofOLeanEntry state entry)
  return { stateStack := [{ state := descr.finalizeImport state }], scopedEntries }

private unsafe def insertAll {β : Type} (undo : Undo) (map : SMap Name β) (entries : Array (Name × β)) :
    BaseIO (SMap Name β) :=
  return { map with map₁ := ← entries.foldlM (fun table (name, value) => overwrite undo table name value) map.map₁ }

private unsafe def updateStates (undo : Undo) (env : Environment) (added : Std.HashMap Name Entries)
    (opts : Options) : IO Environment := do
  let scopedExtensions ← scopedEnvExtensionsRef.get
  (← persistentEnvExtensionsRef.get).foldlM (init := env) fun env extension => do
    let some entries := added[extension.name]?.map (·.flatten) | return env
    let old := extension.toEnvExtension.getStateImpl env.base.private.extensions
    let state : EnvExtensionState ←
      if let some { descr, .. } := scopedExtensions.find? (·.ext.name == extension.name) then
        unsafeCast (resume descr (unsafeCast old.state) (unsafeCast entries) { env, opts })
      -- Two tables that nearly every module adds to, and that are too large to build again.
      else if privateToUserName extension.name == `Lean.namespacesExt then
        let spaces := (unsafeCast entries : Array Name).map (·, Environment.Visibility.private)
        pure (unsafeCast (← insertAll undo (unsafeCast old.state) spaces))
      else if extension.name == Meta.Match.Extension.extension.name then
        let (own, known) : List Meta.Match.Extension.Entry × Meta.Match.Extension.State := unsafeCast old.state
        let matchers := (unsafeCast entries : Array Meta.Match.Extension.Entry).map fun entry => (entry.name, entry.info)
        pure (unsafeCast (own, { known with map := ← insertAll undo known.map matchers }))
      else extension.addImportedFn old.importedEntries { env, opts }
    let extensions := extension.toEnvExtension.setStateImpl env.base.private.extensions { old with state }
    return env.setCheckedSync { env.base.private with extensions }

private def ImportedModule.hasInitializer (module : ImportedModule) : Bool :=
  [module.mainModule?, module.irData?].any (·.any (·.entries.any (·.1 == regularInitAttr.ext.name)))

/--
The environment of a file that is no `module`, or else why this base cannot give it. The word `initializer`
is followed by the modules that the base would have to hold as well.
-/
public unsafe def Stock.graft (stock : Stock) (imports : Array Import) (opts : Options)
    (trustLevel : UInt32) : ExceptT String IO Environment := ExceptT.mk <| withImporting <| ExceptT.run do
  let { base, undo, .. } := stock
  undo.all
  let old := base.env.base.private
  let first := old.header.modules.size
  let added ← stock.beyondBase imports
  let (data, irData) := (added.filterMap (·.mainModule?), added.filterMap (·.irData?))
  unless data.size == added.size && irData.size == added.size do throw "fault"
  let initializing := added.popWhile (!ImportedModule.hasInitializer ·)
  unless initializing.isEmpty do
    throw (initializing.foldl (s!"{·} {·.module.toString (escape := false)}") "initializer")
  let (constants, owners) ← addConstants undo old data irData
  let header : EnvironmentHeader := {
    trustLevel, imports
    modules := old.header.modules ++ added.map (·.toEffectiveImport)
    moduleData := old.header.moduleData ++ data
    regions := old.header.regions ++ added.flatMap fun module => (module.parts ++ module.irParts).map (·.2) }
  let entries := entriesOf data
  let irEntries := if data.any (·.isModule) then entriesOf irData else entries
  let kernel := { old with
    header, constants.map₁ := constants, const2ModIdx := owners
    extensions := ← appendEntries stock.entries old.extensions first added.size entries
    irBaseExts := ← appendEntries stock.irEntries old.irBaseExts first added.size irEntries }
  let env : Environment := {
    base.private := kernel
    base.public := { base.env.base.public with const2ModIdx := owners, header := { header with regions := #[] } }
    serverBaseExts := ← mapEntries base.env.serverBaseExts fun extension _ =>
      return (extension.toEnvExtension.getStateImpl kernel.extensions).importedEntries
    importRealizationCtx? := none }
  let env ← updateStates undo env entries opts
  return { env with importRealizationCtx? := some { env := unsafeCast env, opts, realizeMapRef := ← IO.mkRef {} } }

end Spare
