"""Many small files through one judge: the CPU that each takes in a batch, against plain Lean on the same file."""

import tempfile
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import psutil

from lean_worker.installation import CORE_MODULES
from lean_worker.judge import Judge
from lean_worker.limits import Limits
from lean_worker.sources import Draft
from tests.benchmarks.measuring import Figure, benchmark
from tests.benchmarks.provers import CLAIM, PlainLean, fresh, proof
from tests.benchmarks.workloads import DEFINITION, workload
from tests.lean_worker.conftest import Shelf
from theorems.environments import judges, registry

CLOSURES = (50, 500)
BASELINE_ROUNDS = 3


def cpu_milliseconds(rounds, action):
    """The mean for this process, its sandboxes and what it has waited for."""

    def used():
        total = sum(psutil.Process().cpu_times()[:4])
        for child in psutil.Process().children():
            with suppress(psutil.NoSuchProcess):
                if child.name() == "bwrap":
                    total += sum(sum(each.cpu_times()[:4]) for each in child.children(recursive=True))
        return total

    before = used()
    for _ in range(rounds):
        action()
    return 1000 * (used() - before) / rounds


class Project:
    """Every tenth module is a definition, and the others are statements."""

    def __init__(self, judge, header, claim):
        self.shelf, self._header, self._claim = Shelf(judge), header, claim
        self._modules = []
        self.plain = PlainLean(*filter(None, [judge.installation.library]))

    def header(self, count=None):
        return "\n".join([self._header, *(f"import {name}" for name in self._modules[:count])])

    def grow(self, size):
        while len(self._modules) < size:
            name, header = fresh("Piece"), self.header(3)
            if len(self._modules) % 10:
                published = self.shelf.pose(name, self._claim, header)
            else:
                published = self.shelf.define(name, DEFINITION.format(header=header, name=name))
            self._modules.append(published.frozen.draft.module)
            file = self.plain.folder / f"{self._modules[-1].replace('.', '/')}.olean"
            file.parent.mkdir(exist_ok=True)
            file.write_bytes(published.build.files["Module.olean"])


def _figures(judge, library, claim, tactic, rounds):
    project = Project(judge, library, claim)
    shelf, plain = project.shelf, project.plain
    shelf.pose("target", claim, library)
    stated = f"theorem stated {claim} := by sorry"
    headers = [f"import Std.{first}\n{library}" for first in ("Time", "Sat", "Sync")]
    ours = sum(cpu_milliseconds(1, partial(shelf.pose, fresh("first"), claim, header)) for header in headers)
    theirs = sum(cpu_milliseconds(1, partial(plain.build, f"{header}\n{stated}")) for header in headers)
    yield Figure(f"the first statement under a new base, `{library}`", ours / len(headers), theirs / len(headers))
    target = shelf.imports("Theorems.Thm_target")
    for size in CLOSURES:
        project.grow(size)
        header = project.header()
        imports = shelf.imports(*judge.platform_imports(header))
        draft = Draft.problem("Theorems.Thm_stated", "stated", header, stated)
        code = proof(header, claim, tactic)
        for what, one, other in [
            ("a statement", partial(judge.publish, draft, imports), partial(plain.build, draft.text)),
            ("a proof", partial(judge.judge, code, imports, target, disproof=False), partial(plain.prove, code)),
        ]:
            one()
            times = cpu_milliseconds(rounds, one), cpu_milliseconds(BASELINE_ROUNDS, other)
            yield Figure(f"{what} over {size} modules, `{library}`", *times)


@benchmark
def batch(options):
    installation = judges.installation(registry.starter())
    library, claim, tactic = "import Lean", CLAIM, "omega"
    with tempfile.TemporaryDirectory(prefix="prove2me-bench-") as folder:
        if options.mathlib:
            work = workload(options)
            library, claim, tactic = work.library, work.claim, work.tactic
            (copy,) = work.live.home.glob("libraries/*/*")
            installation = replace(installation, library=copy, roots=[*CORE_MODULES, "Mathlib"])
        with closing(Judge(installation, Limits(), Path(folder))) as judge, judge.batch("benchmark"):
            judge.checker.start()
            yield from _figures(judge, library, claim, tactic, 5 * options.rounds)
