import Tools.Print

/-! What a published definition declares, for search. No verdict depends on it. -/

open Lean Check

namespace Tools

private def maxHeartbeats := 20000 * 1000

/-- The checker has none of the tables in which Lean notes what it has generated. -/
private def isGenerated (name : Name) : Bool :=
  name.isInternalDetail || isPrivateName name || name.components.any [
    `below, `brecOn, `casesOn, `congr_simp, `ctorElim, `ctorElimType, `ctorIdx, `elim, `eq_def, `inj, `injEq,
    `noConfusion, `noConfusionType, `ofNat_ctorIdx, `recOn, `sizeOf_spec, `toCtorIdx].contains

/-- For the module that `world` has just admitted from `bytes`. It stops early if printing takes long. -/
def declared (world : World) (closure : Nat) (bytes : ByteArray) : IO (Array Json) := do
  let names := (← IO.ofExcept (Export.read bytes)).decls.flatMap (·.signatures.map (·.name))
  let (shown, start) := ((toString <| world.shownName closure ·), ← IO.getNumHeartbeats)
  let mut found := #[]
  for name in names.filter (!isGenerated ·) do
    if (← IO.getNumHeartbeats) - start > maxHeartbeats then break
    let some info := (world.imported? closure name).bind (world.asWritten? closure ·.kernelName) | continue
    found := found.push <| Json.mkObj [
      ("name", toString name), ("type", ← printType world closure info.type),
      ("uses", toJson (info.type.getUsedConstants.map shown)),
      ("concludes", (info.type.getForallBody.getAppFn.constName?.map shown).getD "")]
  return found

end Tools
