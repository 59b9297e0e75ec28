"""What moderators may do to a public mission, its milestones and fields. The admin logs their reasons."""

from django.db import transaction

from missions import naming
from missions.locks import lock_mission
from missions.models import Field, Milestone, MilestoneEvent, Mission
from prove2me.accounts.models import User
from prove2me.accounts.roles import require_moderator
from prove2me.errors import Invalid, NotFound
from theorems.curation.moderation import TAKEN_DOWN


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


@transaction.atomic
def take_down_name(moderator: User, mission: Mission) -> None:
    _lock_public(moderator, mission)
    mission.name = f"Mission {mission.pk}"
    naming.save(mission)


@transaction.atomic
def take_down_milestone(moderator: User, milestone: Milestone) -> None:
    """Its link stays, and so do the links in its history."""
    _lock_public(moderator, milestone.mission)
    Milestone.objects.filter(pk=milestone.pk).update(title=TAKEN_DOWN, description="")
    events = list(milestone.events.all())
    for event in events:
        event.old_texts = event.new_texts = dict.fromkeys(event.old_texts, TAKEN_DOWN)
        event.reason = ""
    MilestoneEvent.objects.bulk_update(events, ["old_texts", "new_texts", "reason"], batch_size=100)


def take_down_field(moderator: User, field: Field) -> None:
    require_moderator(moderator)
    field.delete()


def _lock_public(moderator: User, mission: Mission) -> None:
    require_moderator(moderator)
    lock_mission(mission)
    if mission.is_private:
        raise NotFound
