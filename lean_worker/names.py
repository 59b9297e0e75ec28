"""Lean identifiers, and the module names that the platform derives from them."""

import re
from collections.abc import Iterable

THEOREMS = "Theorems"
DEFINITIONS = "Definitions"
PLATFORM_ROOTS = (THEOREMS, DEFINITIONS)

# A module's files are named after it, and a file name holds 255 bytes.
MAX_NAME_BYTES = 220

# Lean's isIdFirst and isIdRest (Init/Meta/Defs.lean). λ, Π and Σ are keywords, × and ÷ operators.
_FIRST = (
    "A-Za-z_\u03b1-\u03ba\u03bc-\u03c9\u0391-\u039f\u03a1\u03a2\u03a4-\u03a9\u03ca-\u03fb\u1f00-\u1ffe\u2100-\u214f"
    "\U0001d49c-\U0001d59f\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u017f"
)
_REST = _FIRST + "0-9'!?\u2080-\u2089\u2090-\u209c\u1d62-\u1d6a\u2c7c"
IDENTIFIER_PART = f"[{_FIRST}][{_REST}]*"
_IDENTIFIER = re.compile(rf"{IDENTIFIER_PART}(?:\.{IDENTIFIER_PART})*")
_ANY_PART = f"«[^»]*»|{IDENTIFIER_PART}"
_MODULE_MENTION = re.compile(f"(Thm|Def)_[{_REST}]+")


def is_theorem_name(name: str) -> bool:
    return bool(_IDENTIFIER.fullmatch(name)) and len(name.encode()) <= MAX_NAME_BYTES


def printed(parts: Iterable[str]) -> str:
    """As Lean's `Name.toString` prints the name of a module."""
    return ".".join(part if re.fullmatch(IDENTIFIER_PART, part) else f"«{part}»" for part in parts)


def parts_of(name: str) -> tuple[str, ...]:
    """The other way round. Empty if it is no name."""
    if not re.fullmatch(rf"(?:{_ANY_PART})(?:\.(?:{_ANY_PART}))*", name):
        return ()
    return tuple(part.removeprefix("«").removesuffix("»") for part in re.findall(_ANY_PART, name))


def is_definition_name(name: str) -> bool:
    return bool(re.fullmatch(r"\w+", name, re.ASCII)) and len(name) <= MAX_NAME_BYTES


def theorem_module(name: str) -> str:
    return f"{THEOREMS}.Thm_{name.replace('.', '_')}"


def definition_module(name: str) -> str:
    return f"{DEFINITIONS}.Def_{name}"


def respelled(module: str) -> str:
    """The module that `Theorems.Thm_A.b` or `Theorems.A.b` is meant to be: `Theorems.Thm_A_b`."""
    root, _, name = module.replace("«", "").replace("»", "").partition(".")
    if root == THEOREMS:
        return theorem_module(name.removeprefix("Thm_"))
    return definition_module(name.removeprefix("Def_").replace(".", "_"))


def mentioned_modules(source: str) -> set[str]:
    """Every platform module that the text could be importing, and perhaps more. Only Lean reads headers."""
    roots = {"Thm": THEOREMS, "Def": DEFINITIONS}
    return {f"{roots[found[1]]}.{found[0]}" for found in _MODULE_MENTION.finditer(source)}


def portable(module: str) -> str:
    """`lean` imports a module with `?` or `!` in its name, but will not compile one. No other name has a `%`."""
    return module.replace("?", "%3F").replace("!", "%21")
