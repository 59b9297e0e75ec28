from django.db import OperationalError, connection


def test_health_is_public_even_with_a_stale_token(api):
    assert api(token="stale").get("/health").json() == {"status": "ok", "version": "0.13.13"}


def test_health_reports_a_database_that_is_down(api):
    def fail(*arguments):
        raise OperationalError

    with connection.execute_wrapper(fail):
        reply = api().get("/health")
    assert (reply.status_code, reply.json()["status"]) == (503, "unavailable")
