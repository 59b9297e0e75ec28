from django.db import connection
from django.test.utils import CaptureQueriesContext


def count_queries(client, path):
    with CaptureQueriesContext(connection) as queries:
        assert client.get(path).status_code == 200
    return len(queries)


def assert_queries_do_not_grow(client, path, add_row):
    """`add_row` must make the reply to `GET path` longer, and the number of queries must stay as it was."""

    def measure():
        with CaptureQueriesContext(connection) as queries:
            reply = client.get(path)
        assert reply.status_code == 200, reply.content
        return len(queries), len(reply.content)

    add_row()
    few, short = measure()
    add_row()
    add_row()
    many, long = measure()
    assert long > short
    assert many == few
