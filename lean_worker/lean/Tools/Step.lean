import Tools.Project.Build

/-!
One untrusted step, in a process that may have been started long before it is needed. Its order comes
as a line of JSON on standard input: an array of words, such as `["export", "/job/Module.olean"]`.
-/

open Lean

namespace Tools

def readOrder : IO (List String) := readJson (List String)

/-- The steps that need nothing loaded ahead. -/
unsafe def coldStep : List String → IO Unit
  | ["compile"] => do (← readJson Job).run importCold
  | ["build"] => do (← readJson Build).run
  | "export" :: parts => answer (exportModule (parts.toArray.map (⟨·⟩)))
  | order => throw (.userError s!"unknown order {order}")

end Tools
