import pytest

from prove2me import redis


@pytest.fixture(autouse=True)
def empty_redis(services):
    redis.client().flushdb()
