"""The web processes. They share a socket that their parent has opened, so a restart turns no client away."""

import resource
import socket
import sys
from collections.abc import Mapping

import uvicorn
from django.conf import settings

from prove2me.runtime.supervisor import Program, python_module


def programs(listener: socket.socket, env: Mapping[str, str]) -> list[Program]:
    command = python_module(__name__, str(listener.fileno()))
    return [Program(f"web {number + 1}", command, env, [listener.fileno()]) for number in range(settings.WEB_PROCESSES)]


def serve(listener: socket.socket) -> None:
    # Each waiting client takes a descriptor, and the usual soft limit is 1,024.
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    # After each query a thread waits this long to get the interpreter back from one that draws a page. The default
    # is 5 ms, as long as a whole API call.
    sys.setswitchinterval(0.0003)
    config = uvicorn.Config(
        "prove2me.site.server.asgi:application",
        interface="asgi3",
        lifespan="on",
        ws="none",
        log_level="warning",
        log_config=None,
        forwarded_allow_ips=settings.TRUSTED_PROXIES,
        server_header=False,
        # Waiting clients would otherwise keep it for a minute.
        timeout_graceful_shutdown=2,
    )
    uvicorn.Server(config).run([listener])


if __name__ == "__main__":
    serve(socket.socket(fileno=int(sys.argv[1])))
