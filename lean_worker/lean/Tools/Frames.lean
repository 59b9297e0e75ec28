/-! How files leave a sandbox: through standard output, each as `<name> <size>\n<bytes>`. -/

def Tools.sendFolder (folder : System.FilePath) : IO Unit := do
  let out ← IO.getStdout
  for entry in ← folder.readDir do
    let bytes ← IO.FS.readBinFile entry.path
    out.putStr s!"{entry.fileName} {bytes.size}\n"
    out.write bytes
  out.flush
