import Lean.Elab.Command

/-!
What a publication may not hold: anything that runs its author's code or rewrites existing syntax.
Commands are allowed by name, so one that a library adds is refused until it is listed here.
-/

open Lean

namespace Tools

/-- What may stand before `in`: commands that declare nothing, since `isProgram` looks only between commands. -/
private def scopeCommands : List String := [
  "open", "variable", "variable?", "universe", "include", "omit", "attribute", "set_option", "unset_option", "seal",
  "unseal", "suppress_compilation", "unsuppress_compilation"]

/-- These name a new set of lemmas, and Lean supplies the code. -/
private def attributeCommands : List String := [
  "register_simp_attr", "register_sym_simp_attr", "register_grind_attr", "register_label_attr"]

private def declarativeCommands : List String := scopeCommands ++ attributeCommands ++ [
  "theorem", "lemma", "def", "abbrev", "instance", "example", "opaque", "axiom", "structure", "class", "inductive",
  "coinductive", "mutual", "deriving", "irreducible_def", "alias", "recall", "unif_hint",
  "grind_pattern", "initialize_simps_projections", "mk_iff_of_inductive_prop", "compile_inductive%", "compile_def%",
  "notation", "notation3", "infix", "infixl", "infixr", "prefix", "postfix", "scoped",
  "namespace", "section", "end", "export",
  "/-!", "add_decl_doc", "library_note", "#adaptation_note", "recommended_spelling",
  "#check", "#check_failure", "#print", "#reduce", "#synth", "#guard_msgs", "assert_not_exists", "assert_not_imported"]

private def evaluatingWords : List String := [
  "by_elab", "run_tac", "run_conv", "eval%", "include_str", "idbg", "native_decide", "bv_decide", "bv_decide?",
  "bv_check", "epr", "plausible"]

/-- Attributes that hand a constant to the parser, the elaborator, the printer or the compiler. -/
private def registersCode (name : String) : Bool :=
  ["macro", "tactic", "init", "extern", "export", "implemented_by", "csimp", "cpass", "computed_field", "norm_num",
    "positivity", "quot_precheck", "env_linter", "widget_module", "server_rpc_method", "try_suggestion"].contains name
  || ["builtin_", "doc_"].any (name.startsWith ·)
  || ["_elab", "_parser", "_parser_attribute_hooks", "delab", "unexpander", "formatter", "parenthesizer", "proc",
    "_tactic", "_handler", "code_action", "code_action_provider"].any (name.endsWith ·)

private def modifierKinds : List Name := [
  ``Parser.Command.declModifiers, ``Parser.Command.docComment, ``Parser.Command.sectionHeader,
  ``Parser.Term.attributes, ``Parser.Term.attrKind]

/-- The first word of a command or an attribute, after any modifiers. -/
partial def keyword? : Syntax → Option String
  | .atom _ word => word.trimAscii.copy
  | .ident _ _ name _ => toString name.eraseMacroScopes
  | .node _ kind children => if modifierKinds.contains kind then none else children.findSome? keyword?
  | .missing => none

