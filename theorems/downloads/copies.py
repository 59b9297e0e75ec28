"""The two changes that a download makes to its copy of a Lean file.

They find its tokens without Lean: a web process has none, and a stored module does not say which sections it leaves
open. `_root_.solution` would need no reading, but existing clients want `theorem solution` outside all namespaces.
Nothing here is trusted: a wrong guess makes the copy fail to compile.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from lean_worker import names

Token = re.Match[str]

_PART = f"«[^«»]*»|{names.IDENTIFIER_PART}"
_NAME = rf"(?:{_PART})(?:\.(?:{_PART}))*"
_LITERAL = r"""'(?:\\.|[^\\'])'|r(?P<hashes>#*)".*?(?:"(?P=hashes)|\Z)|"(?:\\.|[^"\\])*+"?"""
# After a dot or a backtick, a keyword is a name like any other.
_TOKEN = re.compile(rf"(?P<comment>--[^\n]*|/-.)|{_LITERAL}|(?P<name>{_NAME})|[.`]{_NAME}|\S", re.DOTALL)
_NESTING = re.compile("/-|-/")

_MODIFIERS = ("public", "meta")
_HEADER_WORDS = ("module", *_MODIFIERS, "import", "all")
# On the line of a `section`, these start the next command, and any other word is its name.
_COMMANDS = {"open", "variable", "universe", "set_option", "namespace", "section", "end", "def", "theorem", "lemma"}


def closed(text: str) -> str:
    """The text, ending outside all of its namespaces and beyond the reach of its variables."""
    scopes: list[list[str]] = []
    has_variables = False
    for word, following in pairwise(_tokens(f"{text}\n.")):  # the dot follows a last `end`
        has_variables |= word[0] in ("variable", "variable?")
        if word[0] in ("namespace", "section", "mutual"):
            scopes.append(_label(word, following))
        elif word[0] == "end":
            _leave(scopes, len(_label(word, following)))
    text = text.rstrip() + "".join(f"\nend {'.'.join(scope)}".rstrip() for scope in reversed(scopes))
    if not has_variables:
        return text
    body = max((token.end() for token in _header(text) if token[0] not in _MODIFIERS), default=0)
    return f"{text[:body]}\nsection\n{text[body:]}\nend".lstrip()


def _label(word: Token, following: Token) -> list[str]:
    """The parts of the name after the word. A scope without a name has one empty part."""
    is_beside = "\n" not in word.string[word.end() : following.start()] and following[0] not in _COMMANDS
    is_named = following["name"] and word[0] != "mutual" and (is_beside or word[0] == "namespace")
    return re.findall(_PART, following[0]) if is_named else [""]


def _leave(scopes: list[list[str]], parts: int) -> None:
    """`end B` ends half of `namespace A.B`, and `end A.B` ends both `namespace A` and `namespace B`."""
    while scopes and len(scopes[-1]) <= parts:
        parts -= len(scopes.pop())
    if scopes and parts:
        del scopes[-1][-parts:]


def with_portable_imports(text: str) -> str:
    pieces, end = [], 0
    for token in _header(text):
        parts = names.parts_of(token[0])
        if parts[:1] == (names.THEOREMS,) and names.portable(token[0]) != token[0]:
            pieces += [text[end : token.start()], names.printed(map(names.portable, parts))]
            end = token.end()
    return "".join(pieces) + text[end:]


def _header(text: str) -> Iterator[Token]:
    """With the modifiers of the first command, if it has any."""
    previous = ""
    for token in _tokens(text):
        if token[0] not in _HEADER_WORDS and previous not in ("import", "all"):
            return
        previous = token[0]
        yield token


def _tokens(text: str) -> Iterator[Token]:
    """All but comments and docstrings."""
    end = 0
    while token := _TOKEN.search(text, end):
        end, depth = token.end(), int(token[0].startswith("/-"))
        while depth and (mark := _NESTING.search(text, end)):
            end, depth = mark.end(), depth + (1 if mark[0] == "/-" else -1)
        if depth:
            return
        if not token["comment"]:
            yield token
