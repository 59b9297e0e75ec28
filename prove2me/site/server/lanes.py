"""Shares the web process's threads, so that no kind of request can take them all."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext

# Drawing a page is work for Python's one interpreter, so more at once would be no faster and would slow the API down.
PAGES_AT_ONCE = 2
NOT_PAGES = ("/api/", "/admin/", "/static/", "/metrics")


class Lanes:
    def __init__(self, threads: int) -> None:
        self._threads = asyncio.Semaphore(threads)
        self._pages = asyncio.Semaphore(PAGES_AT_ONCE)
        # Writes can wait for a lock. The other threads are then free for reads and for /health.
        self._writes = asyncio.Semaphore(max(threads * 3 // 4, 1))

    @asynccontextmanager
    async def thread_for(self, method: str, path: str) -> AsyncIterator[None]:
        is_write, is_page = method not in ("GET", "HEAD"), not path.startswith(NOT_PAGES)
        async with self._writes if is_write else self._pages if is_page else nullcontext(), self._threads:
            yield
