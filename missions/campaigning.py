"""All that missions need of campaigns, which stand above them and `register` themselves here."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol
from uuid import UUID

from missions.models import Mission
from prove2me.accounts.models import User
from theorems.models import Theorem
from theorems.publications import publishing

HOLE = "{{value}}"


@dataclass(frozen=True)
class Seed:
    """What a campaign's template puts into a new proposal."""

    name: str
    description: str
    foundation: Mission
    """It gives the type, the fields and the environment."""
    definitions: Sequence[Theorem]
    goal: publishing.Publishable


@dataclass(frozen=True)
class Flag:
    """The campaign that a proposal means to enter."""

    slug: str
    name: str
    template_statement: str


@dataclass(frozen=True)
class Entry:
    slug: str
    name: str
    attested_value: str


class Campaigns(Protocol):
    def seed(self, campaign_id: UUID) -> Seed:
        """Raises `Invalid` unless the campaign is active."""

    def describe_flags(self, campaign_ids: Collection[UUID]) -> Mapping[UUID, Flag]:
        """By campaign."""

    def describe_entries(self, mission_ids: Collection[UUID]) -> Mapping[UUID, Entry]:
        """By mission, for those that are entries."""

    def compare(self, moderator: User, campaign_id: UUID, goal: Theorem, value: str) -> None:
        """Have the judge compare the goal with the template at that value. It does not wait for the answer."""

    def attest(self, moderator: User, campaign_id: UUID, mission: Mission, value: str) -> None:
        """Called in the transaction that has just made the mission public. An `ApiError` undoes the approval."""


campaigns: Campaigns


def register(implementation: Campaigns) -> None:
    global campaigns
    campaigns = implementation
