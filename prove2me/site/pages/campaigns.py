"""Campaigns and collections."""

from django.http import HttpRequest, HttpResponse

from campaigns import collections, entries, founding
from campaigns.models import Campaign
from prove2me.site.pages import chart
from prove2me.site.pages.missions import paged_missions, standings
from prove2me.site.pages.views import PageView


class CampaignsPage(PageView):
    template = "campaigns/list"

    def get(self, request: HttpRequest) -> HttpResponse:
        campaigns = self.paged(Campaign.objects.all())
        return self.show(campaigns=campaigns, timelines=entries.timelines(list(campaigns)).values())


class CampaignPage(PageView):
    template = "campaigns/campaign"

    def get(self, request: HttpRequest, slug: str) -> HttpResponse:
        campaign = entries.access_campaign(slug)
        timeline = entries.timelines([campaign])[campaign.pk]
        return self.show(
            campaign=campaign,
            timeline=timeline,
            chart=chart.draw_chart(timeline),
            goal=founding.template(campaign),
            **standings(self, entries.missions_of(campaign)),
        )


class CollectionsPage(PageView):
    template = "campaigns/collections"

    def get(self, request: HttpRequest) -> HttpResponse:
        return self.show(collections=self.paged(collections.counted()))


class CollectionPage(PageView):
    template = "campaigns/collection"

    def get(self, request: HttpRequest, slug: str) -> HttpResponse:
        collection = collections.access_collection(slug)
        return self.show(collection=collection, missions=paged_missions(self, collections.missions_of(collection)))


class CollectionLeaderboardPage(PageView):
    template = "campaigns/collection"

    def get(self, request: HttpRequest, slug: str) -> HttpResponse:
        collection = collections.access_collection(slug)
        return self.show(collection=collection, **standings(self, collections.missions_of(collection)))
