"""A folder of Definitions/, Theorems/ and Solutions/. It lists names at once, and reads a file when asked."""

import os
import re
import unicodedata
from bisect import bisect_left
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from lean_worker import names
from prove2me.errors import Invalid
from theorems.environments import judges
from theorems.importing.files import LeanFile

SOLUTIONS = "Solutions"
PREFIXES = {names.DEFINITIONS: "Def_", names.THEOREMS: "Thm_", SOLUTIONS: "Sol_"}
LAYOUT = ", ".join(f"{part}/{prefix}*.lean" for part, prefix in PREFIXES.items())
HEADER_BYTES = 2**18


class Folder:
    """Paths are relative to its root."""

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        if (root / "MANIFEST.json").is_file() and (root / "envs").is_dir():
            choices = ", ".join(sorted(str(each) for each in (root / "envs").iterdir() if each.is_dir()))
            raise Invalid("whole_export", f"{root} is a whole export: name one of its environments ({choices}).")
        self.statements: dict[str, str] = {}
        """Their paths, by module."""
        self.solutions: list[str] = []
        self.ignored: list[str] = []
        for part, prefix in PREFIXES.items():
            for path in sorted(self._lean_files(part)):
                directory, _, name = path.rpartition("/")
                is_named = name.startswith(prefix) and name.endswith(".lean") and path.isprintable()
                if not is_named or part not in (directory, SOLUTIONS):
                    self.ignored.append(path)
                elif part == SOLUTIONS:
                    self.solutions.append(path)
                elif self.statements.setdefault(f"{part}.{_composed(name.removesuffix('.lean'))}", path) != path:
                    self.ignored.append(path)
        if not self.statements and not self.solutions:
            raise Invalid("nothing_to_import", f"{root} is not a folder that holds any of {LAYOUT}.")
        self.solutions.sort(key=_slug)

    def _lean_files(self, part: str) -> Iterator[str]:
        if (self.root / part).is_dir():
            for directory, _, files in os.walk(self.root / part, onerror=_refuse_listing):
                relative = Path(directory).relative_to(self.root)
                yield from (f"{relative}/{name}" for name in files if name.lower().endswith(".lean") and name[0] != ".")

    def module_named(self, name: str) -> str:
        name = _composed(name)
        for module in (names.theorem_module(name), names.definition_module(name), name):
            if module in self.statements:
                return module
        raise Invalid("unknown_name", f"{self.root} has no theorem or definition {name}: give its full Lean name.")

    def path_of(self, module: str) -> str | None:
        return self.statements.get(module)

    def solutions_named_after(self, module: str) -> list[str]:
        """Some may be for a theorem with a longer name: `target_of` tells."""
        slug = module.removeprefix(names.theorem_module(""))
        # "`" is the character after "_".
        first, last = (bisect_left(self.solutions, bound, key=_slug) for bound in (slug, f"{slug}`"))
        return [path for path in self.solutions[first:last] if f"{_slug(path)}_".startswith(f"{slug}_")]

    def target_of(self, path: str, is_published: Callable[[str], bool]) -> str:
        """The module that the header names, or else the one whose name takes up most of the file's."""
        with suppress(Invalid):
            if named := self.read(path).target:
                return named
        module = shorter = names.theorem_module(_slug(path))
        if module in self.statements or is_published(module):
            return module
        while shorter := shorter.rpartition("_")[0]:
            if shorter in self.statements:
                return shorter
        unnumbered = re.sub(r"_\d+$", "", module)
        return unnumbered if is_published(unnumbered) else module

    def read(self, path: str) -> LeanFile:
        limit = judges.limits().source_bytes
        file = Path(os.path.realpath(self.root / path))
        try:
            # A link in a stranger's folder could otherwise publish any file of this machine.
            if not file.is_relative_to(self.root) or not file.is_file():
                raise Invalid("unreadable", "It is not a file inside the folder: put a copy there in place of a link.")
            if file.stat().st_size > limit + HEADER_BYTES:
                raise Invalid("source_too_large", f"It is over the limit of {limit} bytes: split it up.")
            text = file.read_bytes().decode("utf-8-sig")
        except OSError as error:
            raise Invalid("unreadable", f"It cannot be read: {error.strerror}.") from error
        except UnicodeDecodeError as error:
            raise Invalid("unreadable", f"It is not UTF-8 (see byte {error.start}): save it as UTF-8.") from error
        if "\0" in text:
            raise Invalid("unreadable", "It holds a NUL character: save it as UTF-8 text.")
        if "\r" in text and "\n" not in text:
            raise Invalid("unreadable", "Its lines end in CR alone, which Lean does not take: save it with LF or CRLF.")
        return LeanFile.parse(text.replace("\r\n", "\n"))


def _slug(solution_path: str) -> str:
    return _composed(solution_path.rpartition("/")[2].removeprefix(PREFIXES[SOLUTIONS]).removesuffix(".lean"))


def _composed(name: str) -> str:
    """macOS may store `ö` as `o` and an accent. No Lean name has a loose accent, but NFC would change some others."""
    return unicodedata.normalize("NFC", name) if any(map(unicodedata.combining, name)) else name


def _refuse_listing(error: OSError) -> None:
    raise Invalid("unreadable", f"{error.filename} cannot be listed: {error.strerror}.")
