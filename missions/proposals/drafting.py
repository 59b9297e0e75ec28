"""Drafting a proposal. `items` fills it, and `launching` submits it."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import TypedDict, Unpack
from uuid import UUID

from django.db import transaction

from missions import campaigning, fields
from missions.captaincy import OTHER_AUDIENCE, PitchEdit
from missions.locks import lock_proposal
from missions.models import Mission, Proposal, ProposalItem
from prove2me.accounts.models import User
from prove2me.errors import Conflict, Forbidden, Invalid
from prove2me.rows import assign
from prove2me.teams.access import chosen_team, controls
from theorems.models import Environment


class Start(TypedDict, total=False):
    """What an owner may choose for any new proposal."""

    description: str
    is_private: bool
    team_id: UUID | None


@transaction.atomic
def create(
    owner: User,
    environment: Environment,
    name: str,
    mission_type: str,
    field_ids: Sequence[UUID] = (),
    campaign_id: UUID | None = None,
    **start: Unpack[Start],
) -> Proposal:
    if chosen_team(owner, start.get("team_id")):
        start["is_private"] = True
    proposal = Proposal.objects.create(
        owner=owner, environment=environment, name=name, mission_type=mission_type, campaign_id=campaign_id, **start
    )
    proposal.fields.set(fields.find(field_ids))
    return proposal


@transaction.atomic
def create_for_campaign(owner: User, campaign_id: UUID, name: str = "", **start: Unpack[Start]) -> Proposal:
    seed = campaigning.campaigns.seed(campaign_id)
    mission = seed.foundation
    field_ids = list(mission.fields.values_list("pk", flat=True))
    start["description"] = start.get("description") or seed.description
    name = name or seed.name
    proposal = create(owner, mission.environment, name, mission.mission_type, field_ids, campaign_id, **start)
    ProposalItem.objects.bulk_create(
        ProposalItem(proposal=proposal, kind=ProposalItem.Kind.REFERENCE, position=position, theorem=definition)
        for position, definition in enumerate(seed.definitions)
    )
    text = {name: value for name, value in asdict(seed.goal).items() if name != "agent"}
    proposal.goal = proposal.items.create(kind=ProposalItem.Kind.THEOREM, position=len(seed.definitions), **text)
    proposal.save(update_fields=["goal"])
    return proposal


class ProposalEdit(PitchEdit, total=False):
    item_order: list[UUID]
    goal_id: UUID | None
    campaign_id: UUID | None
    is_private: bool
    team_id: UUID | None


@transaction.atomic
def edit(proposal: Proposal, **changes: Unpack[ProposalEdit]) -> None:
    lock_editable(proposal)
    if "field_ids" in changes:
        proposal.fields.set(fields.find(changes.pop("field_ids")))
    if "item_order" in changes:
        _reorder(proposal, changes.pop("item_order"))
    if (goal_id := changes.get("goal_id")) and not proposal.items.filter(pk=goal_id).exists():
        raise Invalid("unknown_item", "main_item_id must be the id of one of this proposal's items.")
    if (campaign_id := changes.get("campaign_id")) and campaign_id != proposal.campaign_id:
        campaigning.campaigns.seed(campaign_id)
    if (team_id := changes.get("team_id", proposal.team_id)) != proposal.team_id:
        _require_movable(proposal, team_id)
    if team_id and not changes.setdefault("is_private", True):
        raise Invalid("contradictory_privacy", 'A team\'s proposal is private: also send `"team_id": null`.')
    proposal.save(update_fields=assign(proposal, changes))


def _require_movable(proposal: Proposal, team_id: UUID | None) -> None:
    if not controls(proposal.owner, proposal):
        raise Forbidden("not_team_owner", "Only an owner of the team may take a proposal out of it.")
    audience_id = chosen_team(proposal.owner, team_id) or proposal.owner_id
    for item in proposal.items.select_related("theorem"):
        if item.theorem and item.theorem.private_to not in (None, audience_id):
            raise Conflict("private_item", f"{item} {OTHER_AUDIENCE} Remove it, or share it with `cascade`.")


def _reorder(proposal: Proposal, item_ids: Sequence[UUID]) -> None:
    if sorted(item_ids) != sorted(proposal.items.values_list("pk", flat=True)):
        raise Invalid("invalid_order", "item_order must name each of this proposal's items once: send the whole list.")
    ProposalItem.objects.bulk_update(
        [ProposalItem(pk=pk, position=position) for position, pk in enumerate(item_ids)], ["position"]
    )
    # A draft may have failed only because it stood before a definition that it imports.
    proposal.items.filter(theorem=None, publication__error_code="unknown_import").update(publication=None)


def lock_editable(proposal: Proposal) -> None:
    """Every write by the owner starts here."""
    lock_proposal(proposal)
    if mission := Mission.objects.filter(proposal=proposal).first():
        raise Conflict("not_editable", f"This proposal has been launched: edit its mission, {mission.pk}, instead.")
    if proposal.status not in Proposal.EDITABLE:
        raise Conflict("not_editable", f"This proposal is {proposal.status}: wait for a moderator's decision.")
    if proposal.is_publishing:
        raise Conflict("publishing", "This proposal's drafts are being compiled: wait until `publishing` is false.")
