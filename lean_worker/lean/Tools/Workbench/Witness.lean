import Tools.Export
import Tools.Workbench.Needs

/-!
A witness is an export that the kernel accepts only where some constants mean what they mean here.

For `def two := 1 + 1` it holds a proof by identity of `∀ P, P two → P (1 + 1)`. It names `two` and does not declare it,
so the checker reads it with the `two` of a published module. It has no helper, binder name or private prefix. Two
texts of one meaning therefore have the same witness, byte for byte.
-/

open Lean

namespace Tools

/-- Stands for a proof of `False`, from which any auxiliary proof follows. The kernel finds all proofs of a fact equal. -/
private def given : Expr := .fvar ⟨`given⟩

private partial def plain (env : Environment) (isAuxiliary : Name → Bool) (e : Expr) : Expr :=
  let go := plain env isAuxiliary
  let rec visit (e : Expr) : MonadCacheT ExprStructEq Expr (ST IO.RealWorld) Expr := checkCache (ExprStructEq.mk e) fun _ =>
    match e with
    | .mdata _ inner => visit inner
    | .app a b => return .app (← visit a) (← visit b)
    | .lam _ a b info => return .lam `x (← visit a) (← visit b) info
    | .forallE _ a b info => return .forallE `x (← visit a) (← visit b) info
    | .letE _ a b c nondep => return .letE `x (← visit a) (← visit b) (← visit c) nondep
    | .proj type field a => return .proj (privateToUserName type) field (← visit a)
    | .const name levels => pure <| Id.run do
      if let (true, some info) := (isAuxiliary name, env.find? name) then
        if wasOriginallyTheorem env name then
          let motive := .lam `x (mkConst ``False) (go (info.instantiateTypeLevelParams levels)) .default
          return mkApp2 (.const ``False.rec [.zero]) motive given
        if info.hasValue then return go (info.instantiateValueLevelParams! levels)
      return .const (privateToUserName name) levels
    | _ => pure e
  unsafe unsafeBaseIO (visit e).run

/-- Gives the witness, and the constants that it names. -/
def witnessOf (env : Environment) (isAuxiliary : Name → Bool) (constants : Array ConstantInfo) :
    IO (String × Array Name) := do
  let claims := constants.map fun info =>
    let levelParams := (List.range info.levelParams.length).map fun index => Name.mkSimple s!"u{index}"
    let levels := levelParams.map Level.param
    let self := Expr.const (privateToUserName info.name) levels
    let type := plain env isAuxiliary (info.instantiateTypeLevelParams levels)
    let value := if info matches .defnInfo _ then plain env isAuxiliary (info.instantiateValueLevelParams! levels) else self
    let claim := Expr.forallE `P (.forallE `x type (.sort .zero) .default)
      (.forallE `x (.app (.bvar 0) self) (.app (.bvar 1) value) .default) .default
    let proof := Expr.lam `P claim.bindingDomain! (.lam `x (.app (.bvar 0) self) (.bvar 0) .default) .default
    ConstantInfo.thmInfo {
      name := `_witness ++ privateToUserName info.name, levelParams
      type := .forallE `x (mkConst ``False) (claim.abstract #[given]) .default
      value := .lam `x (mkConst ``False) (proof.abstract #[given]) .default }
  return (← exportText claims, claims.flatMap (·.type.getUsedConstants))

end Tools
