import Lean.Declaration
import Std.Data.HashMap

/-!
The export format (docs/judge.md) and its reader. The data is hostile: every index must point at an
earlier row, so terms are acyclic, and every number that reaches the kernel is bounded here.
-/

open Lean

namespace Check

def formatHeader := "prove2me-export 1\n"

/-- One node of a term. Subterms are indices into `Export.terms`. -/
inductive Term where
  | bvar (index : Nat)
  | sort (level : Level)
  | const (name : Name) (levels : List Level)
  | app (fn arg : Nat)
  | lam (binder : Name) (info : BinderInfo) (type body : Nat)
  | pi (binder : Name) (info : BinderInfo) (type body : Nat)
  | letIn (binder : Name) (nondep : Bool) (type value body : Nat)
  | lit (value : Literal)
  | proj (struct : Name) (field subject : Nat)
  deriving Inhabited

def Term.children : Term → List Nat
  | .app a b | .lam _ _ a b | .pi _ _ a b => [a, b]
  | .letIn _ _ a b c => [a, b, c]
  | .proj _ _ a => [a]
  | _ => []

def Term.constant? : Term → Option Name
  | .const name _ | .proj name _ _ => name
  | _ => none

structure Signature where
  name : Name
  type : Nat
  deriving Inhabited

inductive Body where
  | axiom
  | definition (value : Nat) (hints : ReducibilityHints)
  | theorem (value : Nat)
  | opaque (value : Nat)
  /-- Unsafe or partial code. It is searched for `sorry` and never enters the kernel. -/
  | unchecked (value : Nat)
  /-- A mutual block. The kernel makes the recursors; `nested` says how many beyond one per type. -/
  | inductive (params nested : Nat) (types : Array (Signature × Array Signature))
  deriving Inhabited

structure Decl extends Signature where
  levelParams : List Name
  body : Body
  deriving Inhabited

/-- The constants whose types are spelled out: all but the recursors. -/
def Decl.signatures (decl : Decl) : Array Signature :=
  match decl.body with
  | .inductive _ _ types => types.flatMap fun (type, ctors) => #[type] ++ ctors
  | _ => #[decl.toSignature]

def Decl.names (decl : Decl) : Array Name :=
  decl.signatures.map (·.name) ++ match decl.body with
    | .inductive _ nested types =>
      types.map (·.1.name.str "rec") ++ (Array.range nested).map fun i => decl.name.str s!"rec_{i + 1}"
    | _ => #[]

/-- Every term that the declaration holds: the types, then the value if there is one. -/
def Decl.roots (decl : Decl) : Array Nat :=
  decl.signatures.map (·.type) ++ match decl.body with
    | .definition value _ | .theorem value | .opaque value | .unchecked value => #[value]
    | _ => #[]

structure Export where
  terms : Array Term := #[]
  decls : Array Decl := #[]
  /-- For each constant, the index of the declaration that makes it. -/
  owner : Std.HashMap Name Nat := {}

private structure Reader where
  position : Nat
  names : Array Name := #[.anonymous]
  levels : Array Level := #[.zero]
  terms : Array Term := #[]
  decls : Array Decl := #[]

private abbrev ReadM := ReaderT ByteArray (EStateM String Reader)

private def byte : ReadM UInt8 := do
  let some value := (← read)[(← get).position]? | throw "the data ends too early"
  modify fun s => { s with position := s.position + 1 }
  return value

/-- A decimal number below `bound`, and the space or line feed after it. -/
private def number (bound : Nat := 1 <<< 32) : ReadM Nat := do
  let mut value := 0
  repeat
    let digit ← byte
    if digit == 32 || digit == 10 then break
    unless 48 ≤ digit && digit ≤ 57 do throw "expected a number"
    value := value * 10 + (digit - 48).toNat
    if value ≥ bound then break
  if value ≥ bound then throw "a number is out of range"
  return value

/-- Lean packs variable indices into 20 bits and aborts on more. -/
private def small : ReadM Nat := number ((1 <<< 20) - 1)

private def bytes : ReadM ByteArray := do
  let size ← number
  let start := (← get).position
  modify fun s => { s with position := start + size }
  discard byte
  return (← read).extract start (start + size)

private def text : ReadM String := do
  let some value := String.fromUTF8? (← bytes) | throw "text is not UTF-8"
  return value

