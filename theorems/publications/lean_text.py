"""Reads just enough Lean to order files, to cut a statement from its preamble, and to add a theorem to a file.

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
_HEADER = re.compile(r"(?:\s*+(?:module\b|prelude\b|(?:(?:public|meta)\s++)*+import\s+(?:all\s+)?\S+))*+")
_LANDMARK = re.compile(
    r"(?<![\w.'`«?!])(?:(?:theorem|lemma)\s+(?P<theorem>[^\s:({\[⦃]+)"
    r"|(?P<scope>namespace|section|mutual|end)(?![\w.'?!])[ \t]*(?P<label>\S*))"
)
_DECLARATION = re.compile(r"\b(?:def|abbrev|theorem|lemma|instance|structure|class|inductive|opaque|notation)\b")
# What belongs to a theorem though it stands before `theorem`, such as `open A in @[simp] protected`.
_PREFIX = re.compile(
    r"(?<![\w.'`«?!])(?:(?P<modifier>private|protected|public|noncomputable|nonrec)|(?P<in>in)"
    r"|(?P<command>open|variable|universe|include|omit|attribute|set_option|seal|unseal|#guard_msgs))(?![\w.'?!])"
    r"|(?P<attribute>@\[(?:[^\[\]]|\[[^\[\]]*+\])*+\])"
)


@dataclass(frozen=True)
class Problem:
    name: str
    preamble: str
    statement: str
    docstring: str


@dataclass(frozen=True)
class _Scope:
    is_namespace: bool
    name: str
    start: int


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
        scopes: list[_Scope] = []
        for found in self._theorems(scopes):
            namespaces = [scope for scope in scopes if scope.is_namespace]
            name = ".".join([*(scope.name for scope in namespaces), found["theorem"].rstrip(".")])
            name = re.sub("[«»]", "", name.rpartition("_root_.")[2])
            if names.theorem_module(name) == module:
                return self._cut(name, found, namespaces[0].start if namespaces else None)
        return None

    def closed(self) -> str:
        """The text, ending outside all of its namespaces and beyond the reach of its variables."""
        scopes: list[_Scope] = []
        list(self._theorems(scopes))
        text = self.text.rstrip() + "".join(f"\nend {scope.name}".rstrip() for scope in reversed(scopes))
        if not re.search(r"\bvariable\b", self._code):
            return text
        header = _HEADER.match(self._code)
        assert header
        return f"{text[: header.end()]}\nsection\n{text[header.end() :]}\nend".lstrip()

    def _theorems(self, scopes: list[_Scope]) -> Iterator[re.Match[str]]:
        """Keeps in `scopes` the namespaces and sections that are open."""
        for found in _LANDMARK.finditer(self._code):
            if found["scope"] == "end":
                del scopes[-len(found["label"].split(".")) :]
            elif found["scope"]:
                is_namespace = found["scope"] == "namespace"
                scopes += [_Scope(is_namespace, part, found.start()) for part in found["label"].split(".")]
            else:
                yield found

    def _start_of_command(self, keyword: int) -> int:
        """Reads backwards from `theorem`. After an `in`, all up to the command's first word belongs to it."""
        start = keyword
        prefixes = list(_PREFIX.finditer(self._code, 0, keyword))
        while prefixes and not self._code[prefixes[-1].end() : start].strip():
            found = prefixes.pop()
            if found["in"]:
                while prefixes and not prefixes[-1]["command"]:
                    prefixes.pop()
                # With no such word it is a library's command, which is taken to be one line.
                start = prefixes.pop().start() if prefixes else self._code.rfind("\n", 0, found.start()) + 1
            else:
                start = found.start()
        return start

    def _cut(self, name: str, found: re.Match[str], namespace: int | None) -> Problem:
        keyword = found.start()
        start = self._start_of_command(keyword)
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
