"""What the two downloads share: a Lake project that is pinned to an environment, as a zip."""

import io
import json
import zipfile
from dataclasses import dataclass
from pathlib import Path
from string import Template

from lean_worker import names
from lean_worker.sources import without_bom
from lean_worker.steps import LEAN_OPTIONS
from prove2me.errors import Invalid
from theorems.downloads import copies
from theorems.downloads.contents import Contents
from theorems.models import Environment, Theorem

TEXTS = Path(__file__).with_name("texts")
MATHLIB = "https://github.com/leanprover-community/mathlib4"

Files = dict[str, str]
"""Text by path."""


@dataclass(frozen=True)
class Download:
    filename: str
    content: bytes


def require_theorem(theorem: Theorem) -> None:
    if theorem.status == Theorem.Status.DEFINITION:
        raise Invalid("not_a_theorem", f"{theorem.name} is a definition: only a theorem can be downloaded.")


def quoted(text: str) -> str:
    """A string literal, for TOML and for Lean."""
    return json.dumps(text, ensure_ascii=False)


def path_of(module: str) -> str:
    return names.portable(module).replace(".", "/") + ".lean"


def solution_module(root: str, theorem_module: str) -> str:
    return f"{root}.Sol_{theorem_module.partition('.Thm_')[2]}"


def render(template: str, /, **values: str) -> str:
    return Template((TEXTS / template).read_text("utf-8")).substitute(values)


def prefixed(prefix: str, text: str) -> str:
    """Users' text as a comment or a code block, out of which no kind of line break leads."""
    return "\n".join(f"{prefix}{line}".rstrip() for line in without_bom(text).strip().splitlines())


def files(kind: str, theorem: Theorem, contents: Contents, **values: str) -> Files:
    """All but the solutions. `values` go to the `kind`'s README."""
    environment = theorem.environment
    options = "\n".join(f"{name} = {value}" for name, value in LEAN_OPTIONS.items())
    requirement, preparation = _library(environment)
    readme = render(
        f"{kind}.md",
        name=theorem.name,
        id=str(theorem.pk),
        statement_path=path_of(theorem.module_name),
        toolchain=environment.toolchain,
        preparation=preparation,
        **values,
    )
    credit = [
        {"file": path_of(each.module_name), "id": str(each.pk), "author": each.creator.username}
        | {"title": each.title, "source": each.source}
        for each in contents.published
    ]
    return {
        "README.md": readme,
        "lean-toolchain": f"{environment.toolchain}\n",
        "lakefile.toml": render(f"{kind}.toml", options=options) + requirement,
        "statements.json": as_json(credit),
    } | {path_of(each.module_name): copies.with_portable_imports(each.module.text) for each in contents.published}


def as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, indent=1) + "\n"


def pack(kind: str, theorem: Theorem, texts: Files) -> Download:
    folder = f"{kind}-{theorem.pk.hex[:8]}"
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path, text in texts.items():
            # A ZipInfo has a fixed date, so the same project gives the same bytes.
            entry = zipfile.ZipInfo(f"{folder}/{path}")
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, text, zipfile.ZIP_DEFLATED)
    return Download(f"{folder}.zip", buffer.getvalue())


def _library(environment: Environment) -> tuple[str, str]:
    """The lakefile's requirement, and the commands that come before `lake build`."""
    if not environment.library_name:
        return "", ""
    requirement = f"\n[[require]]\nname = {quoted(environment.library_name)}\n"
    if environment.library_name == "mathlib":
        pin = f"git = {quoted(MATHLIB)}\nrev = {quoted(environment.revision)}\n"
        return requirement + pin, "    lake exe cache get\n"
    advice = f"    # First put the server's library, at revision {environment.revision}, in the folder `library`.\n"
    return f'{requirement}path = "library"\n', advice
