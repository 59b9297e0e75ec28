"""Reads just enough Lean to order files and to cut a statement from its preamble.

Nothing here is trusted: a wrong guess makes the judge refuse the file.
"""

import inspect
import re
from collections.abc import Iterator
from dataclasses import dataclass

from lean_worker import names

_COMMENT_OR_LITERAL = re.compile(
    r"""--[^\n]*|/-|(?<![\w'])'(?:\\.|[^\\'])'|\br(#*)".*?(?:"\1|\Z)|"(?:\\.|[^"\\])*+"?""", re.DOTALL
)
_NESTING = re.compile("/-|-/")
_IMPORT = re.compile(r"\s*+(?:(?:module|prelude|public|meta)\s++)*+import\s+(?:all\s+)?(\S+)")
_LANDMARK = re.compile(
    r"(?<![\w.'`«?!])(?:(?:theorem|lemma)\s+(?P<theorem>[^\s:({\[⦃]+)"
    r"|(?P<scope>namespace|section|mutual|end)(?![\w.'?!])[ \t]*(?P<label>\S*))"
)
_DECLARATION = re.compile(r"\b(?:def|abbrev|theorem|lemma|instance|structure|class|inductive|opaque|notation)\b")
_MODIFIERS = re.compile(r"(?:(?:@\[[^\]]*\]|private|protected|public|noncomputable|nonrec)\s*)++|.*\sin")


@dataclass(frozen=True)
class Problem:
    name: str
    preamble: str
    statement: str
    docstring: str


class LeanText:
    def __init__(self, text: str) -> None:
        self.text = text
        self._asides = list(_comments_and_literals(text))
        pieces, position = [], 0
        for start, end in self._asides:
            pieces += [text[position:start], " " * (end - start)]
            position = end
        self._code = "".join(pieces) + text[position:]
        """The text with spaces in place of its comments and literals."""

    def platform_imports(self) -> list[str]:
        modules, position = [], 0
        while found := _IMPORT.match(self._code, position):
            modules.append(re.sub("[«»]", "", found[1]))
            position = found.end()
        return [each for each in dict.fromkeys(modules) if each.partition(".")[0] in names.PLATFORM_ROOTS]

    def module_docstring(self) -> str:
        return next((self._prose(*span) for span in self._asides if self.text.startswith("/-!", span[0])), "")

    def states_a_negation(self, name: str) -> bool:
        """Whether it has `NAME : ¬ …`, as a disproof does."""
        pattern = rf"(?<![\w']){re.escape(name)}(?:\.\{{[^}}]*\}})?\s*+:[\s(]*+(?:¬|Not\b)"
        return bool(re.search(pattern, self._code))

    def negates_anything(self) -> bool:
        return bool(re.search(r"[¬≠]|\b(?:Not|False)\b", self._code))

    def problem(self, module: str) -> Problem | None:
        """Cut the text before the theorem that gives `module` its name."""
        scopes: list[tuple[str, int]] = []
        """Each open namespace, or "" for a section, and where it opened."""
        for found in _LANDMARK.finditer(self._code):
            if found["scope"] == "end":
                del scopes[-len(found["label"].split(".")) :]
            elif found["scope"]:
                is_named = found["scope"] == "namespace"
                scopes += [(part if is_named else "", found.start()) for part in found["label"].split(".")]
            else:
                namespaces = [scope for scope in scopes if scope[0]]
                name = ".".join([*(part for part, _ in namespaces), found["theorem"].rstrip(".")])
                name = re.sub("[«»]", "", name.rpartition("_root_.")[2])
                if names.theorem_module(name) == module:
                    return self._cut(name, found.start(), namespaces[0][1] if namespaces else None)
        return None

    def _cut(self, name: str, keyword: int, namespace: int | None) -> Problem:
        start = line_end = keyword
        for line in reversed(self._code[:keyword].split("\n")):
            if line.strip():
                if not _MODIFIERS.fullmatch(line.strip()):
                    break
                start = line_end - len(line.lstrip())
            line_end -= len(line) + 1
        after_code = len(self._code[:start].rstrip())
        docstring = ""
        for opening, end in self._asides:
            if after_code <= opening < keyword and self.text.startswith("/--", opening):
                start, docstring = min(start, opening), self._prose(opening, end)
        # Solvers copy the preamble, and a `solution` inside a namespace would not count.
        if namespace is not None and not _DECLARATION.search(self._code, namespace, start):
            start = min(start, namespace)
        return Problem(name, self.text[:start].rstrip(), self.text[start:].rstrip(), docstring)

    def _prose(self, start: int, end: int) -> str:
        return inspect.cleandoc(self.text[start + len("/--") : end - len("-/")]).strip()


def _comments_and_literals(text: str) -> Iterator[tuple[int, int]]:
    end = 0
    while found := _COMMENT_OR_LITERAL.search(text, end):
        end, depth = found.end(), int(found[0] == "/-")
        while depth and (mark := _NESTING.search(text, end)):
            end, depth = mark.end(), depth + (1 if mark[0] == "/-" else -1)
        end = len(text) if depth else end
        yield found.start(), end
