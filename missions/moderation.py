"""What moderators may do to a public mission. The admin logs their reasons."""

from typing import Any
from uuid import UUID

from django.db import transaction

from missions.locks import lock_mission
from missions.models import Item, Mission, Proposal
from prove2me.accounts.models import User
from prove2me.accounts.roles import require_moderator
from prove2me.errors import Conflict, Invalid, NotFound


@transaction.atomic
def set_listed(moderator: User, mission: Mission, *, listed: bool) -> None:
    _lock_public(moderator, mission)
    mission.is_listed = listed
    mission.save(update_fields=["is_listed"])


@transaction.atomic
def change_captain(moderator: User, mission: Mission, captain: User) -> None:
    """The proposal, with its reports, stays with its author."""
    _lock_public(moderator, mission)
    if not captain.is_active:
        raise Invalid("suspended", f"{captain} is suspended: choose another captain.")
    mission.captain = captain
    mission.save(update_fields=["captain"])


@transaction.atomic
def take_down_description(moderator: User, mission: Mission) -> None:
    _lock_public(moderator, mission)
    mission.description = ""
    mission.save(update_fields=["description"])


def let_go(theorem_ids: list[UUID], **signal: Any) -> None:
    """An admin is removing private theorems. Only a private mission can have one as its goal."""
    items = Item.objects.filter(theorem__in=theorem_ids)
    if items.filter(proposal__job__isnull=False).exists():
        raise Conflict("publishing", "A proposal that holds this is being published: try again in a minute.")
    missions = Mission.objects.filter(goal__in=theorem_ids)
    Proposal.objects.filter(mission__in=missions).update(status=Proposal.Status.CHANGES_REQUESTED)
    missions.delete()
    items.delete()


def _lock_public(moderator: User, mission: Mission) -> None:
    require_moderator(moderator)
    lock_mission(mission)
    if mission.is_private:
        raise NotFound
