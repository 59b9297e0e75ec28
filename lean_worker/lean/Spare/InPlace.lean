module
public import Lean.Environment

/-!
Changes a base's large tables and arrays where they lie. Copying them, and Lean's walk over the copies,
would take longer than a small proof does. The base is persistent, so Lean itself never writes to it.
-/

open Lean

namespace Spare

/-- What puts the tables back as they were, the latest change first. -/
public abbrev Undo := IO.Ref (List (BaseIO Unit))

public def Undo.all (undo : Undo) : BaseIO Unit := do (← undo.modifyGet (·, [])).forM id

@[extern c inline "({ lean_object* old = lean_array_get_core(#2, #3); lean_array_set_core(#2, #3, #4); old; })"]
private opaque swap {α : Type} (array : @& Array α) (index : USize) (value : α) : BaseIO α := pure value

@[extern c inline "(lean_to_array(#2)->m_size = #3, 0)"]
private opaque setSize {α : Type} (array : @& Array α) (size : USize) : BaseIO UInt8

@[extern c inline "lean_array_capacity(#2)"]
private opaque capacity {α : Type} (array : @& Array α) : USize

/-- `insert`, which spoils the table for any other use until it is undone. -/
@[noinline] public unsafe def overwrite {β : Type} (undo : Undo) (table : Std.HashMap Name β) (name : Name)
    (value : β) : BaseIO (Std.HashMap Name β) := do
  let { size, buckets } := table.inner.inner
  let index := (Std.DHashMap.Internal.mkIdx buckets.size lcProof (hash name)).1
  let bucket := buckets.uget index lcProof
  let (size, rest) := if bucket.contains name then (size, bucket.erase name) else (size + 1, bucket)
  let old ← swap buckets index (← Runtime.markMultiThreaded (.cons name value rest))
  undo.modify (discard (swap buckets index old) :: ·)
  return ⟨⟨{ size, buckets }, lcProof⟩⟩

/-- Copies of a base's arrays with room at the end, by name. -/
public abbrev Copies (α : Type) := IO.Ref (Std.HashMap Name (Array α))

/-- `old ++ new` for persistent elements, which spoils what the last call with this name gave. -/
@[noinline] public unsafe def append {α : Type} (copies : Copies α) (name : Name) (old new : Array α) :
    BaseIO (Array α) := do
  let size := old.size + new.size
  let copy ← match (← copies.get)[name]?.filter (size.toUSize ≤ capacity ·) with
    | some copy => pure copy
    | none =>
      let copy ← Runtime.markPersistent (Array.mkEmpty (size + max 64 new.size) ++ old)
      copies.modify (·.insert name copy)
      pure copy
  discard (setSize copy size.toUSize)
  for element in new, index in old.size...* do
    Runtime.forget (← swap copy index.toUSize element)
  return copy

end Spare
