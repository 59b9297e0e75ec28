"""Drafting a proposal. `items` fills it, and `launching` submits it."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Unpack
from uuid import UUID

from django.db import transaction

from missions import campaigning, fields
from missions.captaincy import PitchEdit
from missions.locks import lock_proposal
from missions.models import Mission, Proposal, ProposalItem
from prove2me.accounts.models import User
from prove2me.errors import Conflict, Invalid
from prove2me.rows import assign
from theorems.models import Environment


@transaction.atomic
def create(
    owner: User,
    environment: Environment,
    name: str,
    mission_type: str,
    *,
    description: str = "",
    field_ids: Sequence[UUID] = (),
    is_private: bool = False,
    campaign_id: UUID | None = None,
) -> Proposal:
    proposal = Proposal.objects.create(
        owner=owner,
        environment=environment,
        name=name,
        mission_type=mission_type,
        description=description,
        is_private=is_private,
        campaign_id=campaign_id,
    )
    proposal.fields.set(fields.find(field_ids))
    return proposal


@transaction.atomic
def create_for_campaign(
    owner: User, campaign_id: UUID, *, name: str = "", description: str = "", is_private: bool = False
) -> Proposal:
    seed = campaigning.campaigns.seed(campaign_id)
    proposal = create(
        owner,
        seed.environment,
        name or seed.name,
        seed.mission_type,
        description=description or seed.description,
        field_ids=seed.field_ids,
        is_private=is_private,
        campaign_id=campaign_id,
    )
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
    proposal.save(update_fields=assign(proposal, changes))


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
