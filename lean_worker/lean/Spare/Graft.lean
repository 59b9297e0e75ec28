module
public import Lean.Environment
import all Lean.Environment
import Lean.ScopedEnvExtension
import Lean.Compiler.InitAttr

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

private partial def visit (state : ImportState) (seen : Std.HashSet Name × Array Name) (next : Import) :
    Std.HashSet Name × Array Name :=
  let (marked, order) := seen
  if marked.contains next.module then (marked, order) else
    let imports := (state.moduleNameMap[next.module]?.bind (·.mainModule?)).elim #[] (·.imports)
    let (marked, order) := imports.foldl (visit state) (marked.insert next.module, order)
    (marked, order.push next.module)

@[extern c inline "(lean_array_set_core(#2, #3, #4), 0)"]
private opaque setInPlace {α : Type} (array : @& Array α) (index : USize) (value : α) : BaseIO UInt8

/--
`insert` into one of the base's two large tables, which it spoils for any other use. The real `insert`
would copy the table, and Lean would then walk the copy: together longer than a small proof takes.
-/
@[noinline] private unsafe def overwrite {β : Type} (table : Std.HashMap Name β) (name : Name) (value : β) :
    BaseIO (Std.HashMap Name β) := do
  let { size, buckets } := table.inner.inner
  let size := if table.contains name then size else size + 1
  let index := (Std.DHashMap.Internal.mkIdx buckets.size lcProof (hash name)).1
  let bucket ← Runtime.markPersistent (.cons name value ((buckets.uget index lcProof).erase name))
  discard (setInPlace buckets index bucket)
  return ⟨⟨{ size, buckets }, lcProof⟩⟩

/-- Fails if two modules declare one name in ways that Lean refuses. -/
private unsafe def addConstants (kernel : Kernel.Environment) (data irData : Array ModuleData) :
    ExceptT String IO (Std.HashMap Name ConstantInfo × Std.HashMap Name ModuleIdx) := do
  let mut (constants, owners) := (kernel.constants.map₁, kernel.const2ModIdx)
  for module in data, ir in irData, index in kernel.header.modules.size...* do
    for name in module.constNames, info in module.constants do
      if constants[name]?.all (subsumesInfo constants info) then constants ← overwrite constants name info
      else unless constants[name]?.all (subsumesInfo constants · info) do throw "clash"
    for name in module.constNames ++ ir.extraConstNames do
      unless owners.contains name do owners ← overwrite owners name index
  return (constants, owners)

private abbrev Entries := Array (Array EnvExtensionEntry)

/-- For each extension that these modules have entries of, those entries by module. -/
private def entriesOf (modules : Array ModuleData) : Std.HashMap Name Entries := Id.run do
  let mut found := {}
  for module in modules, index in 0...* do
    for (name, entries) in module.entries do
      found := found.alter name fun known => (known.getD (.replicate modules.size #[])).set! index entries
  return found

/-- Changes each extension's entries by module. The arrays for the IR and the server lack those of a library. -/
private unsafe def mapEntries (states : Array EnvExtensionState)
    (change : PersistentEnvExtension EnvExtensionEntry EnvExtensionEntry EnvExtensionState → Entries → Entries) :
    IO (Array EnvExtensionState) := do
  let extensions := (← persistentEnvExtensionsRef.get).filter (·.toEnvExtension.idx < states.size)
  return extensions.foldl (init := states) fun states extension =>
    extension.toEnvExtension.modifyStateImpl states fun state =>
      { state with importedEntries := change extension state.importedEntries }

/-- Most extensions have no entries at all, and share one array. -/
private unsafe def appendEntries (states : Array EnvExtensionState) (first : Nat) (modules : Array ModuleData) :
    IO (Array EnvExtensionState) :=
  let (entries, nothing) := (entriesOf modules, Array.replicate (first + modules.size) #[])
  mapEntries states fun extension old =>
    let new := entries.getD extension.name (nothing.extract first)
    if new.all (·.isEmpty) && old.all (·.isEmpty) then nothing else Array.mkEmpty nothing.size ++ old ++ new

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

private unsafe def updateStates (env : Environment) (modules : Array ModuleData) (opts : Options) : IO Environment := do
  let (added, scopedExtensions) := (entriesOf modules, ← scopedEnvExtensionsRef.get)
  (← persistentEnvExtensionsRef.get).foldlM (init := env) fun env extension => do
    let some entries := added[extension.name]? | return env
    let old := extension.toEnvExtension.getStateImpl env.base.private.extensions
    let state ← match scopedExtensions.find? (·.ext.name == extension.name) with
      | some { descr, .. } => unsafeCast (resume descr (unsafeCast old.state) (unsafeCast entries.flatten) { env, opts })
      | none => extension.addImportedFn old.importedEntries { env, opts }
    let extensions := extension.toEnvExtension.setStateImpl env.base.private.extensions { old with state }
    return env.setCheckedSync { env.base.private with extensions }

/-- The environment of a file that is no `module`, or else why only a cold start can give it. It uses the base up. -/
public unsafe def Base.graft (base : Base) (imports : Array Import) (opts : Options)
    (trustLevel : UInt32) : ExceptT String IO Environment := ExceptT.mk <| withImporting <| ExceptT.run do
  let (_, state) ← (importModulesCore imports).run base.state
  unless (imports.foldl (visit state) ({}, #[])).2 == state.moduleNames do throw "order"
  let old := base.env.base.private
  let first := old.header.modules.size
  let added := (state.moduleNames.extract first).filterMap state.moduleNameMap.get?
  let (data, irData) := (added.filterMap (·.mainModule?), added.filterMap (·.irData?))
  unless data.size == added.size && irData.size == added.size do throw "fault"
  if (data ++ irData).any (·.entries.any (·.1 == regularInitAttr.ext.name)) then throw "initializer"
  let (constants, owners) ← addConstants old data irData
  let header : EnvironmentHeader := {
    trustLevel, imports
    modules := (state.moduleNames.filterMap state.moduleNameMap.get?).map (·.toEffectiveImport)
    moduleData := old.header.moduleData ++ data
    regions := old.header.regions ++ added.flatMap fun module => (module.parts ++ module.irParts).map (·.2) }
  let kernel := { old with
    header, constants.map₁ := constants, const2ModIdx := owners
    extensions := ← appendEntries old.extensions first data
    irBaseExts := ← appendEntries old.irBaseExts first irData }
  let env ← Runtime.markPersistent {
    base.private := kernel
    base.public := { base.env.base.public with const2ModIdx := owners, header := { header with regions := #[] } }
    serverBaseExts := ← mapEntries base.env.serverBaseExts fun extension _ =>
      (extension.toEnvExtension.getStateImpl kernel.extensions).importedEntries
    importRealizationCtx? := none : Environment }
  let env ← Runtime.markPersistent (← updateStates env data opts)
  return { env with importRealizationCtx? := some { env := unsafeCast env, opts, realizeMapRef := ← IO.mkRef {} } }

end Spare
