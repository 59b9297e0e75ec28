"""Finding missions."""

from django.db.models import Q, QuerySet, TextField
from django.db.models.functions import Cast
from django_filters import CharFilter, FilterSet, TypedChoiceFilter

from missions.access import listed_missions
from missions.models import Field, Mission
from missions.models.missions import COMPLETE
from prove2me.accounts.models import User

STATUSES = ["all", "open", "completed"]


class MissionFilter(FilterSet):  # type: ignore[misc]
    q = CharFilter(method="with_words")
    visibility = TypedChoiceFilter("is_private", choices=[("private", ""), ("public", "")], coerce="private".__eq__)
    field = CharFilter(method="in_field")
    status = CharFilter(method=lambda missions, _, status: with_status(missions, status))

    def with_words(self, missions: QuerySet[Mission], name: str, q: str) -> QuerySet[Mission]:
        return missions.filter(*(Q(name__icontains=word) | Q(description__icontains=word) for word in q.split()))

    def in_field(self, missions: QuerySet[Mission], name: str, field: str) -> QuerySet[Mission]:
        named = Field.objects.alias(id_text=Cast("id", TextField())).filter(Q(slug=field) | Q(id_text=field.lower()))
        return missions.filter(pk__in=named.values("missions"))


def find(reader: User | None, **filters: str) -> QuerySet[Mission]:
    """Newest first. Each word of `q` must occur in the name or the description; `field` is a slug or an id."""
    found: QuerySet[Mission] = MissionFilter(filters, listed_missions(reader)).qs
    return found.order_by("-created_at")


def with_status(missions: QuerySet[Mission], status: str) -> QuerySet[Mission]:
    is_complete = Q(goal__status__in=COMPLETE)
    return missions.filter({"all": Q(), "open": ~is_complete, "completed": is_complete}[status])