/-- Halving keeps a literal with a million digits from taking quadratic time. -/
private partial def decimal (digits : ByteArray) (start stop : Nat) : Nat :=
  if stop - start ≤ 18 then digits.foldl (fun n d => n * 10 + (d - 48).toNat) 0 start stop
  else
    let middle := (start + stop) / 2
    decimal digits start middle * 10 ^ (stop - middle) + decimal digits middle stop

private def natural : ReadM Nat := do
  let digits ← bytes
  unless digits.data.all (fun d => 48 ≤ d && d ≤ 57) do throw "expected digits"
  return decimal digits 0 digits.size

private def name : ReadM Name := do
  let index ← number (← get).names.size
  return (← get).names[index]!

private def level : ReadM Level := do
  let index ← number (← get).levels.size
  return (← get).levels[index]!

private def term : ReadM Nat := do number (← get).terms.size

private def many {α} (item : ReadM α) : ReadM (Array α) := do
  let mut items := #[]
  for _ in [0:← small] do items := items.push (← item)
  return items

private def binderInfo : ReadM BinderInfo := do
  return #[.default, .implicit, .strictImplicit, .instImplicit][← number 4]!

private def hints : ReadM ReducibilityHints := do
  match ← number with
  | 0 => return .opaque
  | 1 => return .abbrev
  | height + 2 => return .regular height.toUInt32

private def signature : ReadM Signature := return ⟨← name, ← term⟩

private def addName (x : Name) : ReadM Unit := modify fun s => { s with names := s.names.push x }
private def addLevel (x : Level) : ReadM Unit := modify fun s => { s with levels := s.levels.push x }
private def addTerm (x : Term) : ReadM Unit := modify fun s => { s with terms := s.terms.push x }
private def addDecl (x : Decl) : ReadM Unit := modify fun s => { s with decls := s.decls.push x }

private def simple (body : ReadM Body) : ReadM Unit := do
  let levelParams := (← many name).toList
  addDecl { toSignature := ← signature, levelParams, body := ← body }

private def block : ReadM Unit := do
  let levelParams := (← many name).toList
  let params ← small
  let nested ← number 4096
  let types ← many (return (← signature, ← many signature))
  let some (first, _) := types[0]? | throw "an inductive block is empty"
  addDecl { toSignature := first, levelParams, body := .inductive params nested types }

private def rows : ReadM Unit := do
  repeat
    let tag ← byte
    discard byte
    match Char.ofUInt8 tag with
    | '.' => addName (.str (← name) (← text))
    | '#' => addName (.num (← name) (← natural))
    | '+' => addLevel (.succ (← level))
    | 'm' => addLevel (.max (← level) (← level))
    | 'i' => addLevel (.imax (← level) (← level))
    | 'u' => addLevel (.param (← name))
    | 'v' => addTerm (.bvar (← small))
    | 's' => addTerm (.sort (← level))
    | 'c' => addTerm (.const (← name) (← many level).toList)
    | 'a' => addTerm (.app (← term) (← term))
    | 'l' => addTerm (.lam (← name) (← binderInfo) (← term) (← term))
    | 'p' => addTerm (.pi (← name) (← binderInfo) (← term) (← term))
    | 'e' => addTerm (.letIn (← name) ((← number 2) == 1) (← term) (← term) (← term))
    | 'n' => addTerm (.lit (.natVal (← natural)))
    | 't' => addTerm (.lit (.strVal (← text)))
    | 'j' => addTerm (.proj (← name) (← small) (← term))
    | 'A' => simple (pure .axiom)
    | 'D' => simple (return .definition (← term) (← hints))
    | 'T' => simple (.theorem <$> term)
    | 'O' => simple (.opaque <$> term)
    | 'U' => simple (.unchecked <$> term)
    | 'I' => block
    | '$' => break
    | _ => throw "a row has an unknown tag"
  unless (← get).position == (← read).size do throw "data follows the end mark"

def Export.read (data : ByteArray) : Except String Export := do
  let header := formatHeader.toUTF8
  unless data.extract 0 header.size == header do throw "the format or its version is unknown"
  match rows.run data |>.run { position := header.size } with
  | .error reason state => throw s!"{reason} at byte {state.position}"
  | .ok _ { terms, decls, .. } =>
    let mut owner : Std.HashMap Name Nat := {}
    for decl in decls, index in [0:decls.size] do
      for name in decl.names do
        if name.isAnonymous || owner.contains name then throw s!"the name `{name}` is empty or declared twice"
        owner := owner.insert name index
    return { terms, decls, owner }

end Check
