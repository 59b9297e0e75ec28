"""What one file says: its Lean text, and the header that the formalpedia export puts before it."""

import re
from dataclasses import dataclass

from lean_worker import names
from prove2me.errors import Invalid
from theorems.models import Submission
from theorems.publications import publishing
from theorems.publications.lean_text import LeanText

HEADER_OPENING = "-- Prove2me | "
NO_DESCRIPTION = "Imported without a description."

_FIELD = re.compile(r"--\s(\w+)\s*:(.*)")
_BLOCK_INDENT = "--   "


@dataclass(frozen=True)
class LeanFile:
    header: dict[str, str]
    """Its first line is under `subject`."""
    lean: LeanText

    @classmethod
    def parse(cls, text: str) -> "LeanFile":
        if not text.startswith(HEADER_OPENING):
            return cls({}, LeanText(text))
        # On LF alone: a description can hold a CR.
        first, *lines = text.split("\n")
        length = next((number for number, line in enumerate(lines) if not line.startswith("--")), len(lines))
        block = [first.removeprefix(HEADER_OPENING)]
        fields = {"subject": block}
        for line in lines[:length]:
            if found := _FIELD.fullmatch(line):
                block = fields[found[1]] = [found[2]]
            else:
                block.append(line[len(_BLOCK_INDENT) :])
        body = re.sub(r"\A[ \t]*\n", "", "\n".join(lines[length:]))
        return cls({key: "\n".join(value).strip() for key, value in fields.items()}, LeanText(body))

    def item(self, module: str) -> publishing.Publishable:
        """The problem or the definition that it publishes as `module`."""
        title, source, described = (self.header.get(key, "") for key in ("title", "source", "statement"))
        if module.startswith(names.DEFINITIONS):
            name = module.removeprefix(names.definition_module(""))
            description = self._credited(described or self.lean.module_docstring())
            return publishing.definition(name, self.lean.text, description=description, title=title, source=source)
        problem = self.lean.problem(module)
        if problem is None:
            raise Invalid(
                "undeclared",
                "It declares no theorem of its own name: the file of `theorem A.b` must be Theorems/Thm_A_b.lean.",
            )
        description = self._credited(described or problem.docstring) or NO_DESCRIPTION
        return publishing.problem(
            problem.name, problem.statement, description, preamble=problem.preamble, title=title, source=source
        )

    @property
    def target(self) -> str | None:
        """The module that a solution's header says it is for."""
        found = re.match(r"solution \d+ for (\S+)", self.header.get("subject", ""))
        return names.theorem_module(found[1]) if found else None

    @property
    def proof_types(self) -> list[str]:
        """What a solution may be. Without a header, any file with a negation in it may be a proof or a disproof."""
        if found := re.search(r"\((prove|disprove)\)", self.header.get("status", "")):
            return [found[1]]
        return Submission.ProofType.values if self.lean.negates_anything() else ["prove"]

    @property
    def credit(self) -> str:
        """A sentence in Markdown. Authors are display names, so they are not matched to accounts."""
        author = " ".join(self.header.get("author", "").replace("`", "'").split())
        date = re.match(r"\d{4}-\d\d-\d\d", self.header.get("created", ""))
        url = re.fullmatch(r"https?://[^\s<>]+", self.header.get("url", ""))
        parts = [author and f"by `{author}`", date and f"on {date[0]}", url and f"at <{url[0]}>"]
        return f"Originally published {' '.join(filter(None, parts))}." if any(parts) else ""

    def _credited(self, description: str) -> str:
        return "\n\n".join(filter(None, [description, self.credit]))
