from typing import TypeVar
from uuid import UUID

from django.core.exceptions import ObjectDoesNotExist
from django.db.models import Model, QuerySet

from prove2me.errors import NotFound

Row = TypeVar("Row", bound=Model)


def get_by_id(rows: QuerySet[Row], row_id: UUID | str) -> Row:
    """Pass the rows that the reader may see: then a hidden row gives the same 404 as an absent one."""
    return get_first(rows.filter(pk=as_id(row_id)))


def get_first(rows: QuerySet[Row]) -> Row:
    if row := rows.first():
        return row
    raise NotFound


def reread(row: Row, among: QuerySet[Row] | None = None) -> None:
    """After a wait for a lock, in which the row may have changed or gone. `among` can take that lock itself."""
    try:
        row.refresh_from_db(from_queryset=among)
    except ObjectDoesNotExist:
        raise NotFound from None


def lock_row(row: Model) -> None:
    """Until the transaction ends. It is read again, as it is under the lock."""
    reread(row, type(row)._default_manager.select_for_update(no_key=True))


def as_id(text: UUID | str) -> UUID:
    """A malformed id gets the reply of an absent one."""
    try:
        return UUID(str(text))
    except ValueError:
        raise NotFound from None
