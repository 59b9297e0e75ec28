import Check.Serve
import Tools.Export
import Tools.Publish
import Tools.Survey

open Lean

private def modulesIn (file : String) : IO (Array Name) := return (← IO.FS.lines file).map (·.toName)

unsafe def main (args : List String) : IO Unit := do
  searchPathRef.set (← addSearchPathFromEnv [])
  enableInitializersExecution
  match args with
  | ["check", roots] => Check.serve (← modulesIn roots)
  | ["survey", modules] => Tools.survey (← modulesIn modules)
  | "export" :: kind :: parts => Tools.exportModule (parts.toArray.map (⟨·⟩)) (isSolution := kind == "solution")
  | "publish" :: file :: output :: module :: mode :: statement =>
    let statement? := if let [name, line] := statement then some ⟨name.toName, line.toNat!⟩ else none
    Tools.publish file output module.toName (screen := mode == "screen") statement?
  | _ => throw (.userError "usage: judge check | survey | export | publish …")
