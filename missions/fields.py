"""The catalogue of fields."""

from collections.abc import Collection
from uuid import UUID

from django.db.models import Count, Q, QuerySet

from missions.models import Field
from missions.models.missions import COMPLETE
from missions.naming import slug_of
from prove2me.accounts.models import User
from prove2me.errors import Forbidden, Invalid


def counted() -> QuerySet[Field]:
    """With `mission_count` and `completed_count`, which are the same for every reader."""
    listed = Q(missions__is_private=False, missions__is_listed=True)
    return Field.objects.annotate(
        mission_count=Count("missions", filter=listed),
        completed_count=Count("missions", filter=listed & Q(missions__goal__status__in=COMPLETE)),
    )


def create(creator: User, name: str) -> tuple[Field, bool]:
    """The field of that name's slug, and whether it is new."""
    return Field.objects.get_or_create(slug=slug_of(name), defaults={"name": name, "creator": creator})


def describe(editor: User, field: Field, description: str) -> None:
    if not editor.is_admin:
        raise Forbidden("not_admin", "Only an admin may edit a field's description: ask one.")
    field.description = description
    field.save(update_fields=["description", "updated_at"])


def find(field_ids: Collection[UUID]) -> list[Field]:
    found = Field.objects.in_bulk(field_ids)
    if unknown := [str(each) for each in field_ids if each not in found]:
        raise Invalid(
            "unknown_field", f"field_ids names no field with {', '.join(unknown)}: take ids from GET /fields."
        )
    return list(found.values())
