"""What a list of theorems or definitions can be narrowed by, apart from words."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, ClassVar

from django.db.models import QuerySet
from django_filters import BooleanFilter, CharFilter, ChoiceFilter

from lean_worker import names
from prove2me.accounts.models import User
from prove2me.api.filters import FilterSet, TextsFilter
from prove2me.api.privacy import VISIBILITIES
from prove2me.errors import NotFound
from prove2me.teams.access import access_team, team_ids
from theorems import origins
from theorems.models import SearchEntry, Theorem
from theorems.search.tags import MAX_TAG, MAX_TAGS, normalise

THEOREM_STATUSES = (Theorem.Status.OPEN, Theorem.Status.PROVED, Theorem.Status.DISPROVED)
MAX_NAME = 300

Entries = QuerySet[SearchEntry]


class EntryFilter(FilterSet):
    """Theorems and definitions alike."""

    default_statuses: ClassVar[Collection[str]] = Theorem.Status.values

    tags = TextsFilter(method="with_tags", max_length=MAX_TAG, max_items=MAX_TAGS)
    include_deprecated = BooleanFilter(method="with_deprecated", initial=False)
    module = CharFilter(method="in_module", max_length=MAX_NAME, strip=False)
    status = ChoiceFilter(choices=Theorem.Status.choices)
    mine = BooleanFilter(method="sent_by_reader", help_text="Whether you submitted it.")
    visibility = ChoiceFilter(method="with_visibility", choices=[(each, "") for each in VISIBILITIES])
    team_id = CharFilter(method="of_team")
    project_id = CharFilter(method="of_project")

    def __init__(
        self, data: Mapping[str, Any], entries: QuerySet[Any], environment_ids: Sequence[int], reader: User | None
    ) -> None:
        super().__init__(data, entries.filter(environment_id__in=environment_ids))
        self.reader = reader
        # The index of modules starts with the environment.
        self.theorems = Theorem.objects.filter(environment__in=environment_ids)

    def filter_queryset(self, entries: Entries) -> Entries:
        found: Entries = super().filter_queryset(entries)
        return found if "status" in self.data else found.filter(status__in=self.default_statuses)

    def with_tags(self, entries: Entries, key: str, tags: Sequence[str]) -> Entries:
        # A tag of which nothing is left is one that no theorem has.
        return entries.filter(tags__contains=normalise(tags) or [""])

    def with_deprecated(self, entries: Entries, key: str, is_included: bool) -> Entries:
        return entries if is_included else entries.filter(is_deprecated=False)

    def sent_by_reader(self, entries: Entries, key: str, is_mine: bool) -> Entries:
        own = self.theorems.filter(creator=self.reader) if self.reader else self.theorems.none()
        return (entries.filter if is_mine else entries.exclude)(theorem__in=own)

    def with_visibility(self, entries: Entries, key: str, visibility: str) -> Entries:
        if visibility == "public":
            return entries.filter(private_to=None)
        # As values, since only those reach the index.
        return entries.filter(private_to__in=[self.reader.pk, *team_ids(self.reader.pk)] if self.reader else [])

    def of_team(self, entries: Entries, key: str, team_id: str) -> Entries:
        if not self.reader:
            raise NotFound
        return entries.filter(private_to=access_team(self.reader, team_id).pk)

    def of_project(self, entries: Entries, key: str, project_id: str) -> Entries:
        return entries.filter(theorem__in=origins.projects.theorem_ids(self.reader, project_id))

    def in_module(self, entries: Entries, key: str, module: str) -> Entries:
        return entries.filter(theorem__in=self.theorems.filter(module_name=module))

    def named(self, entries: Entries, key: str, name: str) -> Entries:
        """`X_step_le` also finds `X.step_le`: the hosted CLI takes the name from the module, `Thm_X_step_le`."""
        found = self.theorems.filter(module_name__in=[names.theorem_module(name), names.definition_module(name)])
        return entries.filter(theorem__in=found.filter(name=name) if "." in name else found)


class TheoremFilter(EntryFilter):
    default_statuses = THEOREM_STATUSES

    theorem_name = CharFilter(method="named", max_length=MAX_NAME, strip=False)


class DefinitionFilter(EntryFilter):
    default_statuses = [Theorem.Status.DEFINITION]

    status = None
    definition_name = CharFilter(method="named", max_length=MAX_NAME, strip=False)
