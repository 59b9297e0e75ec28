"""Takes a file through compile, export and check. One `Judge` serves one environment, one file at a time."""

import contextlib
import os
import shutil
import time
import uuid
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

import psutil

from lean_worker import declarations, diagnostics, messages, names, timing
from lean_worker.checker import Checker, Reply
from lean_worker.diagnostics import Diagnostic
from lean_worker.errors import Rejection, ServiceFault
from lean_worker.installation import Installation
from lean_worker.limits import Limits
from lean_worker.module_cache import ModuleCache
from lean_worker.sandbox.base import LimitExceeded
from lean_worker.sources import Build, Draft, Frozen, Imports, without_bom
from lean_worker.spares.bases import Bases, Start
from lean_worker.spares.batch import Batch
from lean_worker.spares.pool import Spares
from lean_worker.steps import Compiled, Exported, Steps

# Of the constants that are reported for a statement.
MAX_CONSTANTS = 200
MAX_NAME = 200


@dataclass(frozen=True)
class Published:
    key: str
    frozen: Frozen
    checked_statement: str
    diagnostics: list[Diagnostic]
    build: Build | None = None
    constants: Sequence[str] = ()
    declared: Sequence[declarations.Declared] = ()
    """By a definition."""


@dataclass(frozen=True)
class Checked:
    premises: list[str]
    """Keys of the modules whose theorems the proof assumes."""
    diagnostics: list[Diagnostic]
    against: Sequence[str] = ()
    """Keys of its target and of its direct imports."""


