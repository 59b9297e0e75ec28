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

private def declarativeCommands : List String := scopeCommands ++ [
  "theorem", "lemma", "def", "abbrev", "instance", "example", "opaque", "axiom", "structure", "class", "inductive",
  "coinductive", "mutual", "deriving", "irreducible_def", "alias", "recall", "unif_hint",
  "grind_pattern", "initialize_simps_projections", "mk_iff_of_inductive_prop", "compile_inductive%", "compile_def%",
  "notation", "notation3", "infix", "infixl", "infixr", "prefix", "postfix", "scoped",
  "namespace", "section", "end", "export",
  "/-!", "add_decl_doc", "library_note", "#adaptation_note", "recommended_spelling",
  "#check", "#print", "#synth", "assert_not_exists", "assert_not_imported"]

private def evaluatingWords : List String := [
  "by_elab", "run_tac", "run_conv", "eval%", "include_str", "idbg", "native_decide", "bv_decide", "bv_decide?",
  "bv_check", "plausible"]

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
  guard (commands.kinds.contains kind && !isPlatformCommand env kind)
  let word ← keyword? stx
  if kind == ``Parser.Command.in && !scopeCommands.contains word && !isPlatformCommand env stx[0].getKind then
    return s!"{word} … in"
  guard (kind != ``Parser.Command.in)
  guard !(declarativeCommands.contains word)
  return word

/-- The first forbidden part of a command that has been parsed but not elaborated, and its name. -/
def forbiddenSyntax? (env : Environment) (command : Syntax) : Option (Syntax × String) := Id.run do
  for stx in command.topDown do
    if let some word := forbiddenNode? env stx then return some (stx, word)
  return none

/-- `notation3` makes a printer for its notation, which is an action but not the author's. -/
partial def isNotation3 (command : Syntax) : Bool :=
  if command.isOfKind ``Parser.Command.in || command.isOfKind `Mathlib.Tactic.scopedNS then
    isNotation3 command.getArgs.back!
  else keyword? command == some "notation3"

/--
Whether a constant is syntax or an action. No attribute is needed to have those run: `autoParam`
evaluates any constant of type `Syntax`, and tactics such as `aesop` take an action by name.
-/
def isProgram (info : ConstantInfo) : MetaM Bool := do
  unless info matches .defnInfo _ | .opaqueInfo _ do return false
  Meta.withTransparency .all <| Meta.forallTelescopeReducing info.type (whnfType := true) fun _ result =>
    return [``Syntax, `ST.Out, `EST.Out].any result.isAppOf

end Tools
