"""The two ways to check a file that the judge's benchmarks compare: a real server, and plain Lean."""

import itertools
import subprocess
import tempfile
import time
from collections import Counter
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import psutil
from prometheus_client.parser import text_string_to_metric_families

from prove2me.runtime import programs
from tests.live import running
from tests.verdict_steps import finished, publish
from theorems.environments import registry

CLAIM = "(a b : Nat) (h : a < b) : 2 * a + 1 < 2 * b + 1"
UNCAPPED = {"PROVE2ME_MAX_PENDING_SUBMISSIONS": "5000", "PROVE2ME_MAX_UNFINISHED_JOBS": "5000"}

METRICS_TOKEN = "benchmark"
LIST_MODULES = "from theorems.models import Module\nfor row in Module.objects.values_list('pk', 'name'): print(*row)"

_numbers = itertools.count()


def fresh(stem):
    return f"{stem}{next(_numbers)}"


def proof(header, claim=CLAIM, tactic="omega"):
    """A file that has not been seen before, so that no resend is measured."""
    return f"{header}\n\ntheorem solution {claim} := by\n  have _fresh := {next(_numbers)}\n  {tactic}\n"


@contextmanager
def server(workers, mathlib=None):
    with running("--workers", str(workers), env=UNCAPPED | {"PROVE2ME_METRICS_TOKEN": METRICS_TOKEN}) as live:
        if mathlib:
            live.run("env", "add", "--project", mathlib, "--rev", "0" * 40)
        yield live


def rest(live):
    """Wait until the server has no work left in the background, so that the next turn has the machine to itself."""

    def busy_seconds():
        total = 0
        for process in psutil.Process(live.process.pid).children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                total += sum(process.cpu_times()[:2])
        return total

    before, now = -1, busy_seconds()
    while abs(now - before) > 0.025:
        time.sleep(0.3)
        before, now = now, busy_seconds()


def starts(live):
    reply = httpx.get(f"{live.url}/metrics", headers={"Authorization": f"Bearer {METRICS_TOKEN}"}, trust_env=False)
    counts = Counter()
    for family in text_string_to_metric_families(reply.text):
        for sample in family.samples:
            if sample.name == "prove2me_starts_total":
                counts[sample.labels["start"]] += int(sample.value)
    return counts


class Solver:
    """An account. Unless it is told which theorem, it proves the one that it posed last."""

    def __init__(self, live, claim=CLAIM, preamble=""):
        self.live, self.client = live, live.client()
        self.client.event_hooks = {}
        self.pose(claim, preamble)

    def pose(self, claim, preamble=""):
        self.theorem_name = name = fresh("bench")
        body = {"theorem_name": name, "formal_statement": f"theorem {name} {claim} := by sorry", "preamble": preamble}
        self.theorem_id = self._publish("/submit-problem", body | {"natural_language_statement": name})
        return self.theorem_id

    def define(self, name, code):
        self._publish("/submit-definition", {"definition_name": name, "definition": code})

    def _publish(self, path, body):
        job = publish(self.client, path, body)
        assert job["status"] == "PUBLISHED", job
        return job["theorem_id"]

    def upload(self, code, theorem_id=None, **fields):
        form = {"theorem_id": theorem_id or self.theorem_id, **fields}
        reply = self.client.post("/verify", data=form, files={"file": code.encode()})
        return reply.raise_for_status().json()["submission_id"]

    def accepted(self, submission_id, expected="ACCEPTED"):
        verdict = finished(self.client, f"/verify?submission_id={submission_id}&wait=60")
        assert verdict["status"].endswith(expected), verdict
        return verdict

    def prove(self, code, theorem_id=None, expected="ACCEPTED", **fields):
        return self.accepted(self.upload(code, theorem_id, **fields), expected)

    def make_ready(self, code):
        """Afterwards the file's base has a snapshot, and a spare."""
        self.prove(code)
        rest(self.live)


class PlainLean:
    def __init__(self, *search_path):
        self.bin = programs.lean(registry.starter().lean_version) / "bin"
        self._folder = tempfile.TemporaryDirectory(prefix="prove2me-bench-")
        self.folder = Path(self._folder.name)
        self.env = {"PATH": str(self.bin), "LEAN_PATH": ":".join(map(str, [self.folder, *search_path]))}

    @classmethod
    def beside(cls, live):
        """With the server's library, and the modules that it has built so far."""
        plain = cls(*live.home.glob("libraries/*/*"))
        for key, name in map(str.split, live.run("shell", "-v0", "-c", LIST_MODULES).stdout.splitlines()):
            stem = plain.folder / name.replace(".", "/")
            stem.parent.mkdir(exist_ok=True)
            for built in live.home.glob(f"cache/modules/*/{key[:2]}/{key}/Module.*"):
                Path(f"{stem}{built.name.removeprefix('Module')}").write_bytes(built.read_bytes())
        return plain

    def run(self, program, *arguments, check=True):
        return subprocess.run(
            [self.bin / program, *arguments], cwd=self.folder, env=self.env, check=check, capture_output=True
        ).stdout

    def write(self, code):
        module = fresh("File")
        (self.folder / f"{module}.lean").write_text(code)
        return module

    def prove(self, code, check=True):
        self.run("lean", f"{self.write(code)}.lean", check=check)

    def build(self, code):
        module = self.write(code)
        self.run("lean", f"{module}.lean", "-o", f"{module}.olean")
        return module

    def prove_and_recheck(self, code):
        self.run("leanchecker", self.build(code))
