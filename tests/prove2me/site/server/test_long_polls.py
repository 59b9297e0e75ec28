"""The ASGI layer, around a small application and on real Redis. It looks again only when a test says so."""

import asyncio
import json
import uuid

import pytest
from django.db import transaction
from redis import Redis

from prove2me import redis, waiting
from prove2me.site.server import long_polls
from prove2me.site.server.long_polls import Holding

pytestmark = pytest.mark.usefixtures("services")


class View:
    """Counts its calls, and marks the reply as one to hold until `finished`."""

    def __init__(self):
        self.subject = str(uuid.uuid4())
        self.finished = False
        self.calls = 0
        self.before_answering = None

    async def __call__(self, scope, receive, send):
        self.calls += 1
        self.request = dict(scope["headers"]), (await receive())["body"]
        headers = [] if self.finished else [(waiting.HEADER.encode(), self.subject.encode())]
        if self.before_answering:
            await self.before_answering()
        await send({"type": "http.response.start", "status": 200, "headers": headers})
        await send({"type": "http.response.body", "body": json.dumps({"finished": not headers}).encode()})

    def finish(self):
        self.finished = True
        redis.client().publish(waiting.CHANNEL, self.subject)


class Call:
    def __init__(self, app, query="", method="GET", chunks=(b"",), headers=()):
        self.inbox, self.sent = asyncio.Queue(), []
        for number, chunk in enumerate(chunks, 1):
            self.inbox.put_nowait({"type": "http.request", "body": chunk, "more_body": number < len(chunks)})
        scope = {"type": "http", "method": method, "path": "/", "query_string": query.encode(), "headers": headers}
        self.task = asyncio.create_task(app(scope, self.inbox.get, self._send))

    async def _send(self, message):
        self.sent.append(message)

    async def json(self):
        await self.task
        return json.loads(self.sent[1]["body"])


def scenario(test):
    def run(settings):
        async def main():
            view = View()
            app = Holding(view, look_seconds=3600)
            with app.announcements.listen() as listener:
                await listener.woken.wait()  # subscribed
            await test(app, view, settings)

        # Shorter than the waits, so that a missed wake-up fails.
        asyncio.run(asyncio.wait_for(main(), 45))

    return run


async def until(condition):
    while not condition():  # noqa: ASYNC110
        await asyncio.sleep(0.01)


@scenario
async def test_an_announcement_wakes_more_waiters_than_there_are_threads(app, view, settings):
    crowd = 3 * settings.WEB_THREADS
    calls = [Call(app, "wait=60") for _ in range(crowd)]
    await until(lambda: view.calls == crowd)
    redis.client().publish(waiting.CHANNEL, "another subject")
    view.finish()
    assert [await call.json() for call in calls] == [{"finished": True}] * crowd
    assert view.calls == 2 * crowd


@scenario
async def test_an_announcement_while_the_view_answers_is_not_missed(app, view, settings):
    async def finish_now():
        view.before_answering = None
        view.finish()
        await until(lambda: any(listener.heard for listener in app.announcements.listeners))

    view.before_answering = finish_now
    assert await Call(app, "wait=60").json() == {"finished": True}


@scenario
async def test_a_lost_announcement_is_made_up_for_by_looking(app, view, settings):
    app.look_seconds = 0.01
    call = Call(app, "wait=60")
    await until(lambda: view.calls)
    view.finished = True
    assert await call.json() == {"finished": True}


@scenario
async def test_a_broken_subscription_is_renewed(app, view, settings):
    call = Call(app, "wait=60")
    await until(lambda: view.calls)
    redis.client().client_kill_filter(_type="pubsub")
    view.finish()
    assert await call.json() == {"finished": True}


@scenario
async def test_a_wait_that_runs_out_gives_the_unfinished_reply_without_the_mark(app, view, settings):
    call = Call(app, "wait=1")
    assert await call.json() == {"finished": False}
    assert call.sent[0]["headers"] == []


@scenario
async def test_only_a_get_with_a_good_wait_is_held(app, view, settings):
    for query, method in [("", "GET"), ("wait=0", "GET"), ("wait=x", "GET"), ("wait=60", "POST")]:
        assert await Call(app, query, method).json() == {"finished": False}
    assert view.calls == 4


@scenario
async def test_a_disconnect_ends_the_wait(app, view, settings):
    call = Call(app, "wait=60")
    await until(lambda: view.calls)
    call.inbox.put_nowait({"type": "http.disconnect"})
    await call.task
    assert (call.sent, view.calls, app.announcements.listeners) == ([], 1, set())


@scenario
async def test_a_body_is_capped_and_measured(app, view, settings):
    settings.MAX_BODY_BYTES = 4
    over = Call(app, method="POST", chunks=[b"abc", b"de"])
    assert ((await over.json())["code"], over.sent[0]["status"], view.calls) == ("body_too_large", 413, 0)
    await Call(app, method="POST", chunks=[b"abc", b"d"]).task
    assert view.request == ({b"content-length": b"4"}, b"abcd")


@pytest.mark.django_db(transaction=True)
def test_only_a_commit_announces():
    with redis.client().pubsub() as channel:
        channel.subscribe(waiting.CHANNEL)
        assert channel.get_message(timeout=45)["type"] == "subscribe"
        for subject, rollback in [("undone", True), ("done", False)]:
            with transaction.atomic():
                waiting.announce(subject)
                transaction.set_rollback(rollback)
        assert channel.get_message(timeout=45)["data"] == b"done"


@pytest.mark.django_db(transaction=True)
def test_announcing_survives_redis_being_down(monkeypatch, tmp_path, caplog):
    monkeypatch.setattr(redis, "client", lambda: Redis.from_url(f"unix://{tmp_path}/absent"))
    waiting.announce("subject")
    assert "Could not announce" in caplog.text


@scenario
async def test_what_is_too_large_by_its_head_is_refused_unread(app, view, settings):
    def announcing(size, *more):
        return {"headers": [(b"content-length", b"%d" % size), *more]}

    for request, code in [
        ({"query": "q=" + "a" * long_polls.MAX_URL_BYTES}, "url_too_long"),
        ({"headers": [(b"x", bytes(long_polls.MAX_HEADER_BYTES))]}, "headers_too_large"),
        (announcing(10**12), "body_too_large"),
        (announcing(settings.MAX_BODY_BYTES + 1, (b"expect", b"100-continue")), "body_too_large"),
    ]:
        assert (await Call(app, chunks=(), **request).json())["code"] == code
    assert view.calls == 0


@scenario
async def test_a_body_that_never_comes_is_given_up(app, view, settings):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(long_polls, "BODY_SECONDS", 0.01)
        assert (await Call(app, method="POST", chunks=()).json())["code"] == "body_too_slow"
