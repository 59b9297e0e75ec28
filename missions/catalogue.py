"""Finding missions."""

from django.db.models import Q, QuerySet, TextField
from django.db.models.functions import Cast
from django_filters import BooleanFilter, CharFilter, ChoiceFilter, TypedChoiceFilter

from missions.access import listed_missions
from missions.models import Field, Mission
from missions.models.missions import COMPLETE
from prove2me.accounts.models import User
from prove2me.api.fields import MAX_TITLE
from prove2me.api.filters import FilterSet
from prove2me.lookups import as_id

STATUSES = ["all", "open", "completed"]


class MissionFilter(FilterSet):
    """Each word of `q` must occur in the name or the description."""

    q = CharFilter(method="with_words", max_length=MAX_TITLE)
    visibility = TypedChoiceFilter("is_private", choices=[("public", ""), ("private", "")], coerce="private".__eq__)
    private = BooleanFilter("is_private")
    team_id = CharFilter(method=lambda rows, _, team_id: rows.filter(team=as_id(team_id)))
    field = CharFilter(method="in_field", help_text="A field's slug or id.")
    status = ChoiceFilter(choices=[(each, "") for each in STATUSES], method=lambda rows, _, it: with_status(rows, it))

    def with_words(self, missions: QuerySet[Mission], name: str, q: str) -> QuerySet[Mission]:
        return missions.filter(*(Q(name__icontains=word) | Q(description__icontains=word) for word in q.split()))

    def in_field(self, missions: QuerySet[Mission], name: str, field: str) -> QuerySet[Mission]:
        named = Field.objects.alias(id_text=Cast("id", TextField())).filter(Q(slug=field) | Q(id_text=field.lower()))
        return missions.filter(pk__in=named.values("missions"))


def newest_missions(reader: User | None) -> QuerySet[Mission]:
    return listed_missions(reader).order_by("-created_at")


def with_status(missions: QuerySet[Mission], status: str) -> QuerySet[Mission]:
    is_complete = Q(goal__status__in=COMPLETE)
    return missions.filter({"all": Q(), "open": ~is_complete, "completed": is_complete}[status])
