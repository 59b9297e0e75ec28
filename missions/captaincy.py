"""What a captain may do to a live mission as a whole. So may its team's owners, and an admin who can see it."""

from typing import TypedDict, Unpack
from uuid import UUID

from django.db import transaction

from missions import campaigning, fields, membership, naming
from missions.locks import lock_mission
from missions.models import Mission, Proposal
from prove2me.accounts.models import User
from prove2me.errors import Conflict, Forbidden, Invalid
from prove2me.rows import assign
from prove2me.teams.access import may_change
from theorems.access import visible_theorems
from theorems.locks import lock_environment
from theorems.models import Theorem

OTHER_AUDIENCE = "is private to others than the mission is: both must belong to the same team, or to none."


def commands(user: User, mission: Mission) -> bool:
    return may_change(user, mission) or user.is_admin


def take_command(user: User, mission: Mission) -> None:
    """Every write by a captain starts here."""
    lock_mission(mission)
    if not commands(user, mission):
        raise Forbidden("not_captain", "Only the mission's captain may do this: ask them in its discussion.")


def require_unfrozen(mission: Mission) -> None:
    if mission.awaits_release:
        raise Conflict(
            "release_pending",
            "The goal and the milestones are frozen while the release is in review: wait, or withdraw the release.",
        )


def link(editor: User, mission: Mission, theorem_id: UUID) -> Theorem:
    """Check that a theorem may be this mission's goal or a milestone's, and make it a member."""
    theorem = visible_theorems(editor).filter(pk=theorem_id).first()
    if theorem is None:
        raise Invalid("unknown_theorem", "No theorem has that id: publish it first, and send its theorem_id.")
    if theorem.is_definition:
        raise Invalid("not_a_theorem", f"{theorem.name} is a definition: link a theorem.")
    if theorem.is_private and not mission.is_private:
        raise Invalid("private_theorem", f"{theorem.name} is private and the mission is not: make it public first.")
    if theorem.private_to not in (None, mission.private_to):
        raise Invalid("private_theorem", f"{theorem.name} {OTHER_AUDIENCE}")
    if theorem.environment_id != mission.environment_id:
        raise Invalid(
            "wrong_environment", f"{theorem.name} is in another environment: state it in {mission.environment}."
        )
    membership.grant(mission, [theorem.pk])
    return theorem


class PitchEdit(TypedDict, total=False):
    name: str
    description: str
    mission_type: str
    field_ids: list[UUID]


@transaction.atomic
def edit(editor: User, mission: Mission, *, goal_id: UUID | None = None, **changes: Unpack[PitchEdit]) -> None:
    take_command(editor, mission)
    if changes.get("name", mission.name) != mission.name:
        naming.require_usable(changes["name"], mission)
    if "field_ids" in changes:
        mission.fields.set(fields.find(changes.pop("field_ids")))
    if goal_id and goal_id != mission.goal_id:
        require_unfrozen(mission)
        if mission.pk in campaigning.campaigns.describe_entries([mission.pk]):
            raise Conflict(
                "campaign_entry",
                "This mission is a campaign's entry, so its goal cannot change: propose a new mission.",
            )
        mission.goal = link(editor, mission, goal_id)
    assign(mission, changes)
    naming.save(mission)


@transaction.atomic
def delete(editor: User, mission: Mission) -> None:
    """Its theorems stay, and its proposal can be edited and submitted again."""
    take_command(editor, mission)
    if not mission.is_private:
        raise Conflict("mission_public", "A public mission cannot be deleted: ask a moderator to unlist it.")
    lock_environment(mission.environment_id)
    Proposal.objects.filter(pk=mission.proposal_id).update(status=Proposal.Status.CHANGES_REQUESTED)
    mission.delete()
