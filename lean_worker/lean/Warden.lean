/-!
`warden NAMES PROGRAM ARGS…` is the first process of a container, so the container ends when it does.
It runs the program with only the environment variables in `NAMES`, and ends with the program, at a
limit, or when its own input closes: that is how it learns that the worker is done with it, or dead.
-/

@[extern "prctl"] opaque prctl (option : UInt32) (value : USize) : BaseIO UInt32

def PR_SET_DUMPABLE : UInt32 := 4

def report (outcome : String) : IO Unit := do
  IO.eprint s!"\nwarden: {outcome}\n"
  IO.Process.forceExit 0

/-- Input comes as `<size>\n<bytes>`, because a read returns only when it is full. -/
partial def forward (sink : IO.FS.Handle) : IO Unit := do
  let input ← IO.getStdin
  let some size := (← input.getLine).trimAscii.toNat? | return ()
  let bytes ← input.read size.toUSize
  discard (do sink.write bytes; sink.flush).toBaseIO
  forward sink

/-- A file of the container's own cgroup, by its name in version 2 and in version 1. -/
def cgroupFile (v2 v1 : String) : IO (Array String) :=
  IO.FS.lines s!"/sys/fs/cgroup/{v2}" <|> IO.FS.lines s!"/sys/fs/cgroup/{v1}"

def happened (event : String) (counters : Array String) : Bool :=
  counters.any fun line => line.startsWith s!"{event} " && line != s!"{event} 0"

/-- An engine that cannot set a limit only warns. No limit reads as "max", or as nearly 2^63. -/
def requireLimits : IO Unit := do
  for (v2, v1) in [("memory.max", "memory/memory.limit_in_bytes"), ("pids.max", "pids/pids.max")] do
    unless ((← cgroupFile v2 v1)[0]?.bind String.toNat?).any (· < 2 ^ 62) do
      throw (.userError "the engine does not limit memory and processes")

partial def watch (ending : IO (Option UInt32)) : IO Unit := do
  let status ← ending
  if happened "oom_kill" (← cgroupFile "memory.events" "memory/memory.oom_control") then report "memory"
  if happened "max" (← cgroupFile "pids.events" "pids/pids.events") then report "tasks"
  if let some status := status then report (toString status)
  IO.sleep 25
  watch ending

def guardProgram (args : List String) : IO Unit := do
  let names :: program :: args := args | throw (.userError "usage: warden NAMES PROGRAM ARGS…")
  -- The program runs as the same user, and could otherwise trace this process or hold its input open.
  if (← prctl PR_SET_DUMPABLE 0) != 0 then throw (.userError "the warden cannot protect itself")
  requireLimits
  unless ← System.FilePath.pathExists program do throw (.userError s!"there is no {program}")
  IO.eprint "warden: started\n"
  let env ← (names.splitOn ",").toArray.mapM fun name => return (name, ← IO.getEnv name)
  let child ← IO.Process.spawn { cmd := program, args := args.toArray, env, inheritEnv := false, stdin := .piped }
  let (input, child) ← child.takeStdin
  discard <| IO.asTask (prio := .dedicated) (try forward input finally IO.Process.forceExit (α := Unit) 0)
  watch child.tryWait

def main (args : List String) : IO Unit := do
  try guardProgram args catch fault => IO.eprintln fault
  IO.Process.forceExit 1  -- returning would wait for `forward`
