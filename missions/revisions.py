"""Missions' and proposals' part when private theorems are replaced or deleted. Each function receives a signal."""

from collections.abc import Collection
from typing import Any
from uuid import UUID

from missions import membership
from missions.access import own_proposals, visible_missions
from missions.models import Milestone, Mission, Proposal, ProposalItem
from prove2me.accounts.models import User
from prove2me.errors import Conflict
from theorems.curation.removal import Use


def follow_replacement(theorem_ids: Collection[UUID], **signal: Any) -> None:
    ProposalItem.objects.filter(theorem__in=theorem_ids).update(findings=[], checked_statement="")
    membership.follow_statements(theorem_ids)


def find_uses(theorem_ids: Collection[UUID], reader: User | None, uses: list[Use], **signal: Any) -> None:
    """As a goal, a milestone or an item. What a proof brought into a mission is in use only through that proof."""
    goals = Mission.objects.filter(goal__in=theorem_ids).values_list("goal", "proposal", "proposal__owner")
    steps = Milestone.objects.filter(theorem__in=theorem_ids, deleted_at=None)
    items = ProposalItem.objects.filter(theorem__in=theorem_ids).values_list("theorem", "proposal", "proposal__owner")
    found = [*goals, *steps.values_list("theorem", "mission__proposal", "mission__proposal__owner"), *items]
    proposal_ids = {proposal for _, proposal, _ in found}
    labels = {}
    if reader:
        proposals = own_proposals(reader).filter(pk__in=proposal_ids).values_list("pk", "name")
        missions = visible_missions(reader).filter(proposal__in=proposal_ids).values_list("proposal", "name")
        labels = {pk: f"the proposal {name}" for pk, name in proposals}
        labels |= {pk: f"the mission {name}" for pk, name in missions}
    uses += [Use(theorem, owner, labels.get(proposal, "")) for theorem, proposal, owner in found]


def let_go(theorem_ids: list[UUID], **signal: Any) -> None:
    """Only a private mission can have one as its goal."""
    items = ProposalItem.objects.filter(theorem__in=theorem_ids)
    if items.filter(proposal__job__isnull=False).exists():
        raise Conflict("publishing", "A proposal that holds this is being published: try again in a minute.")
    missions = Mission.objects.filter(goal__in=theorem_ids)
    Proposal.objects.filter(mission__in=missions).update(status=Proposal.Status.CHANGES_REQUESTED)
    missions.delete()
    items.delete()
