import Lean

/-!
`lean --run Blank.lean MODULE COUNT FILE...` takes COUNT proofs from the sources of a library, and puts `sorry` for
the proof of each `have` that states its type. It prints a line of JSON for each source: a file that imports MODULE,
and has up to four such proofs under new names. A proof that does not compile there is passed over.
-/

open Lean Elab

def contextWords := ["namespace", "section", "end", "open", "variable", "universe", "include", "omit", "set_option"]

def isContext (command : Syntax) : Bool :=
  command.getKind != ``Parser.Command.in && (contextWords.contains command.getKind.getString!
    || (!command.isOfKind ``Parser.Command.declaration && (command.find? (·.isOfKind ``Parser.Term.local)).isSome))

partial def haveProofs (stx : Syntax) : Array Syntax :=
  let declaration := stx.getArgs.find? (·.isOfKind ``Parser.Term.letDecl) |>.elim .missing (·[0])
  if stx[0].isToken "have" && declaration[3].isToken ":=" && !declaration[2].isNone then
    #[declaration[4]] ++ (stx.getArgs.filter (!·.isOfKind ``Parser.Term.letDecl)).flatMap haveProofs
  else stx.getArgs.flatMap haveProofs

def blanked? (input : Parser.InputContext) (declaration : Syntax) : Option String := do
  guard ((declaration[0].isToken "theorem" || declaration[0].isToken "lemma") && !(haveProofs declaration).isEmpty)
  let mut position ← declaration[1][0].getTailPos?
  let mut text := s!"theorem {declaration[1][0].getId.appendAfter "_blanked"}"
  for proof in haveProofs declaration do
    text := text ++ input.extract position (← proof.getPos?) ++ if proof[0].isToken "by" then "by sorry" else "sorry"
    position ← proof.getTailPos?
  return text ++ input.extract position (← declaration.getTailPos?)

def sample (env : Environment) (file : String) (most : Nat) : IO (Array String × Nat) := do
  let input := Parser.mkInputContext (← IO.FS.readFile file) file
  let mut (_, parser, _) ← Parser.parseHeader input
  let mut state := Command.mkState env {} (Options.empty.set `autoImplicit false)
  let mut (kept, count) := (#[], 0)
  while count < most do
    let { opts, currNamespace, openDecls, .. } := state.scopes.head!
    let (stx, next, _) :=
      Parser.parseCommand input { env := state.env, options := opts, currNamespace, openDecls } parser {}
    parser := next
    if Parser.isTerminalCommand stx then break
    let some text := if isContext stx then stx.getRange?.map fun r => input.extract r.start r.stop
      else blanked? input stx[1] | continue
    let fresh := { state with messages := {} }
    let after := (← IO.processCommands (Parser.mkInputContext text file) {} fresh).commandState
    unless after.messages.hasErrors do
      (state, kept, count) := (after, kept.push text, if isContext stx then count else count + 1)
  return (kept, count)

unsafe def main (arguments : List String) : IO Unit := do
  let module :: wanted :: files := arguments | throw (.userError "usage: MODULE COUNT FILE...")
  initSearchPath (← findSysroot)
  enableInitializersExecution
  let env ← importModules #[{ module := module.toName }] {} (loadExts := true)
  let mut left := wanted.toNat!
  for file in files do
    let (kept, count) ← sample env file (min left 4)
    if count > 0 then
      let code := "\n\n".intercalate (s!"import {module}" :: kept.toList)
      IO.println (Json.mkObj [("code", code), ("proofs", toJson count)]).compress
    left := left - count
    if left == 0 then break
