"""Asking for a private mission to become public. `reviews` decides."""

from uuid import UUID

from django.db import transaction
from django.db.models import Q

from missions import milestones, naming
from missions.captaincy import take_command
from missions.models import Mission, Proposal
from missions.proposals import launching
from prove2me.accounts.models import User
from prove2me.errors import Conflict
from theorems.curation import visibility
from theorems.models import Theorem
from theorems.publications import dependencies


def contents(mission: Mission) -> list[Theorem]:
    """What a release publishes, apart from all that these depend on: definitions, linked milestones and the goal."""
    is_definition = Q(theorem__status=Theorem.Status.DEFINITION, theorem__deprecated_at=None)
    definitions = mission.proposal.items.filter(is_definition).select_related("theorem")
    chosen = [
        *(item.theorem for item in definitions),
        *(each.theorem for each in milestones.milestones_of(mission)),
        mission.goal,
    ]
    return [theorem for theorem in dict.fromkeys(chosen) if theorem]


def with_definitions(mission: Mission) -> list[Theorem]:
    """Its `contents`, after all the definitions that they rest on, which its proposal need not have held."""
    theorems = contents(mission)
    modules = [UUID(module.key) for module in dependencies.closure([each.module_id for each in theorems]).closure]
    definitions = Theorem.objects.filter(module__in=modules, status=Theorem.Status.DEFINITION).order_by("created_at")
    return list(dict.fromkeys([*definitions, *theorems]))


@transaction.atomic
def request(captain: User, mission: Mission) -> list[UUID]:
    """Gives the ids of the theorems that this made public, which they stay whatever the moderator decides."""
    take_command(captain, mission)
    if not mission.is_private:
        raise Conflict("mission_public", "This mission is public already.")
    if mission.awaits_release:
        raise Conflict("release_pending", "This mission's release is in review already: wait for the decision.")
    naming.require_usable(mission.name)
    made_public = visibility.make_public(mission.captain, contents(mission))
    launching.start_round(mission.proposal)
    mission.release_requested_at = mission.proposal.submitted_at
    mission.save(update_fields=["release_requested_at"])
    return made_public


@transaction.atomic
def withdraw(captain: User, mission: Mission) -> None:
    take_command(captain, mission)
    if not mission.awaits_release:
        raise Conflict("no_release_pending", "No release of this mission is in review, so there is none to withdraw.")
    Proposal.objects.filter(pk=mission.proposal_id).update(status=Proposal.Status.PRIVATE)
    mission.release_requested_at = None
    mission.save(update_fields=["release_requested_at"])
