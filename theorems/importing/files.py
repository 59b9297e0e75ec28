"""What one file says: its Lean text, and the header that the formalpedia export puts before it."""

import re
from dataclasses import dataclass

from lean_worker import names
from prove2me.errors import Invalid
from theorems.importing.cutting_job import UNDECLARED
from theorems.importing.reading import Reader
from theorems.models import Submission
from theorems.publications import publishing

HEADER_OPENING = "-- Prove2me | "

_FIELD = re.compile(r"--\s(\w+)\s*:(.*)")
_BLOCK_INDENT = "--   "


@dataclass(frozen=True)
class LeanFile:
    header: dict[str, str]
    """Its first line is under `subject`."""
    text: str

    @classmethod
    def parse(cls, text: str) -> "LeanFile":
        if not text.startswith(HEADER_OPENING):
            return cls({}, text)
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
        return cls({key: "\n".join(value).strip() for key, value in fields.items()}, body)

    def item(self, module: str, reader: Reader) -> publishing.Publishable:
        """The definition that it publishes as `module`, or else the problem, which `cutting_job` has yet to cut."""
        title, source, described = (self.header.get(key, "") for key in ("title", "source", "statement"))
        if module.startswith(names.DEFINITIONS):
            name = module.removeprefix(names.definition_module(""))
            description = f"{described or reader.module_docstring(self.text)}\n\n{self.credit}".strip()
            return publishing.definition(name, self.text, description=description, title=title, source=source)
        if not self.text:
            raise Invalid("undeclared", UNDECLARED)
        name = module.removeprefix(names.theorem_module(""))
        return publishing.Publishable(name, module, "", self.text, f"{described}\n\n{self.credit}", title, source)

    @property
    def target(self) -> str | None:
        """The module that a solution's header says it is for."""
        found = re.match(r"solution \d+ for (\S+)", self.header.get("subject", ""))
        return names.theorem_module(found[1]) if found else None

    def proof_types(self, reader: Reader) -> list[str]:
        """What a solution may be. Without a header, any file with a negation in it may be a proof or a disproof."""
        if found := re.search(r"\((prove|disprove)\)", self.header.get("status", "")):
            return [found[1]]
        return Submission.ProofType.values if reader.negates_anything(self.text) else ["prove"]

    @property
    def credit(self) -> str:
        """A sentence in Markdown. Authors are display names, so they are not matched to accounts."""
        author = " ".join(self.header.get("author", "").replace("`", "'").split())
        date = re.match(r"\d{4}-\d\d-\d\d", self.header.get("created", ""))
        url = re.fullmatch(r"https?://[^\s<>]+", self.header.get("url", ""))
        parts = [author and f"by `{author}`", date and f"on {date[0]}", url and f"at <{url[0]}>"]
        return f"Originally published {' '.join(filter(None, parts))}." if any(parts) else ""
