"""The imports of a project's file, and those that a proof adds to them."""

from collections.abc import Collection, Iterable, Sequence
from functools import cache

from lean_worker import names
from lean_worker.judge import Judge
from projects.models import PushedModule
from projects.pulling.documents import Document
from projects.pulling.writing import Reach


class Header:
    def __init__(self, judge: Judge, module: PushedModule, file: Document, upstream: Collection[str]) -> None:
        """`upstream` are the project's modules that it imports, directly or not."""
        judge.checker.start()
        header = judge.read_header(file.source.decode())
        self._direct = [names.printed(each["parts"]) for each in header["imports"]]
        self.is_module, self.upstream = bool(header["module"]), upstream
        last_line = max((each["line"] for each in header["imports"]), default=0)
        lines = file.source.split(b"\n")[:last_line]
        first = file.commands[0].start if file.commands else 0
        self.stop = min(sum(len(each) + 1 for each in lines), first) if lines and b"/-" not in lines[-1] else first
        """Where new imports go: after the line of the last one, unless a comment may run on from there."""
        # A `module` file sees only the public imports of those that it imports.
        known = [each for each in module.library if each in self._direct or not self.is_module]
        self._is_known = cache(lambda name: judge.checker.repeated([*known, name])[-1])

    def lines(self, library: Sequence[str], modules: Iterable[str], reach: Reach) -> dict[str, str]:
        """By module."""
        wanted = [each for each in library if reach and not self._is_known(each)]
        known = self._direct if self.is_module and reach else self.upstream
        wanted += [each for each in modules if each not in known]
        lines = {each: f"public import {each}" if self.is_module else f"import {each}" for each in wanted}
        for each in modules if self.is_module and reach is Reach.HIDDEN else ():
            lines[each] = "\n".join(filter(None, [lines.get(each), f"import all {each}"]))
        return lines
