"""The words of a rejection. Existing clients match the openings, so those are part of the API."""

import re
from collections.abc import Sequence
from typing import Any

from lean_worker import diagnostics
from lean_worker.errors import COMPARISON_TIMEOUT, CRASH, OUTDATED, Rejection, ServiceFault, Undecided
from lean_worker.limits import MIB, Limits
from lean_worker.sandbox.base import Resource

MAX_LENGTH = 50_000
ERRORS_SHOWN = 20

SORRY = "Usage of `sorry`/`sorryAx` is not allowed: "
MISMATCH = "Your proof does not match the target type: "
GUARD = "Submission rejected by the soundness guard: "
SEND_AS_DISPROOF = "`solution` proves the theorem's negation: send the same file with `proof_type` set to `disprove`."
SEND_AS_PROOF = "`solution` proves the theorem itself: send the same file with `proof_type` set to `prove`."

COMPILE_CODES = ("compile_error", CRASH)
MISMATCH_CODES = ("mismatch", COMPARISON_TIMEOUT)

# By code: a submission's status and opening. Any other code is FAILED, and its detail stands alone.
SOLUTION_VERDICTS = {
    **dict.fromkeys(COMPILE_CODES, ("CE", "Compile error in your proof:\n")),
    "sorry": ("SORRY", SORRY),
    **dict.fromkeys(["no_solution", *MISMATCH_CODES], ("WA", MISMATCH)),
    "axioms": ("WA", "Proof uses disallowed axioms: "),
    **dict.fromkeys(["native_evaluation", "prelude", "unsafe", "kernel", "damaged"], ("FAILED", GUARD)),
    "time_limit": ("ERROR", "Verification timed out after "),
    "resource_limit": ("ERROR", "Verification stopped: "),
    OUTDATED: ("ERROR", ""),
}

PUBLICATION_OPENINGS = {
    "sorry": SORRY,
    "axioms": "Axioms are not allowed in a publication: ",
    **dict.fromkeys(["native_evaluation", "prelude", "unsafe", "kernel", "damaged"], GUARD),
    "time_limit": "Compilation timed out after ",
    "resource_limit": "Compilation stopped: ",
}


def for_solution(rejection: Rejection) -> tuple[str, str]:
    """The submission's status and message."""
    status, opening = SOLUTION_VERDICTS.get(rejection.code, ("FAILED", ""))
    return status, _worded(opening, rejection)


def for_publication(rejection: Rejection, *, is_problem: bool) -> str:
    if rejection.code in COMPILE_CODES:
        return _worded(f"{'formal statement' if is_problem else 'definition'} does not compile:\n", rejection)
    return cause(rejection)


def cause(rejection: Rejection) -> str:
    """For a message that says itself which file failed."""
    return _worded(PUBLICATION_OPENINGS.get(rejection.code, ""), rejection)


def _worded(opening: str, rejection: Rejection) -> str:
    errors = diagnostics.errors(rejection.diagnostics)[:ERRORS_SHOWN]
    return diagnostics.storable(opening + (rejection.detail or "\n".join(map(str, errors))), MAX_LENGTH)


def refusal(code: str, names: Sequence[str], detail: str) -> Rejection | ServiceFault:
    """Word one of the checker's refusals."""
    listed = ", ".join(f"`{name}`" for name in names)
    # A name can be forged, so it only chooses between two ways of saying no.
    if code in ("axioms", "unsafe") and re.search(r"\._native\.|Lean\.(ofR|r)educe(Bool|Nat)|trustCompiler", listed):
        advice = "Use `decide`, `decide +kernel` or another proof that the kernel can check."
        return Rejection(
            "native_evaluation", f"`native_decide` and `bv_decide` trust compiled code ({listed}). {advice}"
        )
    details = {
        "sorry": f"it occurs in {listed}.",
        "axioms": f"{listed}. Only `propext`, `Classical.choice` and `Quot.sound` are allowed.",
        "unsafe": f"it rests on unsafe code: {listed}.",
        "kernel": f"the kernel refuses {listed}: {detail}.",
        "damaged": f"the compiled file is damaged: {detail}.",
        "undeclared": f"formal_statement must declare {listed} as a theorem, under that full name and not privately "
        "(after `module`, write `public theorem`).",
        "twins": f"The statement rests on {listed}, which is declared twice, alike, in it and its imports. "
        "Lean keeps the two apart and the judge cannot: rename one, or import only one of them.",
        "no_solution": "the file declares no top-level `solution`."
        + (f" It has {listed}: move that out of its namespace, or `export` it." if names else ""),
    }
    return Rejection(code, details[code]) if code in details else ServiceFault(f"the checker said {code}: {detail}")


