"""One account of the demo: an API client that shows each outcome as it comes."""

import time
from typing import Any

import httpx
from rich.console import Console
from rich.text import Text

from prove2me.errors import StartupError
from prove2me.site.demo.primes import NS, PREAMBLE, Claim

COLOURS = {"PUBLISHED": "green", "ACCEPTED": "green", "Proved": "green", "SKETCH_ACCEPTED": "yellow", "Open": "yellow"}


class Player:
    def __init__(self, role: str, client: httpx.Client, namespace: str, console: Console) -> None:
        self.role = role
        self.client = client
        self.namespace = namespace
        self.console = console

    def log_in(self, email: str, password: str) -> None:
        token = self.call("POST", "/login", {"email": email, "password": password})["access_token"]
        self.client.headers["Authorization"] = f"Bearer {token}"

    def call(self, method: str, path: str, body: dict[str, Any] | None = None) -> Any:
        body = body and {key: self._named(value) for key, value in body.items()}
        reply = self.client.request(method, path, json=body)
        if reply.is_error:
            raise StartupError(f"The demo stopped: {method} {path} answered {reply.status_code}, {reply.text}")
        return reply.json()

    def _named(self, value: Any) -> Any:
        return value.replace(NS, self.namespace) if isinstance(value, str) else value

    def define(self, title: str, code: str) -> None:
        body = {"definition_name": NS, "definition_title": title, "definition": code, "tags": ["demo"]}
        job = self.call("POST", "/submit-definition", body)
        self.follow(f"defines: {title}", f"/publish-jobs/{job['job_id']}?wait=60", "PUBLISHED")

    def pose(self, claim: Claim) -> str:
        body = {
            "theorem_name": f"{NS}.{claim.name}",
            "theorem_title": claim.title,
            "preamble": PREAMBLE,
            "formal_statement": claim.statement,
            "natural_language_statement": claim.description,
            "tags": ["demo"],
        }
        (job,) = self.call("POST", "/submit-problem", body)["jobs"]
        published = self.follow(f"states: {claim.title}", f"/publish-jobs/{job['job_id']}?wait=60", "PUBLISHED")
        return str(published["theorem_id"])

    def submit(self, action: str, theorem_id: str, code: str, expected: str, **fields: str) -> str:
        queued = self.call("POST", "/verify", {"theorem_id": theorem_id, "code": code, **fields})
        self.follow(action, f"/verify?submission_id={queued['submission_id']}&wait=60", expected)
        return str(queued["submission_id"])

    def follow(self, action: str, path: str, expected: str) -> dict[str, Any]:
        """Read `path` until its status is final, show it, and stop the demo if it is not the expected one."""
        started = time.monotonic()
        with self.console.status(Text(f"{self.role} {action}")):
            while (reply := self.call("GET", path))["status"] in ("PENDING", "COMPILING"):
                pass
        status = reply["status"]
        outcome = (f"{status:<16}", f"bold {COLOURS.get(status, 'red')}")
        self.console.print(Text.assemble(outcome, f"{time.monotonic() - started:4.1f} s  {self.role} {action}"))
        for line in reply.get("error_message", "").splitlines()[:2]:
            self.console.print(Text(f"{'':24}{line}", "dim"))
        if status != expected:
            raise StartupError(f"The demo expected {expected} here: see the server's log.")
        return dict(reply)
