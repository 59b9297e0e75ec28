"""A proposal and its mission go to a team together with the private work that they hold."""

from functools import partial
from typing import Any
from uuid import UUID

from missions.models import Membership, Mission, Proposal, ProposalItem
from prove2me.errors import Conflict
from prove2me.teams.models import Team
from theorems.curation.sharing import Holder


def find_holders(theorem_ids: list[UUID], holders: dict[UUID, Holder], **signal: Any) -> None:
    """Receives `theorems.curation.sharing.finding_holders`."""
    by_item = ProposalItem.objects.filter(theorem__in=theorem_ids).values_list("proposal", flat=True)
    members = Membership.objects.filter(mission__is_private=True)
    by_member = members.filter(theorem__in=theorem_ids).values_list("mission__proposal", flat=True)
    for proposal in Proposal.objects.filter(pk__in={*by_item, *by_member} - holders.keys(), team=None):
        held = [
            *proposal.items.exclude(theorem=None).values_list("theorem", flat=True),
            *members.filter(mission__proposal=proposal).values_list("theorem", flat=True),
        ]
        holders[proposal.pk] = Holder(f"the mission “{proposal}”", held, partial(_hand_over, proposal))


def _hand_over(proposal: Proposal, team: Team) -> None:
    if proposal.is_publishing:
        raise Conflict("publishing", f"The drafts of “{proposal}” are being compiled: try again in a minute.")
    proposal.team, proposal.is_private = team, proposal.status != Proposal.Status.REVIEWED
    proposal.save(update_fields=["team", "is_private"])
    Mission.objects.filter(proposal=proposal, is_private=True).update(team=team)
