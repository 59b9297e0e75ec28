"""The socket on which the web process serves."""

import errno
import http.client
import socket
from contextlib import closing

from prove2me.errors import StartupError

LOOPBACK_OF_WILDCARD = {"0.0.0.0": "127.0.0.1", "::": "::1"}  # noqa: S104


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OverflowError as error:
        raise StartupError(f"There is no port {port}: choose one up to 65535.") from error
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise StartupError(
                f"Port {port} is taken: stop what uses it, or choose another with `--port N` or `make run PORT=N`."
            ) from error
        raise StartupError(f"Cannot listen ({error.strerror}): choose another --host or --port.") from error


def local_address(host: str, listener: socket.socket) -> str:
    """The `host:port` under which this machine reaches the listener."""
    host = LOOPBACK_OF_WILDCARD.get(host, host)
    return f"{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"


def is_healthy(address: str) -> bool:
    with closing(http.client.HTTPConnection(address, timeout=2)) as connection:
        try:
            connection.request("GET", "/api/v1/health")
            return connection.getresponse().status == 200
        except (OSError, http.client.HTTPException):
            return False
