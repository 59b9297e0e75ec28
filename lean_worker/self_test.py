"""What a judge must get right before it is given real work."""

from lean_worker.errors import Rejection, ServiceFault, SetupError
from lean_worker.judge import Judge
from lean_worker.sources import Draft, Frozen, Imports, ModuleRef

STATEMENT = "theorem selfTest (n : Nat) : n ≤ n + 1 := by sorry"

PROOF = """
#eval show IO Unit from do
  if ← System.FilePath.pathExists "/bin" then throw (.userError "the host's files are visible")
  if (← (IO.FS.writeFile "/job/probe" "").toBaseIO).isOk then throw (.userError "the job's folder is writable")
  if (← IO.FS.lines "/proc/net/dev").size != 3 then throw (.userError "there is a network")
theorem solution (n : Nat) : n ≤ n + 1 := Nat.le_succ n
"""


def run(judge: Judge, header: str = "") -> None:
    """Publish a theorem, prove it from inside a closed sandbox, and fail to disprove it; or raise `SetupError`."""
    draft = Draft.problem("Theorems.Thm_selfTest", "selfTest", header, STATEMENT)
    frozen: dict[str, Frozen] = {}
    nothing = Imports((), (), frozen.__getitem__)
    try:
        problem = judge.publish(draft, nothing)
        judge.cache.discard(problem.key)
        frozen[problem.key] = problem.frozen
        target = Imports([problem.key], [ModuleRef(problem.key, draft.module, ())], frozen.__getitem__)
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
