"""This process's connection to Redis."""

from functools import cache

from django.conf import settings
from redis import Redis


@cache
def client() -> Redis:
    return Redis.from_url(settings.REDIS_URL, socket_connect_timeout=2, socket_timeout=2)
