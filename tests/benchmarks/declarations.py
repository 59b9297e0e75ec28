"""`/declarations` over a generated library of Mathlib's size, beside Lean's own."""

import random
import sqlite3
import statistics
import uuid
from contextlib import closing, contextmanager

from lean_worker.declarations import Declared
from tests.benchmarks import wording
from tests.benchmarks.measuring import Figure, benchmark, in_turns, p95
from tests.benchmarks.provers import rest, server
from tests.mcp_client import connected, key_of
from tests.processes import eventually
from theorems.declarations import index_file, libraries
from theorems.environments import registry

ENTRIES = 400_000
HEADS = wording.BASIC_CONSTANTS[:1] * 5 + ["LE.le", "LT.lt", "And", "Exists", "Membership.mem"]
ADD = "from theorems.models import Environment\nEnvironment.objects.create(roots=[], **{!r})"


def _generated(samples):
    chance = random.Random(2)
    for number, name, _, prose, _, constants in wording.declarations(ENTRIES):
        docstring = prose if number % 4 == 0 else ""
        each = Declared(name, sorted(constants), chance.choice(HEADS), " → ".join(constants), docstring, "Generated")
        if number % 1000 == 0:
            samples.append(each)
        yield each


@contextmanager
def _library(live):
    """An environment that has an index and no compiled files, and so gets no workers."""
    environment, samples = registry.starter(), []
    environment.revision, environment.library_name = uuid.uuid4().hex, "generated"
    fields = {key: getattr(environment, key) for key in ("revision", "library_name", "lean_version", "lean_commit")}
    path = libraries.parts(environment)[-1].path
    try:
        index_file.write(path, _generated(samples))
        live.run("shell", "-c", ADD.format(fields))
        yield environment.revision, path, samples
    finally:
        path.unlink(missing_ok=True)


def _own(sample):
    return [each for each in sample.uses if each not in wording.BASIC_CONSTANTS]


QUESTIONS = {
    "two constants": lambda sample: {"uses": _own(sample)[:2]},
    "a constant and a conclusion": lambda sample: {"uses": _own(sample)[:1], "concludes": sample.concludes},
    "the commonest constants": lambda sample: {"uses": sorted(set(sample.uses) - set(_own(sample)))[:2]},
    "two words": lambda sample: {"q": sample.name.partition("_")[0].replace(".", " ")},
}


@benchmark
def declarations(options):
    with server(1) as live:
        client = live.client()
        client.event_hooks = {}
        eventually(lambda: "warning" not in client.get("/declarations?q=a").json(), 3600)
        with (
            _library(live) as (env, path, samples),
            closing(sqlite3.connect(path)) as file,
            connected(live, key_of(client)) as agent,
        ):

            def figures(what, question):
                def over_http(number):
                    query = question(samples[number]) | {"env": env}
                    reply = client.get("/declarations", params=query | {"uses": ",".join(query.get("uses", []))})
                    assert reply.json()["declarations"]

                def over_mcp(number):
                    assert "\n  import " in agent("search", **question(samples[number]), env=env, limit=20)

                def scan(number):
                    having = "instr(type, ?) AND instr(type, ?)"
                    sql = f"SELECT * FROM declarations WHERE {having} ORDER BY size LIMIT 20"
                    assert file.execute(sql, (_own(samples[number]) * 2)[:2]).fetchall()

                rest(live)
                *ours, baseline = in_turns(options.rounds, over_http, over_mcp, scan)
                for way, times in zip(("HTTP", "MCP"), ours, strict=True):
                    label = f"{what}, through {way} (p95 {p95(times):.0f} ms)"
                    yield Figure(label, statistics.median(times), statistics.median(baseline), "0.1")

            for what, question in QUESTIONS.items():
                yield from figures(what, question)