/-- Only an admin's definition can add a command, and the admin answers for it. -/
private def isPlatformCommand (env : Environment) (kind : Name) : Bool :=
  (env.getModuleIdxFor? kind).any (env.header.modules[·.toNat]!.module.getRoot == `Definitions)

/-- What the parser has read as a command in this one, itself included. Their kinds may be in no table. -/
private partial def commandsIn (command : Syntax) : Array Syntax :=
  let inner := match command.getKind with
    | `choice => command.getArgs
    | ``Parser.Command.in => #[command[0], command[2]]
    | ``Parser.Command.mutual => command[1].getArgs
    | ``guardMsgsCmd | `Mathlib.Tactic.scopedNS => #[command.getArgs.back!]
    | _ => #[]
  #[command] ++ inner.flatMap commandsIn

private def forbiddenCommand? (env : Environment) (command : Syntax) : Option String := do
  let word ← keyword? command
  if command.isOfKind ``Parser.Command.in then
    guard !(scopeCommands.contains word || isPlatformCommand env command[0].getKind)
    return s!"{word} … in"
  guard !(declarativeCommands.contains word || isPlatformCommand env command.getKind)
  return word

private def forbiddenNode? (env : Environment) (stx : Syntax) : Option String := do
  if let .atom _ word := stx then
    guard (evaluatingWords.contains word.trimAscii.copy)
    return word.trimAscii.copy
  let kind := stx.getKind
  -- The right side of a `notation` becomes a quotation, where `$(…)` would run.
  if stx.isQuot || stx.isAntiquot || stx.isAntiquotSplice || stx.isAntiquotSuffixSplice || stx.isTokenAntiquot then
    return "syntax quotation"
  if kind == ``Parser.Command.unsafe || kind == ``Parser.Term.unsafe then return "unsafe"
  if kind == ``Parser.Term.attrInstance || kind == ``Parser.Command.eraseAttr then
    let name ← keyword? stx[1]
    guard (registersCode name)
    return s!"@[{name}]"
  if stx[0].isToken "set_option" then
    -- Verso docstrings elaborate the code blocks inside them.
    let option := stx[1].getId.eraseMacroScopes.replacePrefix `weak .anonymous
    if [`debug, `doc, `interpreter].contains option.getRoot then return s!"set_option {option}"
  let commands ← (Parser.parserExtension.getState env).categories.find? `command
  guard (commands.kinds.contains kind)
  forbiddenCommand? env stx

/-- The first forbidden part of a command that has been parsed but not elaborated, and its name. -/
def forbiddenSyntax? (env : Environment) (command : Syntax) : Option (Syntax × String) := Id.run do
  for stx in command.topDown do
    if let some word := forbiddenNode? env stx then return some (stx, word)
  return (commandsIn command).findSome? fun stx => (forbiddenCommand? env stx).map (stx, ·)

/-- These commands make actions that are Lean's or the library's and not the author's: a printer, or an attribute. -/
partial def makesOwnPrograms (command : Syntax) : Bool :=
  if [``Parser.Command.in, ``guardMsgsCmd, `Mathlib.Tactic.scopedNS].contains command.getKind then
    makesOwnPrograms command.getArgs.back!
  else (keyword? command).any ("notation3" :: attributeCommands).contains

private def programTypes : List Name := [``Syntax, `ST.Out, `EST.Out]

/-- Whether unfolding definitions could bring a type of programs into `type`. It evaluates nothing. -/
private def mayUnfoldToProgram (env : Environment) (type : Expr) : Bool := Id.run do
  let mut (pending, seen) := (type.getUsedConstants, ({} : NameSet))
  while let some name := pending.back? do
    pending := pending.pop
    if programTypes.contains name then return true
    if seen.contains name then continue
    seen := seen.insert name
    if let some (.defnInfo { value, .. }) := env.find? name then pending := pending ++ value.getUsedConstants
  return false

/--
Whether a constant is syntax or an action. No attribute is needed to have those run: `autoParam`
evaluates any constant of type `Syntax`, and tactics such as `aesop` take an action by name.
-/
def isProgram (info : ConstantInfo) : MetaM Bool := do
  unless info matches .defnInfo _ | .opaqueInfo _ do return false
  let evaluate := Meta.withTransparency .all <|
    Meta.forallTelescopeReducing info.type (whnfType := true) fun _ result => return programTypes.any result.isAppOf
  -- An irreducible type may stand for a computation that nobody is meant to run.
  tryCatchRuntimeEx (withTheReader Core.Context ({ · with maxHeartbeats := 2000 * 1000 }) (withCurrHeartbeats evaluate))
    fun _ => return mayUnfoldToProgram (← getEnv) info.type

end Tools
