"""What Lean says of a file's commands. lean/Tools/Workbench/Outline.lean explains the fields.

The file's own code can forge all of it, so nothing rests on it but how the file is cut.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from pydantic import NonNegativeInt, TypeAdapter

from lean_worker.diagnostics import storable
from lean_worker.errors import Rejection

MAX_COMMANDS = 10_000
MAX_DEPTH = 1000
MAX_DESCRIPTION = 50_000


@dataclass(frozen=True)
class Needs:
    commands: list[NonNegativeInt]
    constants: list[tuple[str, str]]


@dataclass(frozen=True)
class Theorem:
    name: str
    is_open: bool
    statement: str
    needs: Needs
    universes: str
    ends: list[str]
    name_stop: NonNegativeInt
    proof_start: NonNegativeInt
    proof_digest: str
    prefixes: Sequence[str] = ()
    comments: Sequence[str] = ()


@dataclass(frozen=True)
class Command:
    keyword: str
    line: NonNegativeInt
    start: NonNegativeInt
    stop: NonNegativeInt
    depth: NonNegativeInt
    text: str
    docstring: str
    is_local: bool
    is_private: bool
    is_inert: bool
    is_ambient: bool
    has_sorry: bool
    has_initializer: bool
    names: list[str]
    theorems: list[str]
    sealed: list[str]
    needs: Needs
    opens: list[str]
    namespace: str
    witness: str
    mentions: Needs | None
    form: str
    theorem: Theorem | None = None
    is_twin: bool = False

    @property
    def description(self) -> str:
        return storable(self.docstring.strip(), MAX_DESCRIPTION)


@dataclass(frozen=True)
class Commands:
    commands: list[Command]
    is_module: bool

    def __post_init__(self) -> None:
        if len(self.commands) > MAX_COMMANDS or any(each.depth > MAX_DEPTH for each in self.commands):
            raise Rejection("too_large", f"The file has over {MAX_COMMANDS} commands, or {MAX_DEPTH} open sections.")
        for number, each in enumerate(self.commands):
            if any(needed >= number for needed in each.needs.commands + (each.theorem or each).needs.commands):
                raise ValueError("a command needs a later one")


@dataclass(frozen=True)
class Outline(Commands):
    """Of a file that imports platform modules."""

    header_stop: NonNegativeInt
    imports: list[str]
    imported_by: dict[str, list[str]]
    """The imports of each platform theorem that the file imports, directly or not."""


@dataclass(frozen=True)
class Hole:
    """A `sorry` inside a proof. `use` stands in its place, and applies the `lemmas`. With a `reason`, it has stayed."""

    line: NonNegativeInt
    start: NonNegativeInt
    stop: NonNegativeInt
    lemmas: list[str]
    use: str
    reason: str


@dataclass(frozen=True)
class ProjectOutline(Commands):
    """Of a project's file. The lemmas of a command's holes come before it, and have its `start` and `stop`."""

    holes: list[Hole]
    interface: str
    """A digest of all but its comments and its theorems' proofs."""
    known_options: Sequence[str] = ()
    """Those of the lakefile's that exist here, without `weak.`."""


AnyOutline = TypeVar("AnyOutline", bound=Commands)


_READERS: dict[type, TypeAdapter[Any]] = {kind: TypeAdapter(kind) for kind in (Outline, ProjectOutline)}


def read(kind: type[AnyOutline], said: bytes) -> AnyOutline:
    """Raises `ValueError` if it is no such outline."""
    if rb"\u0000" in said.replace(rb"\\", b""):
        raise ValueError("PostgreSQL takes no NUL")
    outline: AnyOutline = _READERS[kind].validate_json(said)
    return outline
