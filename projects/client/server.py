"""Calls the API with a key, and waits for a server that restarts."""

import time
from typing import Any

import httpx

from projects.client.output import Failure, note

PATIENCE_SECONDS = 600
PAUSE_SECONDS = 1
POLL_SECONDS = 2
TRY_AGAIN = (408, 429, 502, 503, 504)


class Refused(Failure):
    def __init__(self, body: dict[str, Any]) -> None:
        super().__init__(body["error"])
        self.body = body


class Server:
    def __init__(self, url: str, key: str) -> None:
        self.url = url.rstrip("/").removesuffix("/api/v1")
        self._key = key
        self._has_answered = False
        try:
            self._http = httpx.Client(base_url=f"{self.url}/api/v1", timeout=httpx.Timeout(120, connect=10))
        except httpx.InvalidURL as fault:
            raise Failure(f"{url} is not the address of a server ({fault}): check --server.") from None
        self._log_in()

    def call(self, method: str, path: str, **request: Any) -> Any:
        """Any request may be sent twice."""
        reply = self._send(method, path, **request)
        if reply.status_code == httpx.codes.UNAUTHORIZED:
            self._log_in()
            reply = self._send(method, path, **request)
        return self._read(reply)

    def rows(self, key: str, **query: Any) -> list[Any]:
        """All pages of the list at `/key`."""
        rows: list[Any] = []
        while True:
            page = self.call("GET", f"/{key}", params={**query, "offset": len(rows), "limit": 100})
            rows += page[key]
            if not page[key] or len(rows) >= page["total"]:
                return rows

    def finished(self, path: str) -> Any:
        """Waits for what is at `path`, and shows how it gets on."""
        shown = None
        while (reply := self.call("GET", path, params={"wait": POLL_SECONDS}))["status"] == "PENDING":
            count = f": {reply['done']} of {reply['total']}" if reply.get("total") else ""
            progress = reply.get("warning") or f"{(reply.get('stage') or 'waiting').capitalize()}{count}"
            if progress != shown:
                note(shown := progress)
        return reply

    def _log_in(self) -> None:
        self._http.headers.pop("Authorization", None)
        token = self._read(self._send("POST", "/agent/refresh", json={"api_key": self._key}))["access_token"]
        self._http.headers["Authorization"] = f"Bearer {token}"

    def _send(self, method: str, path: str, **request: Any) -> httpx.Response:
        deadline, said = time.monotonic() + PATIENCE_SECONDS, None
        while True:
            try:
                reply = self._http.request(method, path, **request)
            except httpx.RequestError as fault:
                trouble = f"Cannot reach {self.url} ({str(fault) or type(fault).__name__})."
            else:
                if reply.status_code not in TRY_AGAIN:
                    self._has_answered = True
                    return reply
                trouble = str(self._refusal(reply))
            # A typo in the address should not take ten minutes to show.
            if not self._has_answered or time.monotonic() > deadline:
                raise Failure(trouble)
            if not said:
                note(said := f"{trouble} Trying again for up to {PATIENCE_SECONDS // 60} minutes.")
            time.sleep(PAUSE_SECONDS)

    def _read(self, reply: httpx.Response) -> Any:
        if reply.is_success and _is_json(reply):
            return reply.json()
        raise self._refusal(reply)

    def _refusal(self, reply: httpx.Response) -> Failure:
        if _is_json(reply) and "error" in reply.json():
            return Refused(reply.json())
        return Failure(f"{self.url} answered {reply.status_code} {reply.reason_phrase}, and not as Prove2Me does.")


def _is_json(reply: httpx.Response) -> bool:
    return bool(reply.headers.get("content-type", "").startswith("application/json"))
