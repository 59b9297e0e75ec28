import Lean.Environment

/-!
Finds which of a library's built modules the checker can hold at once. A project may hold programs,
tests and other modules that clash with the rest; of two that clash, the one asked for first stays.
-/

open Lean

namespace Tools

private structure Survey where
  held : Std.HashMap Name Bool := {}
  constants : Std.HashMap Name ConstantInfo := {}
  imported : Std.HashSet Name := {}
  digests : Array (Name × UInt64) := #[]

private def readModule (module : Name) : IO ModuleData := do
  let base ← findOLean module
  let parts ← #[base, base.addExtension "server", base.addExtension "private"].filterM (·.pathExists)
  return (← readModuleDataParts parts).back?.elim default (·.1)

/-- What a constant means, apart from proofs. It tells builds apart, and is no defence against forgery. -/
private def digest (info : ConstantInfo) : UInt64 :=
  hash (info.name, info.levelParams, info.type, if let .defnInfo defn := info then some defn.value else none)

private def leaveOut (module : Name) (reason : String) : IO Bool := do
  IO.eprintln s!"{module}: {reason.replace "\n" " "}"
  return false

private partial def hold (module : Name) : StateRefT Survey IO Bool := do
  if let some known := (← get).held[module]? then return known
  modify fun s => { s with held := s.held.insert module false }
  let data ← try readModule module catch fault => return ← leaveOut module (toString fault)
  unless ← data.imports.allM (hold ·.module) do return ← leaveOut module "it imports a module that is left out"
  for info in data.constants do
    if let some other := (← get).constants[info.name]? then
      unless info.isTheorem && other.isTheorem && info.type == other.type do
        return ← leaveOut module s!"another module declares {info.name} too"
  modify fun s => {
    held := s.held.insert module true
    constants := data.constants.foldl (fun all info => all.insert info.name info) s.constants
    imported := s.imported.insertMany (data.imports.map (·.module))
    digests := s.digests.push (module, data.constants.foldl (· + digest ·) 0) }
  return true

/--
Prints a line for each held module: its digest, whether another held module imports it, and its name.
Standard error gets a line for each of the others, with the reason.
-/
def survey (modules : Array Name) : IO Unit := do
  let (_, { imported, digests, .. }) ← (modules.mapM hold).run {}
  for (module, digest) in digests do
    IO.println s!"{digest} {imported.contains module} {module}"

end Tools
