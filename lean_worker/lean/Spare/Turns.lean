import Tools.Job

/-!
One process that serves file after file, for a batch. Between two it makes sure that nothing is left of
the first, and ends if something is. The worker then runs the second file alone.
-/

open Lean System Tools

namespace Spare

/-- It waits for every task, queued or running. -/
@[extern c inline "(lean_finalize_task_manager(), lean_init_task_manager(), 0)"]
private opaque replaceThreads : BaseIO UInt8

@[extern "alarm"] private opaque alarm (seconds : UInt32) : BaseIO UInt32

private def maxGrowthKiB := 256 * 1024
private def secondsForTasks : UInt32 := 2

private def residentKiB : IO Nat := do
  let some line := (← IO.FS.lines "/proc/self/status").find? (·.startsWith "RssAnon:") | return 0
  return (String.ofList (line.toList.filter (·.isDigit))).toNat!

/-- The working folder, what is in it, the open files and the sandbox's processes. -/
private def surroundings : IO (FilePath × Array (Array String)) := do
  let names (folder : FilePath) := return (← folder.readDir).map (·.fileName)
  return (← IO.currentDir, #[← names ".", ← names "/proc/self/fd", (← names "/proc").filter (·.isNat)])

/-- A task that outlives its file must not print into the next one's output. Writing to the input fails. -/
private def endTasks : IO Unit := do
  discard (alarm secondsForTasks)
  redirecting 1 0 <| redirecting 2 0 <| discard replaceThreads
  discard (alarm 0)

def inTurns (α : Type) [FromJson α] (serve : α → IO Unit) (restore : BaseIO Unit := pure ()) : IO Unit := do
  let (clean, resident) := (← surroundings, ← residentKiB)
  repeat
    let order ← readJson α
    -- The kernel's limit counts all of a thread's work so far.
    IO.setNumHeartbeats 0
    serve order
    endTasks
    restore
    if (← surroundings) != clean || (← residentKiB) > resident + maxGrowthKiB then IO.Process.forceExit 0

end Spare
