from typing import Annotated, TypedDict
from uuid import UUID

from rest_framework import serializers
from rest_framework.response import Response

from missions import leaderboards
from missions.access import access_mission
from missions.models import Mission
from prove2me.api.fields import ChoiceField, TextField
from prove2me.api.operations import operation
from prove2me.api.validation import Schema
from prove2me.api.views import ApiView


class LeaderboardQuery(TypedDict):
    metric: Annotated[str, ChoiceField(leaderboards.METRICS, default=leaderboards.METRICS[0])]
    window: Annotated[str, ChoiceField(list(leaderboards.WINDOWS), default="all")]
    page: Annotated[int, serializers.IntegerField(min_value=0, default=0)]


class RankReply(Schema):
    rank = serializers.IntegerField()
    user_id = serializers.UUIDField()
    username = TextField()
    initials = TextField()
    accepted_solutions = serializers.IntegerField()
    submitted_problems = serializers.IntegerField()


class LeaderboardReply(Schema):
    rows = RankReply(many=True)
    my_rank = RankReply(allow_null=True)
    total = serializers.IntegerField()


class MissionLeaderboardView(ApiView):
    @operation("Rank the contributors to a mission.", reply=LeaderboardReply)
    def get(self, mission_id: UUID, query: LeaderboardQuery) -> Response:
        missions = Mission.objects.filter(pk=access_mission(self.user, mission_id).pk)
        return self.reply(leaderboards.leaderboard(self.user, missions, **query))
