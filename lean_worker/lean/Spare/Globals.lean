import Lean

/-!
What Lean and the library keep outside the environment. `exact?`, for one, indexes the imports once for
each process. A process that serves many files puts all of it back after each.
-/

open Lean

namespace Spare

/-- Every reference that this Lean makes when it starts. -/
local elab "builtinReferences%" : term => do
  let env ← getEnv
  let names := (Array.range env.header.modules.size).flatMap (builtinInitAttr.ext.getModuleEntries env) |>.map (·.1)
  let references ← names.filterMapM fun name => do
    let some { type, .. } := env.findConstVal? name | return none
    unless type.isAppOf ``IO.Ref do return none
    some <$> Meta.mkAppOptM ``unsafeCast #[type, mkConst ``NonScalar, mkConst name]
  Meta.mkArrayLit (mkConst ``NonScalar) references.toList

@[extern c inline "(!lean_is_scalar(#1) && lean_is_ref(#1))"]
private opaque isReference (value : @& NonScalar) : Bool

@[extern c inline "(!lean_is_scalar(#1) && lean_is_ctor(#1) ? lean_ctor_num_objs(#1) : 0)"]
private opaque fieldCount (value : @& NonScalar) : UInt32

@[extern c inline "({ lean_object* field = lean_ctor_get(#1, #2); lean_inc(field); field; })"]
private opaque field (value : @& NonScalar) (index : UInt32) : NonScalar := value

/-- A library may wrap one in a structure, such as a mutex or a cache. -/
private def referencesIn (value : NonScalar) : (depth : Nat) → Array NonScalar
  | 0 => #[]
  | depth + 1 =>
    if isReference value then #[value]
    else (Array.range (fieldCount value).toNat).flatMap fun index => referencesIn (field value index.toUInt32) depth

private unsafe def initializedReferences (env : Environment) : Array NonScalar :=
  (Array.range env.header.modules.size).flatMap fun module =>
    let entries := regularInitAttr.ext.getModuleEntries env module ++ regularInitAttr.ext.getModuleIREntries env module
    entries.flatMap fun (name, initializer) =>
      if initializer.isAnonymous then #[]
      else (env.evalConst NonScalar {} name (checkMeta := false)).toOption.elim #[] (referencesIn · 3)

/-- Gives the action that puts them back. -/
unsafe def saveGlobals (env : Environment) : BaseIO (BaseIO Unit) := do
  let references : Array (IO.Ref NonScalar) := unsafeCast (builtinReferences% ++ initializedReferences env)
  let saved ← references.mapM fun reference => return (reference, ← reference.get)
  return saved.forM fun (reference, value) => reference.set value

end Spare
