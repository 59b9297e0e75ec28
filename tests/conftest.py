import gc

import psycopg
import pytest
from django.conf import settings

from prove2me import redis
from prove2me.runtime.services.lease import embedded_services
from tests.client import ApiClient
from tests.factories import UserFactory
from tests.moderators import Desk

pytest_plugins = ["tests.live", "tests.lean", "tests.browser", "tests.containers", "tests.lock_order", "tests.quick"]
pytest.register_assert_rewrite("tests.verdict_steps")


def pytest_addoption(parser):
    parser.addoption("--in-flight", type=int, default=7, help="submissions in the queue when test_faults.py strikes")


def pytest_collection_finish():
    """The imports and the collected tests live to the end, so the garbage collector need not walk them again."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(scope="session")
def services():
    """Real PostgreSQL and Redis, started for the first test that needs them."""
    with embedded_services():
        # This database is thrown away, so nothing needs to wait for the disk.
        with psycopg.connect(host=str(settings.SOCKET_DIR), user="prove2me", dbname="postgres", autocommit=True) as db:
            db.execute("ALTER SYSTEM SET fsync = off")
            db.execute("SELECT pg_reload_conf()")
        yield


@pytest.fixture(scope="session")
def django_db_modify_db_settings(services):
    """pytest-django asks for this before it creates the test database."""


@pytest.fixture
def api(db):
    """Makes clients: `api()` is anonymous, `api(user)` has logged in, and `api(user, agent=True)` is an agent."""
    redis.client().flushdb()
    return ApiClient


@pytest.fixture
def user(db):
    return UserFactory()


@pytest.fixture
def desk(api):
    """A moderator in the admin."""
    return Desk(UserFactory(moderator=True))
