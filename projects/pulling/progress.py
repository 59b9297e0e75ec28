"""All that a pull remembers from one turn to the next."""

from dataclasses import dataclass, field

from pydantic import TypeAdapter


@dataclass(frozen=True)
class Edit:
    """Positions count bytes of the pushed text, as Lean reads it."""

    start: int
    stop: int
    text: str


@dataclass(frozen=True)
class Site:
    """A `sorry`. With a `reason`, it stays."""

    name: str
    file: str
    line: int
    reason: str = ""

    @property
    def key(self) -> str:
        return f"{self.file}:{self.line}:{self.name}"


@dataclass(frozen=True)
class Brought:
    """A declaration that a pull has added to a file."""

    identity: str
    is_visible: bool
    """To other files."""


@dataclass(frozen=True)
class Original:
    digest: str
    key: str
    interface: str


@dataclass(frozen=True)
class Patched:
    """A file that has compiled, whether or not it has changed."""

    key: str
    interface: str
    imports: list[str]
    edits: list[Edit]
    sites: list[Site]
    texts: dict[str, list[str]]
    """The digests of what was written for each filled site, by its key."""
    brought: dict[str, Brought]

    @property
    def has_gained(self) -> bool:
        """Whether it has more than proofs in place of `sorry`s, such as a lemma or an import."""
        return any(each.start == each.stop for each in self.edits)


@dataclass
class Progress:
    originals: dict[str, Original] = field(default_factory=dict)
    patched: dict[str, Patched] = field(default_factory=dict)
    after: dict[str, list[str]] = field(default_factory=dict)
    """The modules that each must wait for, since a proof makes it import them."""
    failed: dict[str, str] = field(default_factory=dict)
    """Why a text does not fit, by its digest. A solution's key stands for all texts that come from it."""
    screened: set[str] = field(default_factory=set)
    """Keys of builds."""
    held: set[str] = field(default_factory=set)
    """Keys of sites that are left out for now, to find which one causes an error."""
    cleared: set[str] = field(default_factory=set)
    """Digests of texts with which the whole project has compiled."""


ADAPTER = TypeAdapter(Progress)
