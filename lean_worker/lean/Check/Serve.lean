import Check.Verdict
import Tools.Declared
import Tools.Difference
import Tools.Header

/-!
The long-lived checker. A request is a line of JSON and then `size` bytes; a reply is a line of JSON.
-/

open Lean

namespace Check

structure Request where
  op : String
  size : Nat
  key : Option String
  imports : Option (Array String)
  «theorem» : Option String
  disproof : Option Bool
  print : Option Bool
  deriving FromJson

private def reply (fields : List (String × Json)) : IO Unit := do
  let out ← IO.getStdout
  out.putStrLn (Json.mkObj fields).compress
  out.flush

private def refuse (refusal : Refusal) : IO Unit :=
  let names := (refusal.names.take 20).map fun name => toString (privateToUserName name)
  reply [("refused", refusal.code), ("names", toJson names), ("detail", refusal.detail)]

private def load (world : World) (faults : LibraryFaults) (request : Request) (bytes : ByteArray) : IO World := do
  let theorem? := request.theorem.map (·.toName)
  match ← (admit world faults request.key.get! request.imports.get! theorem? bytes).run with
  | .error refusal => refuse refusal; return world
  | .ok world =>
    let module := world.modules[world.modules.size - 1]!
    let stated := module.statement?.bind (world.kernel.find? ·.kernelName)
    let stated := stated.filter fun _ => request.print == some true
    let printed ← stated.mapM (Tools.printType world module.closure ·.type)
    let constants := (stated.elim #[] (·.type.getUsedConstants)).map (toString <| world.shownName module.closure ·)
    let declared ← if request.print == some true && theorem?.isNone then Tools.declared world module.closure bytes
      else pure #[]
    reply [("statement", printed.getD ""), ("constants", toJson constants), ("declared", toJson declared)]
    return world

private def judge (world : World) (faults : LibraryFaults) (request : Request) (bytes : ByteArray) : IO Unit := do
  match ← (attempt world faults request.key.get! request.imports.get! request.disproof.get! bytes).run with
  | .error refusal => refuse refusal
  | .ok attempt =>
    let claims := attempt.claims
    let accept := reply [("premises", toJson attempt.premises)]
    if claims.any fun claim => attempt.isLiteral claim && attempt.proves claim then return ← accept
    -- Comparing can take for ever. The worker waits a few seconds more, then stops this process.
    let print := Tools.printType attempt.world
    reply [("expected", ← print attempt.theirs attempt.goal.type),
      ("actual", ← print attempt.ours attempt.solution.type),
      ("difference", toJson (← Tools.firstDifference attempt)),
      ("namesakes", toJson (Tools.namesakes attempt))]
    if claims.any attempt.proves then accept else refuse { code := "mismatch" }

def serve (roots : Array Name) : IO Unit := do
  let library ← importModules (roots.map ({ module := · })) {} (leakEnv := true) (loadExts := true)
  let faults ← IO.mkRef {}
  let mut world : World := { library, kernel := library.toKernelEnv }
  let input ← IO.getStdin
  reply [("ready", true)]
  repeat
    let line ← input.getLine
    if line.isEmpty then break
    let request : Request ← IO.ofExcept (Json.parse line >>= fromJson?)
    let bytes ← if request.size == 0 then pure .empty else input.read request.size.toUSize
    match request.op with
    | "header" => reply (← Tools.readHeader library (String.fromUTF8! bytes))
    | "tokens" => reply [("tokens", toJson (Tools.readTokens library (String.fromUTF8! bytes)))]
    | "repeated" => reply [("repeated", toJson (← Tools.repeatedImports library (String.fromUTF8! bytes)))]
    | "load" => world ← load world faults request bytes
    | "verify" => discard (load world faults request bytes)
    | "judge" => judge world faults request bytes
    | op => throw (.userError s!"unknown request {op}")

end Check
