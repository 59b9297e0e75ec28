"""The two changes that a download makes to its copy of a Lean file.

They use regular expressions, since a web process has no Lean, and a stored module does not say which sections it
leaves open. Nothing here is trusted: a wrong guess makes the copy fail to compile.
"""

import re

from lean_worker import names

_COMMENT_OR_LITERAL = re.compile(
    r"""--[^\n]*|/-|(?<![\w'])'(?:\\.|[^\\'])'|\br(#*)".*?(?:"\1|\Z)|"(?:\\.|[^"\\])*+"?""", re.DOTALL
)
_NESTING = re.compile("/-|-/")
_HEADER = re.compile(r"(?:\s*+(?:module\b|prelude\b|(?:(?:public|meta)\s++)*+import\s+(?:all\s+)?\S+))*+")
_SCOPE = re.compile(r"(?<![\w.'`«?!])(namespace|section|mutual|end)(?![\w.'?!])[ \t]*(\S*)")
_THEOREM_MODULE = re.compile(r"(?<=\.)«?(Thm_[^\s«»/-]++)»?")


def closed(text: str) -> str:
    """The text, ending outside all of its namespaces and beyond the reach of its variables."""
    code = _code(text)
    scopes: list[str] = []
    for word, label in _SCOPE.findall(code):
        if word == "end":
            del scopes[-len(label.split(".")) :]
        else:
            scopes += label.split(".")
    text = text.rstrip() + "".join(f"\nend {scope}".rstrip() for scope in reversed(scopes))
    if not re.search(r"\bvariable\b", code):
        return text
    body = _header_length(code)
    return f"{text[:body]}\nsection\n{text[body:]}\nend".lstrip()


def with_portable_imports(text: str) -> str:
    def renamed(found: re.Match[str]) -> str:
        return found[0] if names.portable(found[1]) == found[1] else f"«{names.portable(found[1])}»"

    if all(names.portable(module) == module for module in names.mentioned_modules(text)):
        return text
    body = _header_length(_code(text))
    return _THEOREM_MODULE.sub(renamed, text[:body]) + text[body:]


def _header_length(code: str) -> int:
    header = _HEADER.match(code)
    assert header
    return header.end()


def _code(text: str) -> str:
    """With spaces in place of its comments and literals."""
    pieces, end = [], 0
    while found := _COMMENT_OR_LITERAL.search(text, end):
        pieces.append(text[end : found.start()])
        end, depth = found.end(), int(found[0] == "/-")
        while depth and (mark := _NESTING.search(text, end)):
            end, depth = mark.end(), depth + (1 if mark[0] == "/-" else -1)
        end = len(text) if depth else end
        pieces.append(" " * (end - found.start()))
    return "".join(pieces) + text[end:]