class Judge:
    """Methods raise `Rejection` when the file is at fault. Any other exception is the platform's."""

    def __init__(self, installation: Installation, limits: Limits, folder: Path) -> None:
        self.installation = installation
        self.limits = limits
        self.folder = folder
        self.cache = ModuleCache(folder / "modules" / installation.toolchain.commit[:12])
        for abandoned in folder.glob("work/*-*"):
            if not psutil.pid_exists(int(abandoned.name.partition("-")[0])):
                shutil.rmtree(abandoned, ignore_errors=True)
        self._work = folder / "work" / f"{os.getpid()}-{uuid.uuid4().hex[:8]}"
        self.checker = Checker(installation, limits, self._work / "checker")
        self.spares = Spares(installation, limits, folder / "spares", self._work)
        self._bases = Bases(self.checker)
        self._batch = Batch(self.spares)
        self._account = ""
        self._starts: list[Start] = []
        self._clock: tuple[float, float] | None = None

    def close(self) -> None:
        self._batch.close()
        self.spares.close()
        self.checker.close()
        shutil.rmtree(self._work, ignore_errors=True)

    def serve(self, account: str) -> list[Start]:
        """Say whose files follow, so that accounts share the spares fairly. The list tells how each then started."""
        self._account, self._starts = account, []
        return self._starts

    @contextlib.contextmanager
    def within(self, seconds: float) -> Iterator[None]:
        """Make all files in the block share these seconds, or the limit for one file if that is less."""
        outer, seconds = self._clock, min(seconds, self.limits.seconds)
        self._clock = seconds, time.monotonic() + seconds
        try:
            yield
        finally:
            self._clock = outer

    @contextlib.contextmanager
    def batch(self, key: Hashable) -> Iterator[None]:
        """Let the files in the block share processes, also with the last block if it had this key.

        They get the results that they would get alone. But a file's code can read those before it, so one key must
        stand for the files of one account and one audience.
        """
        with self._batch.opened(key), self.cache.remembering():
            yield

    def platform_imports(self, source: str) -> list[str]:
        """The platform modules that the header names. Its other imports must be ones that the checker holds."""
        self.checker.start()
        header = self.read_header(without_bom(source))
        platform, missing = [], []
        for each in header["imports"]:
            name = ".".join(f"«{part}»" if "." in part else part for part in each["parts"])
            if each["parts"][0] in names.PLATFORM_ROOTS:
                platform.append(diagnostics.storable(name, 1000))
            elif not each["held"]:
                missing.append(Diagnostic("error", each["line"], 0, diagnostics.storable(self._not_held(name))))
        if missing:
            raise Rejection("compile_error", "", missing[: diagnostics.MAX_DIAGNOSTICS])
        return list(dict.fromkeys(platform))

    def read_header(self, source: str) -> Reply:
        with self._limited():
            header = self.checker.read_header(source)
        if "errors" in header:
            raise Rejection("compile_error", "", [diagnostics.from_message(each) for each in header["errors"]])
        if header["prelude"]:
            raise Rejection("prelude", "`prelude` would let the file replace Lean's basic definitions.")
        return header

    def _not_held(self, module: str) -> str:
        if module.partition(".")[0] == "Mathlib" and self.installation.library is None:
            return (
                f"unknown module '{module}': this environment has Lean's own libraries only (Init, Std and Lean). "
                "Pick one with Mathlib from GET /environments, or ask the operator to run `prove2me env add mathlib`."
            )
        return f"unknown module '{module}': it is not part of this environment's library."

    def publish(self, draft: Draft, imports: Imports, *, allow_metaprograms: bool = False) -> Published:
        """Check a problem or a definition, and keep its compiled files under a new key."""
        imports = self._prepare(imports)
        key, has_metaprograms = str(uuid.uuid4()), False
        with self._steps(draft.text, imports) as steps:
            try:
                compiled = steps.compile_declarative(draft, screen=True)
            except Rejection as rejection:
                if rejection.code != "metaprogram" or not allow_metaprograms or draft.theorem:
                    raise
                compiled, has_metaprograms = steps.compile_metaprograms(draft), True
            export = steps.export(compiled)
            admitted = self.checker.admit(key, imports.direct, draft.theorem, export, steps.seconds_left)
        if sorry := messages.reported_sorry(compiled.diagnostics, allowed=1 if draft.theorem else 0):
            raise sorry
        self.cache.store(key, compiled.files)
        remarks = [each for each in compiled.diagnostics if each.kind != "hasSorry"]
        printed = diagnostics.storable(admitted["statement"], messages.MAX_LENGTH)
        build = Build(self.installation.toolchain.commit, compiled.files)
        constants = [diagnostics.storable(name, MAX_NAME) for name in admitted["constants"][:MAX_CONSTANTS]]
        declared = list(declarations.kept(admitted["declared"]))
        return Published(key, Frozen(draft, export, has_metaprograms), printed, remarks, build, constants, declared)

    def judge(self, source: str, imports: Imports, target: Imports, *, disproof: bool) -> Checked:
        """Check a solution against the problem that is `target`'s one direct import."""
        imports = self._prepare(imports)
        self.checker.hold(target)
        with self._steps(source := without_bom(source), imports) as steps:
            solution = steps.compile_solution(source)
            check = partial(self.checker.judge, target.direct[0], imports.direct, solution.export)
            try:
                premises = check(steps.seconds_left, disproof=disproof)
            except Rejection as rejection:
                detail = rejection.detail
                if messages.may_be_the_opposite(rejection):
                    with contextlib.suppress(Rejection, LimitExceeded):
                        check(steps.seconds_left, disproof=not disproof)
                        detail += f"\n{messages.SEND_AS_PROOF if disproof else messages.SEND_AS_DISPROOF}"
                said = type(rejection)(rejection.code, detail, solution.diagnostics)
                raise messages.reported_sorry(solution.diagnostics, checked=rejection) or said from None
        if sorry := messages.reported_sorry(solution.diagnostics):
            raise sorry
        return Checked(premises, solution.diagnostics, [*target.direct, *imports.direct])

    def compile(self, source: str, imports: Imports) -> Exported:
        """The first step of `judge` alone, which proves nothing."""
        with self._steps(source := without_bom(source), self._prepare(imports)) as steps:
            return steps.compile_solution(source)

    def run_tool(self, source: str, imports: Imports, tool: object, *, screen: bool = False) -> bytes:
        """For `lean_worker.workbench`."""
        with self._steps(source := without_bom(source), self._prepare(imports)) as steps:
            return steps.run_tool(source, tool, screen=screen)

    def confirm(self, export: bytes, imports: Imports, target: str, *, disproof: bool = False) -> list[str]:
        """The last step of `judge` alone, for a `target` among the imports. Gives the premises."""
        self._prepare(imports)
        with self._limited():
            return self.checker.judge(target, imports.direct, export, self._limits_now().seconds, disproof=disproof)

    def verify(self, export: bytes, imports: Imports) -> None:
        """The last step of `publish` alone, for a definition. It keeps nothing, and has the time of a comparison."""
        self.checker.start()
        self.checker.hold(imports)
        with self.within(self.limits.comparison_seconds), self._limited():
            self.checker.verify(imports.direct, export, self._limits_now().seconds)

    def _limits_now(self) -> Limits:
        return replace(self.limits, seconds=self._clock[1] - time.monotonic()) if self._clock else self.limits

    @timing.step("imports")
    def _prepare(self, imports: Imports) -> Imports:
        """Gives the same imports, which remember what has been fetched."""
        imports = replace(imports, fetch=cache(imports.fetch))
        self.checker.start()
        self.checker.hold(imports)
        commit = self.installation.toolchain.commit
        for module in imports.closure:
            if module.key not in self.cache:
                build = imports.builds.get(module.key, commit) if imports.builds else None
                if build is None:
                    build = Build(commit, self._rebuild(imports.fetch(module.key), imports.of(module)).files)
                    if imports.builds:
                        imports.builds.put(module.key, build)
                self.cache.store(module.key, build.files)
        return imports

    def _rebuild(self, frozen: Frozen, imports: Imports) -> Compiled:
        draft = frozen.draft
        try:
            # Alone, since other accounts will import these files.
            with self.within(self.limits.seconds), self._steps(draft.text, imports, is_alone=True) as steps:
                if frozen.has_metaprograms:
                    compiled = steps.compile_metaprograms(draft)
                else:
                    compiled = steps.compile_declarative(draft, screen=False)
                export = steps.export(compiled)
        except Rejection as rejection:
            raise ServiceFault(f"{draft.module} no longer compiles: {rejection}") from rejection
        if export != frozen.export:
            raise ServiceFault(f"{draft.module} now compiles to something other than what was published")
        return compiled

    @contextlib.contextmanager
    def _steps(self, source: str, imports: Imports, *, is_alone: bool = False) -> Iterator[Steps]:
        with self._limited():
            footing = self._bases.footing(self.read_header(source), imports)
            batch = self._batch if self._batch.is_open and self.spares.is_on and not is_alone else None
            steps = Steps(self._limits_now(), self.spares, self.cache, footing, batch)
            try:
                # A batch's bases do not recur, so they get no spares and no snapshots.
                with self.spares.in_use(self._account, Start.BATCH if self._batch.is_open else footing.base):
                    yield steps
            finally:
                self._starts += filter(None, [steps.start])

    @contextlib.contextmanager
    def _limited(self) -> Iterator[None]:
        try:
            yield
        except LimitExceeded as exceeded:
            limits = replace(self.limits, seconds=self._clock[0]) if self._clock else self.limits
            raise messages.over_limit(exceeded.resource, limits) from None
