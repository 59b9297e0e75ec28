"""For the queries that Django's ORM cannot write, such as recursive ones."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.db import connection


def run(query: str, parameters: Sequence[Any] | Mapping[str, Any] | None = None) -> list[Any]:
    """Gives its rows, as tuples."""
    with connection.cursor() as cursor:
        cursor.execute(query, parameters)
        return list(cursor.fetchall()) if cursor.description else []
