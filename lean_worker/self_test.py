"""What a judge must get right before it is given real work."""

import logging
import os
import tempfile
from pathlib import Path

from lean_worker.errors import Rejection, ServiceFault, SetupError
from lean_worker.installation import PROBE
from lean_worker.judge import Judge
from lean_worker.sandbox import system_calls
from lean_worker.sources import Draft, Frozen, Imports, ModuleRef
from lean_worker.spares.bases import Start

logger = logging.getLogger(__name__)

PREAMBLE = """
namespace SelfTest
def pred : Nat → Nat | 0 => 0 | n + 1 => n
@[simp] theorem pred_succ (n : Nat) : pred (n + 1) = n := rfl
scoped prefix:max "↓↓" => pred
instance (priority := high) : Inhabited Nat := ⟨7⟩
end SelfTest
"""

STATEMENT = "theorem selfTest (n : Nat) : n ≤ n + 1 := by sorry"

USE = """import Theorems.Thm_selfTest
open SelfTest
theorem used (n : Nat) : ↓↓(n + 1) = n ∧ ↓↓n ≤ n := ⟨by simp, by unfold SelfTest.pred; split <;> omega⟩
#eval ↓↓default
#print selfTest
"""

PROOF = """
#eval show IO Unit from do
  if ← System.FilePath.pathExists "/bin" then throw (.userError "the host's files are visible")
  if (← (IO.FS.writeFile "/job/probe" "").toBaseIO).isOk then throw (.userError "the job's folder is writable")
  -- A tunnel module of the kernel adds a device to every namespace, but no route.
  for table in ["/proc/net/route", "/proc/net/ipv6_route"] do
    for route in ← IO.FS.lines table <|> pure #[] do
      unless ["Iface", "lo\\t"].any (route.startsWith ·) || route.endsWith " lo" do
        throw (.userError "there is a network")
theorem solution (n : Nat) : n ≤ n + 1 := Nat.le_succ n
"""


def run(judge: Judge, header: str = "") -> None:
    """Publish a theorem, prove it from inside a closed sandbox, and fail to disprove it; or raise `SetupError`."""
    draft = Draft.problem("Theorems.Thm_selfTest", "selfTest", header + PREAMBLE, STATEMENT)
    frozen: dict[str, Frozen] = {}
    nothing = Imports((), (), frozen.__getitem__)
    try:
        _test_filter(judge)
        problem = judge.publish(draft, nothing)
        frozen[problem.key] = problem.frozen
        target = Imports([problem.key], [ModuleRef(problem.key, draft.module, ())], frozen.__getitem__)
        try:
            _test_spares(judge, target)
        finally:
            judge.cache.discard(problem.key)
        judge.judge(header + PROOF, nothing, target, disproof=False)
    except Rejection as rejection:
        reason = rejection.detail or "; ".join(map(str, rejection.diagnostics))
        raise SetupError(f"The judge failed its self-test, so it takes no job: {reason}") from rejection
    except ServiceFault as fault:
        raise SetupError(f"The judge failed its self-test, so it takes no job: {fault}") from fault
    try:
        judge.judge("theorem solution : ¬ False := id", nothing, target, disproof=True)
    except Rejection:
        return
    raise SetupError("The judge accepted a wrong disproof in its self-test, so it takes no job.")


def _test_filter(judge: Judge) -> None:
    probe = [PROBE, *(str(system_calls.number(call)) for call in system_calls.PROBED)]
    judge.spares.work.mkdir(parents=True, exist_ok=True)
    with (
        tempfile.TemporaryDirectory(dir=judge.spares.work) as folder,
        judge.installation.start(probe, Path(folder), judge.limits) as sandbox,
    ):
        sandbox.finish(judge.limits.seconds)
    answers = dict(zip(system_calls.PROBED, sandbox.messages.decode(errors="replace").splitlines(), strict=False))
    if passed := [call for call in system_calls.PROBED if answers.get(call) != os.strerror(system_calls.REFUSAL)]:
        raise ServiceFault(f"the sandbox does not filter the system calls {', '.join(passed)}")


def _test_spares(judge: Judge, imports: Imports) -> None:
    """They stay on only if one gives just what a cold start gives."""
    spares = judge.spares
    if not spares.is_on:
        return
    spares.is_on = False
    cold = judge.compile(USE, imports)
    spares.is_on = spares.is_forced = True
    starts = judge.serve("")
    try:
        spares.is_on = judge.compile(USE, imports) == cold and starts != [Start.FAULT]
    except Rejection:
        spares.is_on = False
    finally:
        spares.is_forced = False
    if not spares.is_on:
        logger.warning("A spare failed its self-test with this Lean, so every job will start cold")
