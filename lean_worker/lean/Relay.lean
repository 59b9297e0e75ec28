import Tools.Frames

/-!
`relay DIR PROGRAM ARGS…` runs a compiler inside its sandbox, then carries the files that it wrote
to `DIR` out through standard output. The compiler's own output goes to standard error. It imports
nothing of Lean's, so that it starts in a few milliseconds.
-/

partial def copy (source : IO.FS.Handle) (sink : IO.FS.Stream) : IO Unit := do
  let chunk ← source.read 65536
  unless chunk.isEmpty do
    sink.write chunk
    copy source sink

def main (args : List String) : IO UInt32 := do
  let folder :: program :: args := args | throw (.userError "usage: relay DIR PROGRAM ARGS…")
  IO.FS.createDirAll folder
  let child ← IO.Process.spawn { cmd := program, args := args.toArray, stdin := .null, stdout := .piped }
  copy child.stdout (← IO.getStderr)
  let status ← child.wait
  if status == 0 then Tools.sendFolder folder
  return status
