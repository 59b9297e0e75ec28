"""Files that look like a mission's: each imports three platform modules, and no two import the same three."""

import atexit
import itertools
import random
from contextlib import ExitStack
from functools import cache, partial

from tests.benchmarks.measuring import Figure, medians
from tests.benchmarks.provers import CLAIM, Solver, fresh, proof, rest, server

DEFINITIONS = 8
DEFINITION = """{header}
namespace {name}
structure Point where
  x : Nat
  y : Nat
def steps : Nat → Nat | 0 => 1 | n + 1 => steps n + 2
@[simp] theorem steps_zero : steps 0 = 1 := rfl
instance : Add Point := ⟨fun a b => ⟨a.x + b.x, a.y + b.y⟩⟩
scoped prefix:max "↟" => steps
end {name}
"""


class Workload:
    def __init__(self, live, has_mathlib):
        self.live = live
        self.library = "import Mathlib" if has_mathlib else "import Lean"
        self.claim, self.tactic = (CLAIM.replace("Nat", "ℝ"), "linarith") if has_mathlib else (CLAIM, "omega")
        self.solver = Solver(live, self.claim, self.library)
        self.solver.make_ready(self.proof(self.library))
        definitions = [self.definition(self.library) for _ in range(DEFINITIONS)]
        for name, code in definitions:
            self.solver.define(name, code)
        triples = list(itertools.permutations([name for name, _ in definitions], 3))
        random.Random(0).shuffle(triples)
        self._triples = itertools.cycle(triples)

    def new_header(self):
        return "\n".join(f"import Definitions.Def_{name}" for name in next(self._triples))

    def definition(self, header):
        name = fresh("Notions")
        return name, DEFINITION.format(header=header, name=name)

    def statement(self, header):
        return f"{header}\ntheorem {fresh('stated')} {self.claim} := by sorry"

    def proof(self, header, tactic=None):
        return proof(header, self.claim, tactic or self.tactic)

    def figure(self, what, target, rounds, ours, theirs):
        times = medians(rounds, ours, theirs, before=partial(rest, self.live))
        return Figure(f"{what}, `{self.library}`", *times, target)


SERVERS = ExitStack()
atexit.register(SERVERS.close)
"""Adding Mathlib takes a minute, so the benchmarks of one run share their servers."""


@cache
def _shared(mathlib, workers):
    return Workload(SERVERS.enter_context(server(workers, mathlib)), bool(mathlib))


def workload(options, workers=1):
    """Under Mathlib if the command line names one, and otherwise under Lean's own library."""
    return _shared(options.mathlib, workers)
