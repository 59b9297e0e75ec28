import Lean.Compiler.InitAttr
import Spare.Graft

/-!
Saves a loaded base to a file, from which another run of this very program maps it back in a fraction
of the time. It does what `lean --incr-header-save` does, and keeps what a graft needs as well.
-/

open Lean System

namespace Spare

private structure Snapshot where
  base : Base
  /-- The modules with initializers, which every process must run for itself. -/
  initialized : Array Nat

unsafe def Base.save (base : Base) (folder : FilePath) : IO Unit := do
  let snapshot : Snapshot := { base, initialized := getRegularInitAttrModIdxs base.env }
  Runtime.forget (← CompactedRegion.save (folder / "base") `_base snapshot base.env.header.regions none true)
  discard <| CompactedRegion.save (folder / "files") `_files base.files #[] none

unsafe def Base.restore (folder : FilePath) : IO Base := do
  let (files, _) ← CompactedRegion.read (α := Array (Array FilePath)) (folder / "files") #[]
  let groups ← files.mapM fun group => group.foldlM (init := #[]) fun earlier file =>
    return earlier.push (← CompactedRegion.read (α := ModuleData) file earlier).2
  let regions := groups.flatten
  let ({ base, initialized }, _) ← CompactedRegion.read (α := Snapshot) (folder / "base") regions
  withImporting (runInitAttrsForModules base.env initialized {})
  return base

end Spare
