"""How a proposal becomes an entry: this app's side of `missions.campaigning`."""

from collections.abc import Collection, Mapping
from uuid import UUID

from campaigns import comparing, entries, founding
from campaigns.models import Campaign, Entry
from missions import campaigning
from missions.models import Mission
from prove2me.accounts.models import User
from prove2me.errors import Invalid
from theorems.models import Theorem


def _flagged(campaign_id: UUID) -> Campaign:
    if campaign := Campaign.objects.filter(pk=campaign_id).first():
        return campaign
    raise Invalid("unknown_campaign", "The campaign has just been deleted: open the review again.")


class Entering:
    def seed(self, campaign_id: UUID) -> campaigning.Seed:
        campaign = Campaign.objects.filter(pk=campaign_id, status=Campaign.Status.ACTIVE).first()
        if campaign is None:
            raise Invalid("unknown_campaign", "campaign_id names no active campaign: take one from GET /campaigns.")
        return campaigning.Seed(
            name=campaign.template_title,
            description=campaign.description,
            foundation=campaign.foundation,
            definitions=founding.definitions(campaign.foundation),
            goal=founding.template(campaign),
        )

    def describe_flags(self, campaign_ids: Collection[UUID]) -> Mapping[UUID, campaigning.Flag]:
        rows = Campaign.objects.filter(pk__in=campaign_ids).values_list("pk", "slug", "name", "template_statement")
        return {pk: campaigning.Flag(*columns) for pk, *columns in rows}

    def describe_entries(self, mission_ids: Collection[UUID]) -> Mapping[UUID, campaigning.Entry]:
        found = Entry.objects.filter(mission__in=mission_ids)
        rows = found.values_list("mission", "campaign__slug", "campaign__name", "value")
        return {pk: campaigning.Entry(*columns) for pk, *columns in rows}

    def compare(self, moderator: User, campaign_id: UUID, goal: Theorem, value: str) -> None:
        comparing.request(moderator, _flagged(campaign_id), goal, value)

    def attest(self, moderator: User, campaign_id: UUID, mission: Mission, value: str) -> None:
        entries.attach(moderator, _flagged(campaign_id), mission, value)
