"""One account of the demo: an API client that shows each outcome as it comes."""

import time
from typing import Any

import httpx
from rich.console import Console
from rich.text import Text

from prove2me.errors import StartupError
from prove2me.site.demo.primes import NS, Claim

COLOURS = dict.fromkeys(["PUBLISHED", "ACCEPTED", "Proved", "Reviewed"], "green")
COLOURS |= dict.fromkeys(["SKETCH_ACCEPTED", "Open", "In review"], "yellow")


class Player:
    def __init__(self, role: str, client: httpx.Client, namespace: str, console: Console) -> None:
        self.role = role
        self.client = client
        self.namespace = namespace
        self.console = console

    def log_in(self, email: str, password: str) -> None:
        token = self.call("POST", "/login", {"email": email, "password": password})["access_token"]
        self.client.headers["Authorization"] = f"Bearer {token}"

    def call(self, method: str, path: str, body: dict[str, Any] | None = None, *, tolerate: int = 0) -> Any:
        body = body and {key: self._named(value) for key, value in body.items()}
        reply = self.client.request(method, path, json=body)
        if reply.is_error and reply.status_code != tolerate:
            raise StartupError(f"The demo stopped: {method} {path} answered {reply.status_code}, {reply.text}")
        return reply.json()

    def _named(self, value: Any) -> Any:
        return value.replace(NS, self.namespace) if isinstance(value, str) else value

    def pose(self, claim: Claim) -> str:
        (job,) = self.call("POST", "/submit-problem", claim.problem)["jobs"]
        published = self.follow(f"states: {claim.title}", f"/publish-jobs/{job['job_id']}?wait=60", "PUBLISHED")
        return str(published["theorem_id"])

    def comment(self, action: str, mission_id: str, text: str, tag: str, parent_id: str | None = None) -> str:
        body = {"body_md": text, "tags": [tag], "parent_comment_id": parent_id}
        comment = self.call("POST", f"/missions/{mission_id}/comments", body)
        self.show(action)
        return str(comment["id"])

    def submit(self, action: str, theorem_id: str, code: str, expected: str, **fields: str) -> str:
        queued = self.call("POST", "/verify", {"theorem_id": theorem_id, "code": code, **fields})
        self.follow(action, f"/verify?submission_id={queued['submission_id']}&wait=60", expected)
        return str(queued["submission_id"])

    def follow(self, action: str, path: str, expected: str) -> dict[str, Any]:
        """Read `path` until its status is final, show it, and stop the demo if it is not the expected one."""
        started = time.monotonic()
        with self.console.status(Text(f"{self.role} {action}")):
            while (reply := self.call("GET", path))["status"] in ("PENDING", "COMPILING") or reply.get("publishing"):
                pass
        self.show(action, reply["status"], f"{time.monotonic() - started:4.1f} s")
        for line in reply.get("error_message", "").splitlines()[:2]:
            self.console.print(Text(f"{'':24}{line}", "dim"))
        if reply["status"] != expected:
            raise StartupError(f"The demo expected {expected} here: see the server's log.")
        return dict(reply)

    def show(self, action: str, status: str = "", took: str = "") -> None:
        outcome = (f"{status:<16}", f"bold {COLOURS.get(status, 'red')}")
        self.console.print(Text.assemble(outcome, f"{took:>6}  {self.role} {action}"))
