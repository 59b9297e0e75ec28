"""The SDK's own client on a live server, for tests that are not async."""

import logging
from contextlib import asynccontextmanager, contextmanager

import httpx2
from anyio.from_thread import start_blocking_portal
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

logging.getLogger("httpx2").setLevel(logging.WARNING)


class Agent:
    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def tools(self):
        return self.portal.call(self.client.list_tools).tools

    def __call__(self, tool, /, *, fails=False, **arguments):
        """The tool's text."""
        result = self.portal.call(self.client.call_tool, tool, arguments)
        (content,) = result.content
        assert result.is_error == fails, content.text
        return content.text


@contextmanager
def connected(live, key, **options):
    @asynccontextmanager
    async def session():
        async with (
            httpx2.AsyncClient(headers={"Authorization": f"Bearer {key}"}, timeout=90, trust_env=False) as http,
            Client(streamable_http_client(f"{live.url}/mcp", http_client=http), **options) as client,
        ):
            yield client

    with start_blocking_portal() as portal, portal.wrap_async_context_manager(session()) as client:
        yield Agent(portal, client)


def key_of(client):
    return client.post("/agent/api-key").json()["api_key"]
