import Check.Serve
import Tools.Step
import Tools.Survey

open Lean

private def modulesIn (file : String) : IO (Array Name) := return (← IO.FS.lines file).map (·.toName)

unsafe def main (args : List String) : IO Unit := do
  searchPathRef.set (← addSearchPathFromEnv [])
  enableInitializersExecution
  match args with
  | ["check", roots] => Check.serve (← modulesIn roots)
  | ["survey", modules] => Tools.survey (← modulesIn modules)
  | ["step"] => Tools.coldStep (← Tools.readOrder)
  | _ => throw (.userError "usage: judge check | survey | step")
