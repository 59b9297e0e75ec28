from typing import TypeVar
from uuid import UUID

from django.db.models import Model, QuerySet

from prove2me.errors import NotFound

Row = TypeVar("Row", bound=Model)


def get_by_id(rows: QuerySet[Row], row_id: UUID | str) -> Row:
    """Pass the rows that the reader may see: then a hidden row gives the same 404 as an absent one."""
    if row := rows.filter(pk=as_id(row_id)).first():
        return row
    raise NotFound


def as_id(text: UUID | str) -> UUID:
    """A malformed id gets the reply of an absent one."""
    try:
        return UUID(str(text))
    except ValueError:
        raise NotFound from None
