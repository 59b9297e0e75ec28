import Lean

/-! Prints the theorems of a part of Lean's own library: each name, its statement's constants, and its proof's lemmas. -/

open Lean

def parts := [`Init.Data.Nat, `Init.Data.Int, `Init.Data.List, `Init.Data.Option]

#eval show CoreM Unit from do
  let env ← getEnv
  let isWritten name := !name.isInternal && (declRangeExt.find? (level := .server) env name).isSome
  for module in env.header.moduleNames, data in env.header.moduleData do
    if parts.any (·.isPrefixOf module) then
      for name in data.constNames do
        let some (.thmInfo info) := env.find? name | continue
        unless isWritten name do continue
        let lemmas := info.value.getUsedConstants.filter fun used =>
          isWritten used && env.find? used matches some (.thmInfo _)
        IO.println (toJson (name, info.type.getUsedConstants, lemmas)).compress
