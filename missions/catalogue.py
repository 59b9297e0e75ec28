"""Finding missions."""

from django.db.models import Q, QuerySet, TextField
from django.db.models.functions import Cast

from missions.access import listed_missions
from missions.models import Field, Mission
from missions.models.missions import COMPLETE
from prove2me.accounts.models import User

STATUSES = ["all", "open", "completed"]


def find(
    reader: User | None, *, q: str = "", visibility: str = "", field: str = "", status: str = "all"
) -> QuerySet[Mission]:
    """Newest first. Each word of `q` must occur in the name or the description; `field` is a slug or an id."""
    missions = with_status(listed_missions(reader), status)
    for word in q.split():
        missions = missions.filter(Q(name__icontains=word) | Q(description__icontains=word))
    if visibility:
        missions = missions.filter(is_private=visibility == "private")
    if field:
        named = Field.objects.alias(id_text=Cast("id", TextField())).filter(Q(slug=field) | Q(id_text=field.lower()))
        missions = missions.filter(pk__in=named.values("missions"))
    return missions.order_by("-created_at")


def with_status(missions: QuerySet[Mission], status: str) -> QuerySet[Mission]:
    is_complete = Q(goal__status__in=COMPLETE)
    return missions.filter({"all": Q(), "open": ~is_complete, "completed": is_complete}[status])
