"""Checks, reductions and extraction."""

import json
import random
from collections import Counter
from pathlib import Path

from tests.benchmarks.measuring import Figure, benchmark
from tests.benchmarks.provers import PlainLean, fresh, server
from tests.benchmarks.workloads import workload
from tests.mcp_client import connected, key_of

LEMMAS = 5
PROOFS = 200


def _post(client, path, expected, **body):
    reply = client.post(path, json=body | {"wait": 60}).raise_for_status().json()
    while reply["status"] == "PENDING":
        reply = client.get(f"/{'checks' if path == '/check' else 'reductions'}/{reply['id']}?wait=60").json()
    assert reply["status"] == expected, reply
    return reply


@benchmark
def check(options):
    work = workload(options)
    with connected(work.live, key_of(work.solver.client)) as agent:
        plain = PlainLean.beside(work.live)

        def file():
            return work.proof(work.new_header(), "sorry")

        def over_http(_):
            assert _post(work.solver.client, "/check", "SORRY", code=file())["goals"]

        def over_mcp(_):
            assert "\ngoal at " in agent("check", code=file())

        for way, ours in {"HTTP": over_http, "MCP": over_mcp}.items():
            what = f"a check with goals, through {way}"
            yield work.figure(what, "0.25", options.rounds, ours, lambda _: plain.prove(file()))


@benchmark
def reduction(options):
    work = workload(options)
    with connected(work.live, key_of(work.solver.client)) as agent:
        plain = PlainLean.beside(work.live)

        def parts():
            names = [fresh("part") for _ in range(LEMMAS)]
            lemmas = [f"theorem {name} {work.claim} := by sorry" for name in names]
            uses = "".join(f"have _ := {name} a b h\n  " for name in names)
            return work.new_header(), lemmas, work.proof("", f"{uses}exact {names[0]} a b h")

        def body():
            header, lemmas, solution = parts()
            return {"theorem_id": work.solver.theorem_id, "code": "\n".join([header, *lemmas, solution])}

        def over_http(_):
            _post(work.solver.client, "/reduce", "SKETCH_ACCEPTED", **body())

        def over_mcp(_):
            assert agent("reduce", **body(), explanation="").startswith("SKETCH_ACCEPTED")

        def theirs(_):
            header, lemmas, solution = parts()
            imports = [f"import {plain.build(f'{header} {lemma}')}" for lemma in lemmas]
            plain.prove("\n".join([header, *imports, solution]))

        for way, ours in {"HTTP": over_http, "MCP": over_mcp}.items():
            yield work.figure(f"a reduction into {LEMMAS} lemmas, through {way}", "0.5", options.rounds, ours, theirs)


def _blanked(plain, mathlib):
    """From the compiled part of Mathlib if there is one, and otherwise from Lean's own library."""
    if mathlib:
        built = mathlib / ".lake/build/lib/lean"
        sources = [mathlib / each.relative_to(built).with_suffix(".lean") for each in built.glob("Mathlib/**/*.olean")]
    else:
        sources = [each for part in ("Init", "Std") for each in (plain.bin.parent / "src/lean" / part).rglob("*.lean")]
    files = sorted(each for each in sources if " have " in each.read_text())
    random.Random(0).shuffle(files)
    script = Path(__file__).with_name("Blank.lean")
    printed = plain.run("lean", "--run", script, "Mathlib" if mathlib else "Std", str(PROOFS), *files)
    return [json.loads(line) for line in printed.splitlines()]


@benchmark
def extraction(options):
    with server(1, options.mathlib) as live:
        client, files, reasons = live.client(), _blanked(PlainLean.beside(live), options.mathlib), Counter()
        for file in files:
            checked = _post(client, "/check", "SORRY", code=file["code"], extract=True, timeout=300)
            _post(client, "/check", "SORRY", code=checked["extracted"], timeout=300)
            reasons.update(hole["reason"].partition(". ")[0].partition(":")[0] for hole in checked["holes"])
    what = f"holes lifted, of {reasons.total()} in {sum(file['proofs'] for file in files)} proofs"
    yield Figure(what, 100 * reasons[""] / reasons.total(), target="95", unit="%")
    yield from (Figure(f"left: {reason}", count, unit="holes") for reason, count in reasons.items() if reason)
