"""Put `sorry` for some proofs of a real project, push it, have a colleague submit them, and pull them back."""

import json
import os
import random
import shutil
import subprocess
import tempfile
from pathlib import Path

from projects.pulling.patches import edited
from projects.pulling.progress import Edit
from prove2me.runtime import programs
from tests.benchmarks.measuring import Figure, benchmark, milliseconds
from tests.benchmarks.provers import server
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
        if (it := each.theorem) and it.name in problems and not it.statement.endswith("rfl"):
            proof = module.source.text.encode()[it.proof_start : each.stop].decode()
            print(json.dumps([module.path, it.proof_start, each.stop, it.name, proof]))
"""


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
        for *_, name, proof in chosen:
            code = colleague.get(f"/theorems/{ids[name]}/starter").json()["code"].replace(SORRY, proof)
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
