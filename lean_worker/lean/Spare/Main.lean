import Spare.Globals
import Spare.Snapshot
import Spare.Turns
import Tools.Step

/-!
`judge step` with more orders. `import` and `restore` load a base before the job is chosen, print
`ready`, and then serve one job as `Tools.Job` describes. After the word `batch` they serve one `Turn` after
another, and `batch export` does so with compiled files. `save` writes a snapshot for `restore`.
-/

open Lean Elab Spare Tools

private def graftOnto (stock : Stock) : Importer := fun header input options trustLevel => do
  if header.isModule then throw "module"
  let env ← unsafe stock.graft header.imports options trustLevel
  return (env, checkDeprecatedImports env header.imports options input header.startPos {} header)

/-- Small proofs that bring the commonest code and data into memory. One that the base cannot compile just fails. -/
private def exercises : List String := [
  "theorem exercise (a b : Nat) (h : a < b) : 2 * a + 1 ≤ 2 * b ∧ ∃ c, c = a := by\n\
    have k : a + 0 = a := by simp\n\
    refine ⟨by omega, a, ?_⟩\n\
    rw [← k]",
  "def exercise (n : Nat) : Prop := n ≠ 0\ntheorem open_exercise : ∀ n : Int, n - n = 0 := by sorry",
  "theorem exercise (a b : ℝ) (h : a < b) : (a + 1) ^ 2 + 2 * a < a ^ 2 + 4 * b + 1 := by\n\
    have k : 0 ≤ a ^ 2 := by positivity\n\
    norm_num\n\
    linarith"]

private def exercise (env : Environment) (text : String) : IO Unit := do
  let first ← runCommands (Parser.mkInputContext text "<exercise>") {} (env.setMainModule `Exercise)
  discard <| IO.wait (← (Language.toSnapshotTree first.get).waitAll)

private def serve (base : Base) : IO Unit := do
  let stock ← Stock.new base
  say "ready"
  let job ← IO.asTask (readJson Job) .dedicated
  -- While jobs queue up, one comes at once, and exercises would only cost time.
  discard <| IO.waitAny [job.map (sync := true) fun _ => (), ← BaseIO.asTask (IO.sleep 200) .dedicated]
  unless ← IO.hasFinished job do
    -- With nothing to add, it only brings the tables that it reads into memory.
    discard (unsafe stock.graft base.env.header.imports {} 0).run
  for text in exercises do
    unless ← IO.hasFinished job do exercise base.env text
  unsafe (← IO.ofExcept (← IO.wait job)).run (graftOnto stock)

private structure Turn where
  job : Job
  /-- Modules whose files are new since the last turn. -/
  linked : Array Name
  deriving FromJson

private unsafe def serveBatch (base : Base) : IO Unit := do
  let stock ← Stock.new base
  inTurns Turn (restore := ← saveGlobals base.env) fun { job, linked } => do
    stock.forget linked
    job.run (graftOnto stock) (atEnd := sayEnd)

private def load (modules : List String) : IO Base :=
  let implicit : Array Import := #[{ module := `Init }, { module := `Init, isMeta := true }]
  Base.load (implicit ++ modules.toArray.map fun module => ({ module := module.toName } : Import))

unsafe def main (_ : List String) : IO Unit := do
  searchPathRef.set (← addSearchPathFromEnv [])
  enableInitializersExecution
  match ← readOrder with
  | "import" :: modules => serve (← load modules)
  | ["restore", folder] => serve (← Base.restore folder)
  | "batch" :: "import" :: modules => serveBatch (← load modules)
  | ["batch", "restore", folder] => serveBatch (← Base.restore folder)
  | ["batch", "export"] => inTurns (Array System.FilePath) fun parts => do say "started"; exportModule parts; sayEnd
  | "save" :: modules => (← load modules).save "."; answer (sendFolder ".")
  | order => coldStep order
