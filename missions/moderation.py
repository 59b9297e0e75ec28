"""What moderators may do to a public mission. The admin logs their reasons."""

from django.db import transaction

from missions.access import require_moderator
from missions.locks import lock_mission
from missions.models import Mission
from prove2me.accounts.models import User
from prove2me.errors import Invalid, NotFound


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


def _lock_public(moderator: User, mission: Mission) -> None:
    require_moderator(moderator)
    lock_mission(mission)
    if mission.is_private:
        raise NotFound
