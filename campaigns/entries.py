"""A campaign's timeline: reading it, and moderators' changes to it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from campaigns import comparing
from campaigns.models import Campaign, Entry
from missions.access import listed_missions
from missions.locks import lock_mission
from missions.models import Mission
from prove2me.accounts.models import User
from prove2me.accounts.roles import require_moderator
from prove2me.errors import Conflict, Invalid, NotFound
from prove2me.lookups import get_first, lock_row

# In UTC, a time in the year 1 can fall before any that Python can read back.
EARLIEST_YEAR = 100


@dataclass(frozen=True)
class Timeline:
    campaign: Campaign
    entries: Sequence[Entry]
    """By rising `recorded_at`."""

    @property
    def records(self) -> list[Entry]:
        """The proved entries that beat all the proved ones before them."""
        is_better = Decimal.__gt__ if self.campaign.value_direction == Campaign.Direction.HIGHER else Decimal.__lt__
        found: list[Entry] = []
        for entry in self.entries:
            if entry.is_proved and (not found or is_better(Decimal(entry.value), Decimal(found[-1].value))):
                found.append(entry)
        return found

    @property
    def best_value(self) -> str | None:
        return next((entry.value for entry in reversed(self.records)), None)

    @property
    def latest_value(self) -> str | None:
        return next((entry.value for entry in reversed(self.entries) if entry.is_proved), None)


def access_campaign(slug: str) -> Campaign:
    return get_first(Campaign.objects.filter(slug=slug))


def timelines(campaigns: Sequence[Campaign]) -> dict[UUID, Timeline]:
    by_campaign: dict[UUID, list[Entry]] = {campaign.pk: [] for campaign in campaigns}
    listed = Entry.objects.filter(campaign__in=campaigns, mission__is_listed=True).select_related("mission__goal")
    for entry in listed.defer("mission__description", "mission__goal__preamble", "mission__goal__description"):
        by_campaign[entry.campaign_id].append(entry)
    return {campaign.pk: Timeline(campaign, by_campaign[campaign.pk]) for campaign in campaigns}


def missions_of(campaign: Campaign) -> QuerySet[Mission]:
    return listed_missions(None).filter(entry__campaign=campaign)


@transaction.atomic
def attach(moderator: User, campaign: Campaign, mission: Mission, value: str) -> Entry:
    """`comparing.request` comes first."""
    require_moderator(moderator)
    lock_mission(mission)
    lock_row(campaign)
    if mission.is_private:
        raise NotFound
    if Entry.objects.filter(mission=mission).exists():
        raise Conflict("already_an_entry", f"{mission} is an entry already: remove its existing entry first.")
    comparing.require_same(campaign, mission.goal, value)
    return campaign.entries.create(mission=mission, value=value, attested_by=moderator)


def backdate(moderator: User, entry: Entry, recorded_at: datetime) -> None:
    require_moderator(moderator)
    if recorded_at > timezone.now():
        raise Invalid("future_date", "An entry cannot be dated in the future.")
    if recorded_at.year < EARLIEST_YEAR:
        raise Invalid("early_date", f"An entry cannot be dated before the year {EARLIEST_YEAR}.")
    Entry.objects.filter(pk=entry.pk).update(recorded_at=recorded_at, updated_at=timezone.now())


def remove(moderator: User, entry: Entry) -> None:
    require_moderator(moderator)
    entry.delete()
