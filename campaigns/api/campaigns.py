from collections.abc import Sequence
from typing import Any

from django.db.models import prefetch_related_objects
from rest_framework import serializers
from rest_framework.response import Response

from campaigns import entries
from campaigns.entries import access_campaign
from campaigns.models import Campaign
from missions import leaderboards
from missions.api.leaderboards import LeaderboardQuery, LeaderboardReply
from prove2me.api.batches import BatchSchema
from prove2me.api.fields import ChoiceField, TextField
from prove2me.api.operations import operation
from prove2me.api.paging import paging
from prove2me.api.validation import Schema
from prove2me.api.views import ApiView
from theorems.models import Theorem


class CampaignEnvironment(Schema):
    mathlib_rev = TextField(source="revision")
    display_name = TextField()


class EntryGoal(Schema):
    theorem_id = serializers.UUIDField(source="id")
    status = ChoiceField(Theorem.Status.values)


class EntryMission(Schema):
    id = serializers.UUIDField()
    name = TextField()
    main_theorem = EntryGoal(source="goal")


class TimelineEntry(Schema):
    id = serializers.UUIDField()
    campaign_id = serializers.UUIDField()
    mission_id = serializers.UUIDField()
    attested_value = TextField(source="value")
    attested_by = serializers.UUIDField(source="attested_by_id")
    recorded_at = serializers.DateTimeField()
    created_at = serializers.DateTimeField()
    updated_at = serializers.DateTimeField()
    mission = EntryMission()


class CampaignReply(BatchSchema):
    id = serializers.UUIDField()
    slug = TextField()
    name = TextField()
    description = TextField()
    template_proposal_id = serializers.UUIDField(source="id")
    template_statement = TextField()
    foundation_mission_id = serializers.UUIDField(source="foundation_id")
    env = CampaignEnvironment(source="foundation.environment")
    value_type = ChoiceField(Campaign.ValueType.values)
    bound_type = ChoiceField(Campaign.BoundType.values)
    value_direction = ChoiceField(Campaign.Direction.values)
    status = ChoiceField(Campaign.Status.values)
    entry_count = serializers.SerializerMethodField()
    latest_value = TextField(source="timeline.latest_value", allow_null=True)
    best_value = TextField(source="timeline.best_value", allow_null=True)
    created_at = serializers.DateTimeField()
    updated_at = serializers.DateTimeField()

    def prepare(self, rows: Sequence[Any]) -> None:
        prefetch_related_objects(rows, "foundation__environment")
        timelines = entries.timelines(rows)
        for campaign in rows:
            campaign.timeline = timelines[campaign.pk]

    def get_entry_count(self, campaign: Any) -> int:
        return len(campaign.timeline.entries)


class CampaignDetail(CampaignReply):
    template_preamble = TextField()
    template_title = TextField()
    template_nl = TextField()
    template_tags = serializers.ListField(child=TextField())
    entries = TimelineEntry(source="timeline.entries", many=True)


class CampaignsView(ApiView):
    pagination_class = paging("campaigns", 20, 100)

    @operation("List campaigns, newest first.", page=CampaignReply)
    def get(self) -> Response:
        return self.page(Campaign.objects.all())


class CampaignView(ApiView):
    @operation("Read a campaign, with its template and its entries by rising `recorded_at`.", reply=CampaignDetail)
    def get(self, slug: str) -> Response:
        return self.reply(access_campaign(slug))


class CampaignLeaderboardView(ApiView):
    @operation("Rank the contributors to a campaign's entries.", reply=LeaderboardReply)
    def get(self, slug: str, query: LeaderboardQuery) -> Response:
        missions = entries.missions_of(access_campaign(slug))
        return self.reply(leaderboards.leaderboard(self.user, missions, **query))
