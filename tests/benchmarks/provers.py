"""The two ways to check a file that the judge's benchmarks compare: a real server, and plain Lean."""

import itertools
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from lean_worker.snapshots import SIGHTINGS
from prove2me.runtime import programs
from tests.live import running
from tests.processes import eventually
from tests.verdict_steps import finished, publish
from theorems.environments import registry

CLAIM = "(a b : Nat) (h : a < b) : 2 * a + 1 < 2 * b + 1"
UNCAPPED = {"PROVE2ME_MAX_PENDING_SUBMISSIONS": "5000", "PROVE2ME_MAX_UNFINISHED_JOBS": "5000"}

_numbers = itertools.count()


def proof(header, claim=CLAIM, tactic="omega"):
    """A file that has not been seen before, so that no resend is measured."""
    return f"{header}\n\ntheorem solution {claim} := by\n  have _fresh := {next(_numbers)}\n  {tactic}\n"


@contextmanager
def server(workers):
    with running("--workers", str(workers), env=UNCAPPED) as live:
        yield live


class Solver:
    """An account with one theorem of its own to prove again and again."""

    def __init__(self, live, claim=CLAIM, preamble=""):
        self.live, self.client, name = live, live.client(), f"bench{next(_numbers)}"
        self.client.event_hooks = {}
        body = {"theorem_name": name, "formal_statement": f"theorem {name} {claim} := by sorry", "preamble": preamble}
        self.theorem_id = publish(self.client, "/submit-problem", body | {"natural_language_statement": name})[
            "theorem_id"
        ]

    def upload(self, code):
        reply = self.client.post("/verify", data={"theorem_id": self.theorem_id}, files={"file": code.encode()})
        return reply.raise_for_status().json()["submission_id"]

    def accepted(self, submission_id):
        verdict = finished(self.client, f"/verify?submission_id={submission_id}&wait=60")
        assert verdict["status"] == "ACCEPTED", verdict
        return verdict

    def prove(self, code):
        return self.accepted(self.upload(code))

    def make_recur(self, new_proof):
        """Send proofs with one header until it has a snapshot."""
        snapshots = self.live.home / "cache/snapshots"
        before = set(snapshots.glob("*/"))
        for _ in range(2 * SIGHTINGS):
            self.prove(new_proof())
        eventually(lambda: set(snapshots.glob("*/")) - before, 600)
        self.prove(new_proof())


class PlainLean:
    def __init__(self, *search_path):
        self.bin = programs.lean(registry.starter().lean_version) / "bin"
        self._folder = tempfile.TemporaryDirectory(prefix="prove2me-bench-")
        self.folder = Path(self._folder.name)
        self.env = {"PATH": str(self.bin), "LEAN_PATH": ":".join(map(str, [self.folder, *search_path]))}

    def run(self, program, *arguments):
        subprocess.run([self.bin / program, *arguments], cwd=self.folder, env=self.env, check=True, capture_output=True)

    def write(self, code):
        module = f"File{next(_numbers)}"
        (self.folder / f"{module}.lean").write_text(code)
        return module

    def prove(self, code):
        self.run("lean", f"{self.write(code)}.lean")

    def prove_and_recheck(self, code):
        module = self.write(code)
        self.run("lean", f"{module}.lean", "-o", f"{module}.olean")
        self.run("leanchecker", module)
