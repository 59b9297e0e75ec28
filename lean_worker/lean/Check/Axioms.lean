import Lean.Util.PtrSet
import Check.State

/-!
What a declaration rests on. This runs before the kernel sees anything, because the kernel would
run compiled code for `Lean.reduceBool`. Lean's own `collectAxioms` and `getUsedConstants` both
miss cases, so neither is used.
-/

open Lean

namespace Check

def allowedAxioms : List Name := [``propext, ``Classical.choice, ``Quot.sound]

private unsafe def mentionsImpl (roots : Array Expr) : Array Name := Id.run do
  let mut (pending, seen, names) := (roots, mkPtrSet (α := Expr), #[])
  while let some e := pending.back? do
    pending := pending.pop
    if seen.contains e then continue
    seen := seen.insert e
    match e with
    | .const name _ => names := names.push name
    | .proj name _ a => names := names.push name; pending := pending.push a
    | .app a b | .lam _ a b _ | .forallE _ a b _ => pending := pending.push a |>.push b
    | .letE _ a b c _ => pending := pending.push a |>.push b |>.push c
    | .mdata _ a => pending := pending.push a
    | _ => pure ()
  return names

@[implemented_by mentionsImpl] opaque mentions (roots : Array Expr) : Array Name

/-- The constants that one's meaning is given in. Proofs have none. -/
def parts (info : ConstantInfo) : Array Name :=
  mentions #[info.type] ++ match info with
    | .defnInfo { value, .. } => mentions #[value]
    | .inductInfo { ctors, .. } => ctors.toArray
    | _ => #[]

/-- For library constants walked so far: the forbidden constant that each rests on, if any. -/
abbrev LibraryFaults := IO.Ref (Std.HashMap Name (Option Name))

partial def libraryFault (library : Environment) (faults : LibraryFaults) (name : Name) :
    BaseIO (Option Name) := do
  if let some known := (← faults.get)[name]? then return known
  let some info := library.find? name | return some name
  let firstFault (terms : Array Expr) := (mentions terms).findSomeM? (libraryFault library faults)
  if info.isUnsafe || info.isPartial || name == `Lean.reduceBool || name == `Lean.reduceNat then return some name
  -- A mutual block refers to itself, so it is walked as one, under its first type's name.
  let fault ← match info with
    | .axiomInfo _ => return if allowedAxioms.contains name then none else some name
    | .ctorInfo ctor => return ← libraryFault library faults ctor.induct
    | .recInfo recursor => return ← libraryFault library faults recursor.all.head!
    | .inductInfo type =>
      if type.all.head! != name then return ← libraryFault library faults type.all.head!
      faults.modify (·.insert name none)
      let members := type.all.flatMap fun member => match library.find? member with
        | some (.inductInfo member) => member.name :: member.ctors
        | _ => []
      firstFault (members.filterMap library.find? |>.map (·.type)).toArray
    | _ => firstFault (#[info.type] ++ (info.value? (allowOpaque := true)).toArray)
  faults.modify (·.insert name fault)
  return fault

def Export.mentions (data : Export) (roots : Array Nat) : Array Name := Id.run do
  let mut (pending, seen, names) := (roots, ({} : Std.HashSet Nat), #[])
  while let some index := pending.back? do
    pending := pending.pop
    if seen.contains index then continue
    seen := seen.insert index
    let term := data.terms[index]!
    if let some name := term.constant? then names := names.push name
    pending := pending ++ term.children
  return names

/-- The declarations that mention one of `names` themselves, used or not. -/
def Export.users (data : Export) (names : Array Name) : Array Name :=
  let holds := data.terms.foldl (init := #[]) fun (holds : Array Bool) term =>
    holds.push (term.constant?.any names.contains || term.children.any (holds[·]!))
  data.decls.filter (·.roots.any (holds[·]!)) |>.map (·.name)

structure Walk where
  /-- The declarations reached, each after those that it mentions. -/
  order : Array Nat := #[]
  /-- `none` while a declaration is being walked. -/
  premises : Std.HashMap Nat (Option Premises) := {}
  axioms : NameSet := {}
  unchecked : NameSet := {}

/--
Walks from the declarations `starts`. A name is the module's own, or else an import's, or else the
library's. `assumed?` is the module's own platform theorem: the one axiom that it may hold.
-/
partial def walk (world : World) (faults : LibraryFaults) (data : Export) (closure : Nat)
    (assumed? : Option Name) (starts : Array Nat) : ExceptT Refusal BaseIO Walk := do
  let (_, result) ← (starts.forM (discard <| visit ·)).run {}
  unless result.unchecked.isEmpty do throw { code := "unsafe", names := result.unchecked.toArray }
  unless result.axioms.isEmpty do throw { code := "axioms", names := result.axioms.toArray }
  return result
where
  visit (index : Nat) : StateT Walk (ExceptT Refusal BaseIO) Premises := do
    let decl := data.decls[index]!
    match (← get).premises[index]? with
    | some (some known) => return known
    | some none => throw { code := "kernel", names := #[decl.name], detail := "it is defined in terms of itself" }
    | none => modify fun s => { s with premises := s.premises.insert index none }
    let mut premises : Premises := {}
    if decl.body matches .unchecked _ then
      modify fun s => { s with unchecked := s.unchecked.insert decl.name }
    else
      if assumed? == some decl.name then premises := {world.modules.size}
      else if decl.body matches .axiom then modify fun s => { s with axioms := s.axioms.insert decl.name }
      for name in data.mentions decl.roots do
        if let some owner := data.owner[name]? then
          unless owner == index && decl.body matches .inductive .. do
            premises := premises.union (← visit owner)
        else if let some constant := world.imported? closure name then
          premises := premises.union constant.premises
        else if (world.library.find? name).isNone then
          throw { code := "kernel", names := #[decl.name], detail := s!"it mentions the unknown constant `{name}`" }
        else if let some fault ← libraryFault world.library faults name then
          if world.library.find? fault matches some (.axiomInfo _) then
            modify fun s => { s with axioms := s.axioms.insert fault }
          else modify fun s => { s with unchecked := s.unchecked.insert fault }
    modify fun s => { s with order := s.order.push index, premises := s.premises.insert index premises }
    return premises

end Check
