"""How tools reach the API: as a client of it, inside this process. So its permissions and limits are theirs too."""

from dataclasses import dataclass
from typing import Any

import httpx
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError

SCOPE_KEY = "prove2me.api"
# Many clients give a tool call up after a minute.
WAIT_SECONDS = 50


@dataclass(frozen=True)
class Api:
    client: httpx.AsyncClient

    @classmethod
    def of(cls, context: Context[Any, Any]) -> "Api":
        assert context.request_context.request
        return cls(context.request_context.request.scope[SCOPE_KEY])

    async def get(self, path: str, **query: Any) -> Any:
        return _content(await self.client.get(path, params=_given(query)))

    async def prose(self, path: str, **query: Any) -> str:
        return str(_content(await self.client.get(path, params=query, headers={"Accept": "text/markdown"})))

    async def send(self, method: str, path: str, **body: Any) -> Any:
        return _content(await self.client.request(method, path, json=_given(body)))


def _given(values: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value not in (None, "")}


def _content(reply: httpx.Response) -> Any:
    content = reply.json() if reply.content and "json" in reply.headers["Content-Type"] else reply.text
    if reply.is_error:
        raise ToolError(content["error"] if isinstance(content, dict) else reply.reason_phrase)
    return content
