"""From upload to verdict, against plain Lean on the same kind of file."""

import json
import statistics
import subprocess
from concurrent.futures import ThreadPoolExecutor

from tests.benchmarks.measuring import Figure, benchmark, medians, milliseconds
from tests.benchmarks.provers import PlainLean, Solver, proof, server
from tests.verdict_steps import finished

MATHLIB_HEADER = "import Mathlib"
MATHLIB_CLAIM = "(a b : ℝ) (h : a < b) : 2 * a + 1 < 2 * b + 1"
MODULES = 1000
PROOFS = 200


def _by_header(label, solver, plain, header, new_proof, rounds):
    solver.make_recur(lambda: new_proof(header))
    ours, theirs = medians(rounds, lambda _: solver.prove(new_proof(header)), lambda _: plain.prove(new_proof(header)))
    yield Figure(f"verdict, recurring header, {label}", ours, theirs, "0.5")

    # Importing a module once more makes a new header, and no more work for Lean.
    def unseen(number):
        return new_proof(header + "\nimport Init" * (number + 1))

    ours, theirs = medians(rounds, lambda n: solver.prove(unseen(n)), lambda n: plain.prove(unseen(n)))
    yield Figure(f"verdict, new header, {label}", ours, theirs, "1.4")


@benchmark
def latency(options):
    with server(workers=1) as live:
        solver = Solver(live)
        yield from _by_header("`import Lean`", solver, PlainLean(), "import Lean", proof, options.rounds)

        def outside_the_judge():
            verdicts = []
            return milliseconds(lambda: verdicts.append(solver.prove(proof("import Lean")))) - (
                1000 * verdicts[0]["seconds"]
            )

        share = statistics.median(outside_the_judge() for _ in range(options.rounds))
        yield Figure("the platform's own share of a verdict", share, target="60 ms")


@benchmark
def mathlib_latency(options):
    if options.mathlib:
        with server(workers=1) as live:
            live.run("env", "add", "--project", options.mathlib, "--rev", "0" * 40)
            solver, plain = Solver(live, MATHLIB_CLAIM, MATHLIB_HEADER), PlainLean(*live.home.glob("libraries/*/*"))

            def new_proof(header):
                return proof(header, MATHLIB_CLAIM, "linarith")

            yield from _by_header("Mathlib", solver, plain, MATHLIB_HEADER, new_proof, options.rounds)


@benchmark
def peers(options):
    plain = PlainLean()
    rechecked, alone = medians(
        options.rounds,
        lambda _: plain.prove_and_recheck(proof("import Lean")),
        lambda _: plain.prove(proof("import Lean")),
    )
    yield Figure("`lean`, then `leanchecker`", rechecked, alone)
    if not options.repl:
        return
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([options.repl], env=plain.env, text=True, **pipes) as repl:

        def ask(**request):
            repl.stdin.write(json.dumps(request) + "\n\n")
            repl.stdin.flush()
            reply = json.loads("".join(iter(repl.stdout.readline, "\n")))
            assert "messages" not in reply, reply
            return reply

        header = ask(cmd="import Lean")["env"]
        warm, alone = medians(
            options.rounds, lambda _: ask(cmd=proof(""), env=header), lambda _: plain.prove(proof("import Lean"))
        )
    yield Figure("the Lean REPL with a warm header, which checks nothing", warm, alone)


@benchmark
def throughput(options):
    with server(workers=2) as live, ThreadPoolExecutor(2) as two:
        solver, plain = Solver(live), PlainLean()
        solver.make_recur(lambda: proof("import Lean"))

        def ours():
            for submission_id in [solver.upload(proof("import Lean")) for _ in range(PROOFS // 2)]:
                solver.accepted(submission_id)

        def theirs():
            list(two.map(plain.prove, [proof("import Lean") for _ in range(PROOFS // 2)]))

        halves = [(milliseconds(ours), milliseconds(theirs)) for _ in range(2)]
    totals = [sum(times) / 1000 for times in zip(*halves, strict=True)]
    yield Figure(f"{PROOFS} proofs, two at a time", *totals, "0.5", "s")


@benchmark
def many_imports(options):
    """Module n imports modules 2n + 1 and 2n + 2, so module 0 stands on all."""
    with server(workers=2) as live:
        solver, plain = Solver(live), PlainLean()
        for n in reversed(range(MODULES)):
            below = [each for each in (2 * n + 1, 2 * n + 2) if each < MODULES]
            code = "".join(f"import Definitions.Def_m{each}\n" for each in below)
            code += f"def m{n} : Nat := 1{''.join(f' + m{each}' for each in below)}\n"
            reply = solver.client.post("/submit-definition", json={"definition_name": f"m{n}", "definition": code})
            job_id = reply.raise_for_status().json()["job_id"]
        assert finished(solver.client, f"/publish-jobs/{job_id}?wait=60")["status"] == "PUBLISHED"

        (plain.folder / "Definitions").mkdir()
        names = live.run("shell", "-v0", "-c", LIST_MODULES).stdout
        for key, name in map(str.split, names.splitlines()):
            built = next(live.home.glob(f"cache/modules/*/{key[:2]}/{key}/Module.olean"))
            (plain.folder / f"{name.replace('.', '/')}.olean").write_bytes(built.read_bytes())

        def new_proof(number):
            return proof("import Definitions.Def_m0" + "\nimport Init" * number, tactic="have _root := m0\n  omega")

        # Each worker's checker has to meet the modules once.
        for submission_id in [solver.upload(new_proof(options.rounds + n + 1)) for n in range(4)]:
            solver.accepted(submission_id)
        ours, theirs = medians(
            options.rounds, lambda n: solver.prove(new_proof(n + 1)), lambda n: plain.prove(new_proof(n + 1))
        )
        yield Figure(f"verdict over {MODULES:,} published modules, new header", ours, theirs, "1.4")
        solver.make_recur(lambda: new_proof(0))
        ours, theirs = medians(
            options.rounds, lambda _: solver.prove(new_proof(0)), lambda _: plain.prove(new_proof(0))
        )
        yield Figure(f"verdict over {MODULES:,} published modules, recurring header", ours, theirs, "1.4")


LIST_MODULES = """
from theorems.models import Module
for row in Module.objects.filter(name__startswith="Definitions.").values_list("pk", "name"):
    print(*row)
"""
