"""Writes to a proposal, or to the mission that it became, take turns on the proposal's row.

Take this lock before the environment's. Each function also reads its subject again, as it is under the lock.
"""

from django.core.exceptions import ObjectDoesNotExist
from django.db.models import Model

from missions.models import Mission, Proposal
from prove2me.errors import NotFound


def lock_proposal(proposal: Proposal) -> None:
    proposal.refresh_from_db(from_queryset=Proposal.objects.select_for_update(no_key=True))


def lock_mission(mission: Mission) -> None:
    Proposal.objects.select_for_update(no_key=True).only("pk").get(pk=mission.proposal_id)
    reread(mission)


def reread(row: Model) -> None:
    try:
        row.refresh_from_db()
    except ObjectDoesNotExist:
        raise NotFound from None
