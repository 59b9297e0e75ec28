import asyncio

import pytest

from prove2me.site.server.lanes import PAGES_AT_ONCE, Lanes


@pytest.mark.parametrize(
    ("method", "path", "at_once"),
    [("POST", "/api/v1/votes", 12), ("GET", "/missions/1", PAGES_AT_ONCE), ("GET", "/api/v1/me", 16)],
)
def test_only_reads_of_the_api_may_take_every_thread(method, path, at_once):
    async def crowd():
        lanes, inside = Lanes(16), []

        async def request():
            async with lanes.thread_for(method, path):
                inside.append(1)
                await asyncio.Event().wait()

        requests = [asyncio.create_task(request()) for _ in range(40)]
        await asyncio.sleep(0)
        assert not any(each.done() for each in requests)
        return len(inside)

    assert asyncio.run(crowd()) == at_once
