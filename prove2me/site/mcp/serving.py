"""Serves `/mcp` beside the rest of the site. It keeps no session, so any web process can answer any request."""

import httpx
from django.conf import settings
from mcp.server.transport_security import TransportSecuritySettings
from starlette.datastructures import Headers
from starlette.responses import JSONResponse, Response
from starlette.types import Receive, Scope, Send

from prove2me.errors import Unauthorized
from prove2me.site.mcp import api, tools
from prove2me.site.server.long_polls import Application

PATH = "/mcp"
NO_KEY = Unauthorized("no_api_key", "Send an API key, which you make at /keys, as `Authorization: Bearer KEY`.")


class WithMcp:
    def __init__(self, site: Application) -> None:
        self.site = site
        self.mcp = tools.server.streamable_http_app(
            streamable_http_path=PATH,
            stateless_http=True,
            json_response=True,
            max_request_body_size=settings.MAX_BODY_BYTES,
            # Django checks the host when the key is exchanged, and another site's page has no key to send.
            transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self.mcp(scope, receive, send)
        elif scope["path"].removesuffix("/") == PATH:
            await self._serve(scope, receive, send)
        else:
            await self.site(scope, receive, send)

    async def _serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        async with httpx.AsyncClient(
            # The caller's own address, since some rate limits go by that.
            transport=httpx.ASGITransport(self.site, client=scope["client"]),
            base_url=f"{scope['scheme']}://site/api/v1",
            headers=[(name, value) for name, value in headers.raw if name == b"host"],
            trust_env=False,
        ) as client:
            answer = await _log_in(client, headers.get("Authorization", "")) or self.mcp
            await answer({**scope, "path": PATH, api.SCOPE_KEY: client}, receive, send)


async def _log_in(client: httpx.AsyncClient, authorization: str) -> Response | None:
    """Gives the client an agent's token, or else gives the refusal."""
    challenge = {"WWW-Authenticate": "Bearer"}
    scheme, _, key = authorization.partition(" ")
    if scheme.lower() != "bearer" or not key.strip():
        return JSONResponse(NO_KEY.body, NO_KEY.status, challenge)
    reply = await client.post("/agent/refresh", json={"api_key": key.strip()})
    if not reply.is_success:
        return Response(reply.content, reply.status_code, challenge | dict(reply.headers))
    client.headers["Authorization"] = f"Bearer {reply.json()['access_token']}"
    return None
