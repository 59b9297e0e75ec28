"""The embedded Redis."""

from django.conf import settings
from redis import RedisError

from prove2me.redis import client
from prove2me.runtime import programs
from prove2me.runtime.supervisor import Program


def program(lock: int) -> Program:
    options = {
        "port": "0",
        "unixsocket": str(settings.SOCKET_DIR / "redis.sock"),
        "dir": str(settings.DATA_DIR),
        # A snapshot lets the queue go on at once after a restart, but nothing depends on it.
        "dbfilename": "redis.rdb",
        "save": "60 1",
        "stop-writes-on-bgsave-error": "no",
        "loglevel": "warning",
        "locale-collate": "C",
    }
    arguments = [word for name, value in options.items() for word in (f"--{name}", value)]
    return Program("redis", [programs.services_bin() / "redis-server", *arguments], pass_fds=[lock])


def answers() -> bool:
    try:
        return bool(client().ping())
    except RedisError:
        return False
