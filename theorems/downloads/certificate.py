"""A Lake project that proves one theorem from the three standard axioms, with no word from this server.

Every statement and solution goes in unchanged and is compiled on its own. The linker in `lean/` joins them.
"""

from pathlib import Path

from lean_worker import names, toolchain
from lean_worker.sources import without_bom
from prove2me.accounts.models import User
from theorems.downloads import contents, copies, project
from theorems.downloads.contents import Contents, Proof
from theorems.downloads.project import quoted
from theorems.models import Submission, Theorem

LINKER = Path(__file__).with_name("lean")

# The judge compiles a solution as the module `Solution`, and Lean puts a module's root into some instances' names.
SOLUTIONS = "Solution"


def build(reader: User | None, theorem: Theorem, chosen: Submission | None = None) -> project.Download:
    project.require_theorem(theorem)
    whole = contents.whole_proof(reader, theorem, chosen)
    last = whole.proofs[-1]
    is_disproof = last.proof_type == Submission.ProofType.DISPROVE
    verdict = "false" if is_disproof else "true"
    files = project.files("certificate", theorem, whole, verdict=verdict, submission=str(last.id))
    statement_path = project.path_of(theorem.module_name)
    imports = "\n".join(f"import {root}" for root in theorem.environment.roots)
    steps = "\n".join(map(_step, whole.proofs))
    files["Certificate.lean"] = project.render(
        "Certificate.lean",
        imports=imports,
        name=theorem.name,
        verdict=verdict,
        statement_path=statement_path,
        statement=project.prefixed("--   ", files[statement_path]),
        steps=steps,
    )
    files["Answer.lean"] = project.render("Answer.lean", imports=imports, steps=steps)
    files |= _challenge(theorem, whole, is_disproof=is_disproof)
    files |= {_path(proof): copies.with_portable_imports(without_bom(proof.source)) for proof in whole.proofs}
    files["solutions.json"] = project.as_json(
        [{"file": _path(proof), "id": str(proof.id), "author": proof.author} for proof in whole.proofs]
    )
    return project.pack("certificate", theorem, files | _linker())


def _challenge(theorem: Theorem, whole: Contents, *, is_disproof: bool) -> project.Files:
    """For leanprover/comparator. A theorem that the statement imports has a `sorry` there, so it is a challenge too."""
    imported = contents.imported_by(theorem)
    modules = {each.module_name for each in whole.published if each.module_id in imported}
    theorems = [proof.theorem_name for proof in whole.proofs[:-1] if proof.module_name in modules]
    challenge = f"import {_imported_as(theorem.module_name)}\n"
    if is_disproof:
        challenge += f"\ntheorem certified : ¬ type_of% @{_in_guillemets(theorem.name)} := sorry\n"
    configuration = {
        "challenge_module": "Challenge",
        "solution_module": "Answer",
        "theorem_names": [*theorems, "certified" if is_disproof else theorem.name],
        "permitted_axioms": ["propext", "Classical.choice", "Quot.sound"],
        "enable_nanoda": False,
    }
    return {"Challenge.lean": challenge, "comparator.json": project.as_json(configuration)}


def _in_guillemets(name: str) -> str:
    """A part of a name may be a keyword."""
    return ".".join(f"«{part}»" for part in name.split("."))


def _path(proof: Proof) -> str:
    return project.path_of(project.solution_module(SOLUTIONS, proof.module_name))


def _step(proof: Proof) -> str:
    solution = project.solution_module(SOLUTIONS, proof.module_name)
    verb = "disproves" if proof.proof_type == Submission.ProofType.DISPROVE else "proves"
    solution, statement = (quoted(_imported_as(module)) for module in (solution, proof.module_name))
    return f"  {solution} {verb} {quoted(proof.theorem_name)} in {statement}"


def _imported_as(module: str) -> str:
    return names.printed(names.portable(module).split("."))


def _linker() -> project.Files:
    """It guesses universe levels with the judge's own code, so that it finds whatever the judge found."""
    sources = {source.relative_to(LINKER).as_posix(): source for source in sorted(LINKER.rglob("*.lean"))}
    sources["Linker/Universes.lean"] = toolchain.SOURCES / "Check/Universes.lean"
    return {path: source.read_text("utf-8") for path, source in sources.items()}
