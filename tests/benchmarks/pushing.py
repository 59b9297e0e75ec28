"""Pushing a real project with the real client, against `lake build` from clean on the same modules."""

import json
import random
import shutil
import statistics
import tempfile
from collections import Counter
from functools import partial
from pathlib import Path

from projects.pulling.patches import edited
from projects.pulling.progress import Edit
from tests.benchmarks.measuring import Figure, benchmark, milliseconds
from tests.benchmarks.provers import rest, server
from tests.benchmarks.round_trip import LIST_PROOFS, _lake_build, _last_push
from tests.mcp_client import key_of

CHANGED_PROOFS = 5
BY_TACTICS = ":= by\n"

SURVEY = """
import json
from projects.models import Piece, PushedModule
modules = list(PushedModule.objects.values_list("name", flat=True))
theorems = [name for names in Piece.objects.values_list("theorems", flat=True) for name in names]
print(json.dumps([modules, theorems]))
"""


@benchmark
def pushing(options):
    if not options.project:
        return
    with server(2, options.mathlib) as live, tempfile.TemporaryDirectory(prefix="prove2me-bench-") as temporary:
        folder = Path(shutil.copytree(options.project, Path(temporary, "project"), symlinks=True))
        owner, said = live.client(), []
        live.env["PROVE2ME_API_KEY"] = key_of(owner)

        def push():
            rest(live)
            command = partial(live.run, "push", folder, "--server", live.url, check=False, timeout=7200)
            return milliseconds(lambda: said.append(command().stderr)) / 1000

        first, report = push(), _last_push(owner)
        modules, theorems = json.loads(live.run("shell", "-v0", "-c", SURVEY).stdout)
        proofs = [json.loads(line) for line in live.run("shell", "-v0", "-c", LIST_PROOFS).stdout.splitlines()]
        rest(live)
        lake = milliseconds(_lake_build, folder, *(f"+{name}" for name in modules)) / 1000
        name = options.project.name
        yield Figure(f"{name}: a first push, against `lake build`", first, lake, "3", "s")
        yield Figure("for each theorem", 1000 * first / len(theorems), 1000 * lake / len(theorems))
        yield from _outcomes(report, set(theorems), len(theorems))

        yield Figure("again with no change, against the first push", push(), first, "0.1", "s")
        assert {each["change"] for each in _last_push(owner)} <= {"same", "kept_inside", "refused"}
        times = []
        by_tactics = [each for each in proofs if each[-1].startswith(BY_TACTICS)]
        # From the end of each file, so that the places of the others stay.
        for path, start, _, theorem, _ in sorted(random.Random(options.seed).sample(by_tactics, CHANGED_PROOFS))[::-1]:
            edit = Edit(start, start + len(BY_TACTICS), ":= _root_.id <| by\n")
            (folder / path).write_bytes(edited((folder / path).read_bytes(), [edit]).encode())
            times.append(push())
            changed = [each for each in _last_push(owner) if each["change"] in ("new", "proof", "replaced")]
            assert [each["name"] for each in changed] == [theorem], (theorem, changed, said[-1])
        yield Figure(f"with one proof changed: the median of {len(times)}", statistics.median(times), first, "0.1", "s")
        yield Figure("the slowest of those", max(times), first, "0.1", "s")


def _outcomes(report, names, count):
    changes = Counter(each["change"] for each in report if each["name"] in names)
    yield Figure("theorems that stand as their own problem, with their proof", changes["new"], count, "0.95", "")
    yield Figure("declarations that are refused", sum(each["change"] == "refused" for each in report), None, "0", "")
    for each in report:
        if each["change"] == "refused":
            yield f"| {each['name']}: {' '.join(each['reason'].split())[:300]} | | | | |"
