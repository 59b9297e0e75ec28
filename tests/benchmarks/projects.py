"""Pushing a real project with the real client and pulling proofs back, against `lake build` from clean."""

import json
import os
import random
import re
import shutil
import statistics
import subprocess
import tempfile
from collections import Counter
from functools import partial
from pathlib import Path

from projects.pulling.patches import edited
from projects.pulling.progress import Edit
from prove2me.runtime import programs
from tests.benchmarks.measuring import Figure, benchmark, milliseconds
from tests.benchmarks.provers import rest, server
from tests.mcp_client import key_of
from tests.verdict_steps import finished
from theorems.environments import registry

PROOFS = 20
SORRY = ":= by\n  sorry"

# Lean's own word on where each proof is, from a dry run. Other proofs may rest on the very text of an `rfl`.
LIST_PROOFS = """
import json
from projects.models import Push
from projects.pushing.building import cut_file
push = Push.objects.get()
problems = {each["name"] for each in push.declarations if each["change"] == "new"}
for module in push.modules.order_by("path"):
    for each in cut_file(module).outline.commands:
        if (it := each.theorem) and it.name in problems and not (each.is_twin or it.statement.endswith("rfl")):
            proof = module.source.text.encode()[it.proof_start : each.stop].decode()
            print(json.dumps([module.path, it.proof_start, each.stop, it.name, proof]))
"""


CHANGED_PROOFS = 5
FIRST_TACTIC = re.compile(r":= by(\n +)(?=[a-z])")

SURVEY = """
import json
from projects.models import Piece, PushedModule
from projects.pushing.building import cut_file
modules = list(PushedModule.objects.values_list("name", flat=True))
theorems = [name for names in Piece.objects.values_list("theorems", flat=True) for name in names]
twins = [each.names[0] for one in PushedModule.objects.all() for each in cut_file(one).outline.commands if each.is_twin]
print(json.dumps([modules, theorems, twins]))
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
        modules, theorems, twins = json.loads(live.run("shell", "-v0", "-c", SURVEY).stdout)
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
        by_tactics = [each for each in proofs if FIRST_TACTIC.match(each[-1])]
        chosen = random.Random(options.seed).sample(by_tactics, CHANGED_PROOFS)
        # From the end of each file, so that the places of the others stay.
        for path, start, _, theorem, proof in sorted(chosen, reverse=True):
            opening = FIRST_TACTIC.match(proof)
            edit = Edit(start + opening.end(), start + opening.end(), f"skip{opening[1]}")
            (folder / path).write_bytes(edited((folder / path).read_bytes(), [edit]).encode())
            times.append(push())
            changed = [each for each in _last_push(owner) if each["change"] in ("new", "proof", "replaced")]
            assert [each["name"] for each in changed if each["name"] not in twins] == [theorem], (changed, said[-1])
        yield Figure(f"with one proof changed: the median of {len(times)}", statistics.median(times), first, "0.1", "s")
        yield Figure("the slowest of those", max(times), first, "0.1", "s")


def _outcomes(report, names, count):
    changes = Counter(each["change"] for each in report if each["name"] in names)
    yield Figure("theorems that stand as their own problem, with their proof", changes["new"], count, "0.95", "")
    yield Figure("declarations that are refused", sum(each["change"] == "refused" for each in report), None, "0", "")
    for each in report:
        if each["change"] == "refused":
            yield f"| {each['name']}: {' '.join(each['reason'].split())[:300]} | | | | |"


@benchmark
def round_trip(options):
    if not options.project:
        return
    with server(2, options.mathlib) as live, tempfile.TemporaryDirectory(prefix="prove2me-bench-") as temporary:
        folder = Path(shutil.copytree(options.project, Path(temporary, "project"), symlinks=True))
        owner, colleague = _team(live)
        live.env["PROVE2ME_API_KEY"] = key_of(owner)

        def command(name, *more):
            return live.run(name, folder, "--server", live.url, "--team", "Lab", *more, timeout=7200).stdout

        command("push", "--dry-run")
        proofs = [json.loads(line) for line in live.run("shell", "-v0", "-c", LIST_PROOFS).stdout.splitlines()]
        chosen = sorted(random.Random(options.seed).sample(proofs, PROOFS))
        originals = {path: (folder / path).read_bytes() for path, *_ in chosen}
        for path, content in originals.items():
            edits = [Edit(start, stop, ":= by sorry") for file, start, stop, *_ in chosen if file == path]
            (folder / path).write_bytes(edited(content, edits).encode())
        command("push")

        ids = {each["name"]: each["theorem_id"] for each in _last_push(owner)}
        for path, start, _, name, proof in chosen:
            # Alternatives with `|` must keep their column.
            text = originals[path].decode("utf-8-sig").replace("\r\n", "\n").encode()
            before = text[:start].decode().rpartition("\n")[2]
            pasted = f"\n{' ' * len(before)}{proof}" if proof.startswith("|") else proof
            code = colleague.get(f"/theorems/{ids[name]}/starter").json()["code"].replace(SORRY, pasted)
            sent = colleague.post("/verify", json={"theorem_id": ids[name], "code": code}).raise_for_status().json()
            verdict = finished(colleague, f"/verify?submission_id={sent['submission_id']}&wait=60")
            assert verdict["status"].endswith("ACCEPTED"), (name, verdict)

        pulling = milliseconds(command, "pull")
        said = []
        building = milliseconds(lambda: said.append(_lake_build(folder)))
        assert "declaration uses" not in said[0], said[0]
        what = f"{options.project.name}: pulling {PROOFS} proofs, against `lake build` from clean"
        yield Figure(what, pulling / 1000, building / 1000, unit="s")
        same = sum((folder / path).read_bytes() == content for path, content in originals.items())
        yield Figure("files that are byte for byte as they were, of those patched", same, len(originals), unit="")
        command("push")
        changed = [each for each in _last_push(owner) if each["change"] in ("replaced", "removed", "refused")]
        yield Figure("declarations that the next push replaces, removes or refuses", len(changed), target="0", unit="")


def _team(live):
    owner, colleague = live.client(), live.client()
    team = owner.post("/teams", json={"name": "Lab"}).raise_for_status().json()["id"]
    member = colleague.get("/me").json()["user_id"]
    owner.put(f"/teams/{team}/members/{member}", json={"role": "member"}).raise_for_status()
    colleague.post(f"/teams/{team}/join").raise_for_status()
    return owner, colleague


def _last_push(client):
    (project,) = client.get("/projects").json()["projects"]
    push = client.get(f"/projects/{project['id']}").json()["last_push"]
    return client.get(f"/pushes/{push['id']}").json()["declarations"]


def _lake_build(folder, *targets):
    shutil.rmtree(folder / ".lake" / "build", ignore_errors=True)
    lean = programs.lean(registry.starter().lean_version) / "bin"
    env = os.environ | {"PATH": f"{lean}:{os.environ['PATH']}"}
    built = subprocess.run([lean / "lake", "build", *targets], cwd=folder, env=env, capture_output=True, text=True)
    assert built.returncode == 0, built.stdout + built.stderr
    return built.stdout
