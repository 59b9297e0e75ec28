"""The lock on a proposal or a mission. Each function also reads its subject again, as it is under the lock."""

from missions.models import Mission, Proposal
from prove2me.lookups import reread
from theorems.locks import lock_proposals


def lock_proposal(proposal: Proposal) -> None:
    lock_proposals(proposal.owner_id)
    proposal.refresh_from_db()


def lock_mission(mission: Mission) -> None:
    # Not by its captain, who can change.
    lock_proposals(Proposal.objects.values_list("owner", flat=True).get(pk=mission.proposal_id))
    reread(mission)