def mismatch(types: dict[str, Any]) -> Rejection:
    return Rejection("mismatch", f"the kernel finds that they differ.\n{_compared(types)}")


def comparison_timeout(types: dict[str, Any], seconds: float) -> Undecided:
    reason = (
        f"the kernel gave up comparing them after {seconds:g} seconds. A busy server can cause that, so you can send "
        "the file again. A statement that is copied word for word needs no such comparison."
    )
    return Undecided(COMPARISON_TIMEOUT, f"{reason}\n{_compared(types)}")


def _compared(types: dict[str, Any]) -> str:
    lines = ["expected:", types["expected"], "but `solution` has:", types["actual"]]
    part = types["difference"]
    if part and (part["expected"], part["actual"]) != (types["expected"], types["actual"]):
        place = f" inside `{part['inside']}`," if part.get("inside") else ""
        lines += [f"They first differ{place} where the target has:", part["expected"]]
        lines += ["and `solution` has:", part["actual"]]
    if names := ", ".join(f"`{name}`" for name in types["namesakes"]):
        lines.append(f"Both mention {names}, but not the same one: import the target's definition, or copy it exactly.")
    return "\n".join(lines)


def may_be_the_opposite(rejection: Rejection) -> bool:
    """Whether it is worth asking the kernel if a proof is a disproof, or the other way round."""
    is_mismatch = rejection.code == "mismatch" and not isinstance(rejection, Undecided)
    return is_mismatch and any(sign in rejection.detail for sign in ("¬", "≠", "False"))


def reported_sorry(
    said: Sequence[diagnostics.Diagnostic], *, allowed: int = 0, checked: Rejection | None = None
) -> Rejection | None:
    """Lean's word is enough to say no, whatever was `checked`: an `example` leaves the checker no constant to see."""
    lines = [f"line {each.line}" for each in said if each.kind == "hasSorry"]
    if len(lines) <= allowed:
        return None
    where = checked.detail if checked and checked.code == "sorry" else f"it occurs at {', '.join(lines)}."
    goals = "\n".join(str(each) for each in said if each.kind == diagnostics.GOAL)
    return Rejection("sorry", f"{goals}\n\n({where.removesuffix('.')})" if goals else where, said)


def metaprogram(found: diagnostics.Diagnostic) -> Rejection:
    reason = (
        f"`{found.message}` is not allowed in a problem or a definition, which may neither run their author's code "
        "nor rewrite existing syntax. Use declarations, `notation` and ordinary tactics."
    )
    shown = diagnostics.Diagnostic("error", found.line, found.column, reason, field=found.field)
    return Rejection("metaprogram", "", [shown])


def over_limit(resource: Resource, limits: Limits) -> Rejection:
    if resource == "time":
        return Undecided("time_limit", f"{limits.seconds:g} seconds. Split the work into smaller parts.")
    reasons = {
        "memory": f"used more than {limits.memory_bytes // MIB} MiB of memory",
        "tasks": f"reached the limit of {limits.tasks} processes and threads",
        "messages": f"printed more than {limits.message_bytes // MIB} MiB of output",
        "result": f"compiled to more than {limits.result_bytes // MIB} MiB",
    }
    return Undecided("resource_limit", f"the file {reasons[resource]}.")
