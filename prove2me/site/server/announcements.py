"""The web process's one subscription to `prove2me.waiting.announce`."""

import asyncio
import logging
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from redis import RedisError
from redis.asyncio import Redis

from prove2me import waiting

logger = logging.getLogger(__name__)

RECONNECT_SECONDS = 2


class Listener:
    """Listens from before the view runs, when the subject is not known yet, so that no announcement falls in a gap."""

    def __init__(self) -> None:
        self.woken = asyncio.Event()
        self.subject: str | None = None
        self.heard: set[str] = set()

    def hear(self, subject: str) -> None:
        if self.subject is None:
            self.heard.add(subject)
        elif self.subject == subject:
            self.woken.set()

    async def until(self, subject: str) -> None:
        self.subject = subject
        if subject not in self.heard:
            await self.woken.wait()


class Announcements:
    def __init__(self) -> None:
        self.listeners: set[Listener] = set()
        self.subscription: asyncio.Task[None] | None = None

    @contextmanager
    def listen(self) -> Iterator[Listener]:
        if self.subscription is None or self.subscription.done():
            self.subscription = asyncio.create_task(self._stay_subscribed())
        listener = Listener()
        self.listeners.add(listener)
        try:
            yield listener
        finally:
            self.listeners.remove(listener)

    async def _stay_subscribed(self) -> None:
        while True:
            try:
                await self._relay()
            except RedisError as error:
                logger.warning("Lost the subscription to Redis, so waiting clients will be answered late: %s", error)
            await asyncio.sleep(RECONNECT_SECONDS)

    async def _relay(self) -> None:
        async with Redis.from_url(settings.REDIS_URL, decode_responses=True) as redis, redis.pubsub() as channel:
            await channel.subscribe(waiting.CHANNEL)
            async for message in channel.listen():
                for listener in self.listeners:
                    if message["type"] == "message":
                        listener.hear(message["data"])
                    else:
                        # The subscription has only now begun, so anything may have been missed.
                        listener.woken.set()
