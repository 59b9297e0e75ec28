"""The toolchain and the dependencies that a project asks for, and whether an environment has them.

The command `push` chooses an environment by the same rules, so this module knows no Django.
"""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

TOOLCHAIN = "lean-toolchain"
MANIFEST = "lake-manifest.json"
FILES = {TOOLCHAIN, MANIFEST}


@dataclass(frozen=True)
class Offer:
    """An environment."""

    revision: str
    toolchain: str
    library: str
    display_name: str

    def __str__(self) -> str:
        return f"{self.display_name} ({self.revision[:12]})"


@dataclass(frozen=True)
class Needs:
    toolchain: str = ""
    revisions: Mapping[str, str] = field(default_factory=dict)
    """Of each package that it depends on, directly or not: a commit, or else a tag, a branch or nothing."""
    direct: tuple[str, ...] = ()

    def has_toolchain(self, offer: Offer) -> bool:
        """A later patch of the same release will do, since operators move environments to those."""
        wanted, present = (name.rpartition(":")[2].removeprefix("v") for name in (self.toolchain, offer.toolchain))
        if wanted in ("", "stable") or present == wanted or present.endswith(f"-{wanted}"):
            return True
        found, later = (
            re.fullmatch(r"(\d+\.\d+)\.(\d{1,9})(-rc\d+)?", wanted),
            re.fullmatch(r"(\d+\.\d+)\.(\d+)", present),
        )
        return bool(found and later and found[1] == later[1] and int(found[2]) <= int(later[2]))

    def has_package(self, offer: Offer) -> bool:
        """Whether its library is one of the dependencies, and at the right commit as far as that is known."""
        return offer.library in self.revisions and not self.has_other_revision(offer)

    def has_other_revision(self, offer: Offer) -> bool:
        wanted = self.revisions.get(offer.library, "")
        is_commit = bool(re.fullmatch(r"[0-9a-f]{7,64}", wanted))
        return is_commit and not (wanted.startswith(offer.revision) or offer.revision.startswith(wanted))

    def fitting(self, offers: list[Offer]) -> list[Offer]:
        """The best first: with a direct dependency, with another one, with no library, and then the rest."""
        fitting = [each for each in offers if self.has_toolchain(each) and not self.has_other_revision(each)]
        return sorted(
            fitting, key=lambda it: (it.library not in self.direct, not self.has_package(it), bool(it.library))
        )

    def described(self, package: str) -> str:
        return f"{package} at {self.revisions[package]}" if self.revisions[package] else package


def read(texts: Mapping[str, str], requires: Mapping[str, str]) -> Needs:
    """From the files by their paths, and what the lakefile `requires`. Raises `ValueError` for a broken manifest."""
    revisions, direct = dict(requires), list(requires)
    try:
        for package in json.loads(texts.get(MANIFEST, "{}")).get("packages", []):
            name = package["name"].strip("«»")
            revisions[name] = str(package.get("rev") or "")
            direct += [name] * (not package.get("inherited"))
    except (ValueError, LookupError, AttributeError, TypeError, RecursionError):
        raise ValueError(f"{MANIFEST} is not a manifest of Lake's: `lake update` writes a new one.") from None
    return Needs(texts.get(TOOLCHAIN, "").strip(), revisions, tuple(dict.fromkeys(direct)))
