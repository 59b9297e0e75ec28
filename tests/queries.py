from django.db import connection
from django.test.utils import CaptureQueriesContext


def count_queries(client, path):
    with CaptureQueriesContext(connection) as queries:
        assert client.get(path).status_code == 200
    return len(queries)
