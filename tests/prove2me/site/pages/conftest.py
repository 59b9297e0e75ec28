import pytest
from django.test import Client

from prove2me import redis
from tests.test_permissions import world  # noqa: F401


@pytest.fixture
def visit(db):
    """Makes browsers' stand-ins: `visit()` has not logged in, and `visit(user)` has."""
    redis.client().flushdb()

    def client_of(user=None, **options):
        client = Client(headers={"Accept": "text/html"}, **options)
        if user:
            client.force_login(user)
        return client

    return client_of
