"""From upload to verdict over HTTP, against plain Lean on the same file with its imports built."""

import itertools
import random
import statistics
from concurrent.futures import ThreadPoolExecutor

from tests.benchmarks.measuring import Figure, benchmark, in_turns, milliseconds
from tests.benchmarks.provers import PlainLean, Solver, proof, rest, server, starts
from tests.benchmarks.workloads import workload
from tests.verdict_steps import finished

MODULES = 1000
PROOFS = 200
HEADERS = 12


@benchmark
def first_try(options):
    work = workload(options)
    solver, rounds = work.solver, options.rounds
    lemma = solver.pose(work.claim, work.library)
    by_lemma = f"import Theorems.Thm_{solver.theorem_name}\n", f"exact {solver.theorem_name} a b h"
    plain = PlainLean.beside(work.live)

    def verdicts(what, expected, more_imports="", tactic=None):
        headers = [work.new_header() for _ in range(rounds)]
        targets = [solver.pose(work.claim, header) for header in headers]
        files = [work.proof(f"{work.new_header()}\n{more_imports}", tactic) for _ in headers]
        return work.figure(
            what,
            "0.3",
            rounds,
            lambda n: solver.prove(files[n], targets[n], expected),
            lambda n: plain.prove(files[n], check=expected != "CE"),
        )

    yield verdicts("the first proof of a theorem", "ACCEPTED")
    yield verdicts("a `CE`", "CE", tactic="exact h")
    yield verdicts("a `SORRY`", "SORRY", tactic="sorry")
    yield verdicts("a sketch", "SKETCH_ACCEPTED", *by_lemma)
    yield work.figure(
        "publishing a problem",
        "0.4",
        rounds,
        lambda _: solver.pose(work.claim, work.new_header()),
        lambda _: plain.build(work.statement(work.new_header())),
    )
    yield work.figure(
        "publishing a definition",
        "0.4",
        rounds,
        lambda _: solver.define(*work.definition(work.new_header())),
        lambda _: plain.build(work.definition(work.new_header())[1]),
    )

    def outside_the_judge():
        rest(work.live)
        replies, code = [], work.proof(work.new_header())
        return milliseconds(lambda: replies.append(solver.prove(code, lemma))) - 1000 * replies[0]["seconds"]

    yield Figure("the platform's own share", statistics.median(outside_the_judge() for _ in range(rounds)))


def _library_headers(work, count):
    """Each loads the whole library, in an order of its own."""
    first = [f"Lean.{name}" for name in ("Data", "Expr", "Meta", "Parser", "Util", "Compiler")]
    pairs = itertools.islice(itertools.product(["Std.Time", "Std.Sat", "Std.Do", "Std.Sync", "Std.Net"], first), count)
    return [f"import {one}\nimport {other}\n{work.library}" for one, other in pairs]


@benchmark
def new_library_header(options):
    work = workload(options)
    solver, plain, rounds = work.solver, PlainLean.beside(work.live), min(options.rounds, 7)
    headers = _library_headers(work, 2 * rounds)
    files = [work.proof(header) for header in headers]
    yield work.figure(
        "a new library header", "1.15", rounds, lambda n: solver.prove(files[n]), lambda n: plain.prove(files[n])
    )
    ours, theirs = [], []
    for header, code in list(zip(headers, files, strict=True))[rounds:]:
        solver.pose(work.claim, header)
        rest(work.live)
        ours.append(milliseconds(solver.prove, code))
        rest(work.live)
        theirs.append(milliseconds(plain.prove, code))
    yield Figure("the first proof under a header just published", *map(statistics.median, (ours, theirs)), "0.3")


@benchmark
def many_headers(options):
    work = workload(options)
    solver, plain = work.solver, PlainLean.beside(work.live)
    headers = _library_headers(work, HEADERS)
    for header in headers:
        solver.make_ready(work.proof(header))
    files = [work.proof(header) for header in random.Random(0).choices(headers, k=2 * HEADERS)]
    before = starts(work.live)
    times = in_turns(
        len(files),
        lambda n: solver.prove(files[n]),
        lambda n: plain.prove(files[n]),
        before=lambda: rest(work.live),
    )
    ready = (starts(work.live) - before)["ready"]
    what = f"the mean over {HEADERS} library headers, `{work.library}` ({ready} of {len(files)} ready)"
    yield Figure(what, *map(statistics.mean, times), "0.6")


@benchmark
def throughput(options):
    work = workload(options, workers=2)
    with ThreadPoolExecutor(2) as two:
        solver, plain = work.solver, PlainLean.beside(work.live)
        halves = [[work.proof(work.new_header()) for _ in range(PROOFS // 2)] for _ in range(2)]

        def ours(half):
            for submission_id in [solver.upload(code) for code in halves[half]]:
                solver.accepted(submission_id)

        times = in_turns(2, ours, lambda half: list(two.map(plain.prove, halves[half])), before=lambda: rest(work.live))
    what = f"{PROOFS} proofs with as many headers, two at a time, `{work.library}`"
    yield Figure(what, *(sum(each) / 1000 for each in times), "0.4", "s")


@benchmark
def many_imports(options):
    """Module n imports modules 2n + 1 and 2n + 2, so module 0 stands on all."""
    with server(workers=1) as live:
        solver = Solver(live)
        for n in reversed(range(MODULES)):
            below = [each for each in (2 * n + 1, 2 * n + 2) if each < MODULES]
            code = "".join(f"import Definitions.Def_m{each}\n" for each in below)
            code += f"def m{n} : Nat := 1{''.join(f' + m{each}' for each in below)}\n"
            reply = solver.client.post("/submit-definition", json={"definition_name": f"m{n}", "definition": code})
            job_id = reply.raise_for_status().json()["job_id"]
        assert finished(solver.client, f"/publish-jobs/{job_id}?wait=60")["status"] == "PUBLISHED"
        plain = PlainLean.beside(live)
        headers = [f"import Definitions.Def_m{n + 1}\nimport Definitions.Def_m0" for n in range(options.rounds)]
        files = [proof(header, tactic="have _root := m0\n  omega") for header in headers]
        times = in_turns(
            options.rounds, lambda n: solver.prove(files[n]), lambda n: plain.prove(files[n]), before=lambda: rest(live)
        )
    yield Figure(f"a proof over {MODULES:,} published modules, a new header", *map(statistics.median, times), "1.4")
