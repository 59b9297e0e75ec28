"""The ASGI layer around Django, which caps a request's size and holds replies for `wait=N`.

Inside Django even an async view keeps a thread per client. Out here a client that waits, uploads slowly or reads
slowly costs one coroutine, and no thread or database connection.
"""

import asyncio
import json
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qsl

from django.conf import settings
from rest_framework.exceptions import ValidationError

from prove2me import waiting
from prove2me.api.fields import WaitField
from prove2me.errors import ApiError, TooLarge
from prove2me.site.server.announcements import Announcements
from prove2me.site.server.lanes import Lanes

Scope = dict[str, Any]
Message = Mapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]
Application = Callable[[Any, Any, Any], Awaitable[None]]

# How many times the cap is still read, and thrown away, before a 413.
DRAINED_CAPS = 8
# The more clients wait, the more rarely each looks unasked, so that a crowd leaves room for other requests.
LOOKS_PER_SECOND = 10
MAX_URL_BYTES = 16 * 1024
MAX_HEADER_BYTES = 64 * 1024
BODY_SECONDS = 120


@dataclass
class Reply:
    status: int = 500
    headers: list[tuple[bytes, bytes]] = field(default_factory=list)
    body: bytearray = field(default_factory=bytearray)
    unfinished_subject: str | None = None
    to_follow: str | None = None

    async def record(self, message: Message) -> None:
        if message["type"] == "http.response.start":
            self.status = message["status"]
            for name, value in message["headers"]:
                if name.lower() == waiting.HEADER.encode():
                    self.unfinished_subject = value.decode()
                elif name.lower() == waiting.FOLLOW_HEADER.encode():
                    self.to_follow = value.decode()
                else:
                    self.headers.append((name, value))
        else:
            self.body += message.get("body", b"")

    async def deliver(self, send: Send) -> None:
        await send({"type": "http.response.start", "status": self.status, "headers": self.headers})
        await send({"type": "http.response.body", "body": bytes(self.body)})


class Holding:
    def __init__(self, django: Application, look_seconds: float = 5) -> None:
        self.django = django
        # In case an announcement was lost.
        self.look_seconds = look_seconds
        self.lanes = Lanes(settings.WEB_THREADS)
        self.announcements = Announcements()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            _check_head(scope)
            body = await _read_in_time(receive)
            seconds = _seconds_to_wait(scope)
            reply = await (self._wait(scope, body, receive, seconds) if seconds else self._ask(scope, body))
            if reply.to_follow:
                reply = await self._follow(scope, receive, reply, *reply.to_follow.split())
        except ApiError as error:
            reply = Reply(error.status, [(b"content-type", b"application/json")])
            reply.body += json.dumps(error.body).encode()
        except ConnectionAbortedError:
            return
        await reply.deliver(send)

    async def _follow(self, scope: Scope, receive: Receive, queued: Reply, *order: str) -> Reply:
        path, seconds, finished = order
        read = {**scope, "method": "GET", "path": path, "raw_path": path.encode(), "query_string": b""}
        latest = await self._wait(read, b"", receive, int(seconds))
        if latest.status != 200:
            # The work is queued all the same, so the client must get its id.
            return queued
        latest.status = queued.status if latest.unfinished_subject else int(finished)
        if warning := json.loads(queued.body).get("warning"):
            shown = json.loads(latest.body)
            shown["warning"] = f"{shown.get('warning', '')} {warning}".lstrip()
            latest.body[:] = json.dumps(shown).encode()
            latest.headers = [each for each in latest.headers if each[0].lower() != b"content-length"]
        return latest

    async def _wait(self, scope: Scope, body: bytes, receive: Receive, seconds: int) -> Reply:
        clock = asyncio.get_running_loop().time
        deadline = clock() + seconds
        # Once the body is read, the only message left is the disconnect.
        gone = asyncio.ensure_future(receive())
        try:
            while not gone.done():
                with self.announcements.listen() as listener:
                    reply = await self._ask(scope, body)
                    if reply.unfinished_subject is None or clock() >= deadline:
                        return reply
                    announced = asyncio.ensure_future(listener.until(reply.unfinished_subject))
                    turn = len(self.announcements.listeners) / LOOKS_PER_SECOND
                    pause = min(max(self.look_seconds, turn), deadline - clock())
                    try:
                        await asyncio.wait([announced, gone], timeout=pause, return_when=asyncio.FIRST_COMPLETED)
                    finally:
                        announced.cancel()
        finally:
            gone.cancel()
        raise ConnectionAbortedError

    async def _ask(self, scope: Scope, body: bytes) -> Reply:
        """Run the view to its end. Django never hears of a disconnect, at which it would abandon the view's thread."""
        messages: asyncio.Queue[Message] = asyncio.Queue()
        messages.put_nowait({"type": "http.request", "body": body})
        # A chunked request declares no length, and DRF would take it for empty.
        headers = [(name, value) for name, value in scope["headers"] if name != b"content-length"]
        headers.append((b"content-length", b"%d" % len(body)))
        reply = Reply()
        async with self.lanes.thread_for(scope["method"], scope["path"]):
            await self.django({**scope, "headers": headers}, messages.get, reply.record)
        return reply


def _check_head(scope: Scope) -> None:
    if len(scope["path"]) + len(scope["query_string"]) > MAX_URL_BYTES:
        raise ApiError(414, "url_too_long", f"The URL is over {MAX_URL_BYTES} bytes: ask for less at a time.")
    if sum(len(name) + len(value) for name, value in scope["headers"]) > MAX_HEADER_BYTES:
        raise ApiError(431, "headers_too_large", f"The headers are over {MAX_HEADER_BYTES} bytes: send fewer.")
    headers = dict(scope["headers"])
    caps = 1 if headers.get(b"expect", b"").lower() == b"100-continue" else DRAINED_CAPS
    if int(headers.get(b"content-length", 0)) > caps * settings.MAX_BODY_BYTES:
        raise _too_large()


def _too_large() -> TooLarge:
    return TooLarge("body_too_large", f"The body is over {settings.MAX_BODY_BYTES} bytes: send less at a time.")


async def _read_in_time(receive: Receive) -> bytes:
    try:
        async with asyncio.timeout(BODY_SECONDS):
            return await _read_body(receive)
    except TimeoutError as error:
        raise ApiError(408, "body_too_slow", f"The body took over {BODY_SECONDS} seconds: send it again.") from error


async def _read_body(receive: Receive) -> bytes:
    # Read on past the cap: many clients report a broken pipe, and not the reply, if they are cut off.
    body, size, more = bytearray(), 0, True
    while more and size <= DRAINED_CAPS * settings.MAX_BODY_BYTES:
        message = await receive()
        if message["type"] == "http.disconnect":
            raise ConnectionAbortedError
        chunk, more = message.get("body", b""), message.get("more_body", False)
        size += len(chunk)
        if size <= settings.MAX_BODY_BYTES:
            body += chunk
    if size > settings.MAX_BODY_BYTES:
        raise _too_large()
    return bytes(body)


def _seconds_to_wait(scope: Scope) -> int:
    """Only a GET may be repeated. A bad value is left for the view to refuse."""
    wanted = dict(parse_qsl(scope["query_string"].decode("latin-1"))).get("wait")
    if scope["method"] != "GET" or wanted is None:
        return 0
    try:
        return int(WaitField().run_validation(wanted))
    except ValidationError:
        return 0
