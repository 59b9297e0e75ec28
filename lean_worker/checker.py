"""The trusted step: talks to the long-lived, sandboxed checker (lean/Check), and restarts it when need be."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from lean_worker import messages, timing
from lean_worker.errors import Rejection, RevokedModule, ServiceFault, Undecided
from lean_worker.installation import JOB, JUDGE, Installation
from lean_worker.limits import Limits
from lean_worker.sandbox.base import LimitExceeded, Sandbox
from lean_worker.sources import Imports

START_SECONDS = 900

# The checker keeps every module that it is given, so it starts afresh past either figure.
MAX_MODULES = 20_000
MAX_EXPORT_BYTES = 128 << 20

Reply = dict[str, Any]


class Checker:
    def __init__(self, installation: Installation, limits: Limits, folder: Path) -> None:
        self._installation = installation
        self._limits = limits
        self._folder = folder
        self._sandbox: Sandbox | None = None
        self._loaded: dict[str, int] = {}

    def close(self) -> None:
        if self._sandbox:
            self._sandbox.close()
        self._sandbox = None
        self._loaded = {}

    def start(self) -> None:
        """Make sure that it runs and has room. Call this between jobs, not within one."""
        is_full = len(self._loaded) > MAX_MODULES or sum(self._loaded.values()) > MAX_EXPORT_BYTES
        if self._sandbox and self._sandbox.process.poll() is None and not is_full:
            return
        self.close()
        self._folder.mkdir(parents=True, exist_ok=True)
        (self._folder / "roots").write_text("".join(f"{root}\n" for root in self._installation.roots))
        self._sandbox = self._installation.start([JUDGE, "check", f"{JOB}/roots"], self._folder, self._limits)
        try:
            self._reply(START_SECONDS)
        except (Rejection, LimitExceeded) as fault:
            raise ServiceFault(f"the checker could not load its library: {fault}") from fault

    def read_header(self, source: str) -> Reply:
        return self._ask({"op": "header"}, source.encode(), self._limits.seconds)

    def read_tokens(self, source: str) -> list[str]:
        return list(self._ask({"op": "tokens"}, source.encode(), self._limits.seconds)["tokens"])

    def repeated(self, modules: Sequence[str]) -> list[bool]:
        """For each of the library's modules, whether importing those before it has brought it in."""
        header = "".join(f"import {name}\n" for name in modules)
        return list(self._ask({"op": "repeated"}, header.encode(), self._limits.seconds)["repeated"])

    def hold(self, imports: Imports) -> None:
        """Load published modules. They passed once, so a refusal now is our fault and not this job's."""
        for module in imports.closure:
            if module.key not in self._loaded:
                frozen = imports.fetch(module.key)
                request = {"key": module.key, "imports": module.imports, "theorem": frozen.draft.theorem}
                try:
                    self._load(request, frozen.export, self._limits.seconds)
                except (Rejection, LimitExceeded) as fault:
                    # Data that cannot be read says nothing about the mathematics.
                    if isinstance(fault, Rejection) and fault.code != "damaged":
                        raise RevokedModule(module.name, fault.detail) from fault
                    raise ServiceFault(f"the published module {module.key} did not load: {fault}") from fault

    def admit(self, key: str, imports: Sequence[str], theorem: str | None, export: bytes, seconds: float) -> Reply:
        """Check a new problem or definition. Gives its `statement` and the `constants` in it, or what it `declared`."""
        request = {"key": key, "imports": imports, "theorem": theorem, "print": True}
        return self._load(request, export, seconds)

    def verify(self, imports: Sequence[str], export: bytes, seconds: float) -> None:
        """Check a definition, and keep nothing of it."""
        self._ask({"op": "verify", "key": "", "imports": imports}, export, seconds)

    def judge(self, target: str, imports: Sequence[str], export: bytes, seconds: float, *, disproof: bool) -> list[str]:
        """Check a solution. Gives the keys of the modules whose theorems it assumes."""
        reply = self._ask({"op": "judge", "key": target, "imports": imports, "disproof": disproof}, export, seconds)
        if "premises" not in reply:
            types = reply
            try:
                reply = self._reply(self._limits.comparison_seconds)
            except (Rejection, LimitExceeded):
                raise messages.comparison_timeout(types, self._limits.comparison_seconds) from None
            if "premises" not in reply:
                raise messages.mismatch(types)
        return list(reply["premises"])

    def _load(self, request: dict[str, Any], export: bytes, seconds: float) -> Reply:
        reply = self._ask({"op": "load"} | request, export, seconds)
        self._loaded[request["key"]] = len(export)
        return reply

    def _ask(self, request: dict[str, Any], payload: bytes, seconds: float) -> Reply:
        line = json.dumps(request | {"size": len(payload)}, ensure_ascii=False)
        reply = self._reply(seconds, send=f"{line}\n".encode() + payload)
        if "refused" in reply:
            raise messages.refusal(reply["refused"], reply["names"], reply["detail"])
        return reply

    @timing.step("check")
    def _reply(self, seconds: float, send: bytes = b"") -> Reply:
        sandbox = self._sandbox
        if sandbox is None:
            raise ServiceFault("the checker is not running")
        try:
            sandbox.send(send)
            if not sandbox.exchange(seconds, until=lambda: b"\n" in sandbox.result):
                sandbox.finish(seconds)
                last_words = sandbox.messages[-300:].decode(errors="replace").strip()
                raise Undecided("damaged", f"it crashed the checker. {last_words}".strip())
        except BaseException:
            # Whatever it was doing, a later job must not get this one's reply.
            self.close()
            raise
        line, _, rest = bytes(sandbox.result).partition(b"\n")
        sandbox.result[:] = rest
        sandbox.messages.clear()
        reply: Reply = json.loads(line)
        return reply
