"""The home page, and the tabs of a mission."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any
from uuid import UUID

from django.core.paginator import Page
from django.db.models import QuerySet, prefetch_related_objects
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from missions import campaigning, catalogue, fields, leaderboards, milestones, progress
from missions.access import access_mission, visible_proposals
from missions.api.leaderboards import LeaderboardQuery
from missions.models import Mission
from prove2me.api.fields import MAX_TITLE
from prove2me.site.pages import pasted
from prove2me.site.pages.graph.sections import decomposition
from prove2me.site.pages.views import FormPage, PageView, page_of_rows
from theorems.models import Theorem
from theorems.models.theorems import NAMING

FIELDS_OFFERED = 100


def prepare_cards(missions: Sequence[Any]) -> None:
    """Gives each mission all that parts/mission_cards.html shows."""
    prefetch_related_objects(missions, "fields", "captain", "goal")
    counts = progress.progress_of_each(missions)
    for mission in missions:
        mission.progress = counts[mission.pk]


def paged_missions(page: PageView, missions: QuerySet[Mission], size: int = 12, key: str = "page") -> Page[Mission]:
    shown = page.paged(missions, size, key)
    prepare_cards(list(shown))
    return shown


def standings(page: PageView, missions: QuerySet[Mission]) -> dict[str, Any]:
    """The context of parts/leaderboard.html."""
    query, number = page.query(LeaderboardQuery), page.page_number()
    board = leaderboards.leaderboard(page.reader, missions, query["metric"], query["window"], number - 1)
    ranks = page_of_rows(board.rows, board.total, number, leaderboards.PAGE_SIZE)
    return {"ranks": ranks, "my_rank": board.my_rank, "metric": query["metric"], "window": query["window"]}


class HomePage(PageView):
    template = "home"

    def get(self, request: HttpRequest) -> HttpResponse:
        if place := pasted.place_of(self):
            return redirect(place)
        query = {**request.GET.dict(), "q": pasted.text_of(self, MAX_TITLE)}
        found = catalogue.MissionFilter(query, catalogue.newest_missions(self.reader))
        used = fields.counted().exclude(mission_count=0).order_by("-mission_count", "name")  # type: ignore[misc]
        return self.show(missions=paged_missions(self, found.qs), query=found.data, fields=used[:FIELDS_OFFERED])


class MissionTab(PageView):
    @cached_property
    def mission(self) -> Mission:
        return access_mission(self.reader, self.kwargs["mission_id"])

    def show(self, *, status: int = 200, **context: Any) -> HttpResponse:
        prepare_cards([self.mission])
        entry = campaigning.campaigns.describe_entries([self.mission.pk]).get(self.mission.pk)
        moderates = self.reader and self.reader.is_moderator and not self.mission.is_private
        sees_proposal = self.reader and visible_proposals(self.reader).filter(pk=self.mission.proposal_id).exists()
        return super().show(
            status=status,
            mission=self.mission,
            entry=entry,
            moderates=moderates,
            sees_proposal=sees_proposal,
            **context,
        )


class OverviewPage(MissionTab):
    template = "mission/overview"

    def get(self, request: HttpRequest, mission_id: UUID) -> HttpResponse:
        steps = milestones.milestones_of(self.mission)
        stated = Theorem.objects.filter(pk__in=steps.values("theorem")).only(*NAMING).order_by("name")
        listed = self.paged(steps, 50, "milestones")
        return self.show(milestones=listed, **decomposition(self, self.mission.goal, list(stated)))


class MissionForm(MissionTab, FormPage):
    def needs_login(self) -> bool:
        return self.request.method == "POST" or super().needs_login()


class LeaderboardPage(MissionTab):
    template = "mission/leaderboard"

    def get(self, request: HttpRequest, mission_id: UUID) -> HttpResponse:
        return self.show(**standings(self, Mission.objects.filter(pk=self.mission.pk)))
