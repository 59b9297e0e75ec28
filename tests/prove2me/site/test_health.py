import pytest
from django.db import OperationalError, connection, transaction

from prove2me import redis
from prove2me.database import failures
from prove2me.site import health


def test_health_is_public_even_with_a_stale_token(api):
    assert api(token="stale").get("/health").json() == {"status": "ok", "version": "0.13.13"}


def test_health_reports_a_database_that_is_down(api):
    def fail(*arguments):
        raise OperationalError

    with connection.execute_wrapper(fail):
        reply = api().get("/health")
    assert (reply.status_code, reply.json()["status"]) == (503, "unavailable")


def test_health_reports_a_full_data_folder(api, monkeypatch):
    monkeypatch.setattr(health, "MIN_FREE_BYTES", 2**62)
    reply = api().get("/health")
    assert (reply.status_code, reply.json()["status"], reply.json()["code"]) == (503, "unavailable", "disk_full")


def test_a_database_that_finds_its_disk_full_fails_health_for_a_while(api):
    with pytest.raises(failures.DiskFull), transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("DO $$ BEGIN RAISE disk_full; END $$")
    assert api().get("/health").json()["code"] == "disk_full"
    assert 0 < redis.client().ttl(failures.FULL_DISK_KEY) <= failures.FULL_DISK_SECONDS
    redis.client().delete(failures.FULL_DISK_KEY)
    assert api().get("/health").status_code == 200
