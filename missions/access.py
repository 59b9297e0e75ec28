"""Who sees what. A proposal is never public, but its owner's or its team's; see `reviews` for moderators."""

from uuid import UUID

from django.db.models import Q, QuerySet

from missions.models import Milestone, Mission, Proposal
from prove2me.accounts.models import User
from prove2me.errors import Forbidden
from prove2me.lookups import get_by_id
from theorems.access import in_audience, visible
from theorems.models import Theorem


def visible_missions(reader: User | None) -> QuerySet[Mission]:
    return visible(reader, Mission)


def listed_missions(reader: User | None) -> QuerySet[Mission]:
    """Those that lists, counts and backlinks may show."""
    in_catalogue = Q(is_private=False, is_listed=True)
    return Mission.objects.filter(in_catalogue | in_audience(reader, Mission.OWNER) if reader else in_catalogue)


def access_mission(reader: User | None, mission_id: UUID | str) -> Mission:
    return get_by_id(visible_missions(reader), mission_id)


def visible_milestones(reader: User | None) -> QuerySet[Milestone]:
    return Milestone.objects.filter(mission__in=visible_missions(reader), deleted_at=None).select_related("theorem")


def access_milestone(reader: User | None, milestone_id: UUID | str) -> Milestone:
    return get_by_id(visible_milestones(reader).select_related("mission"), milestone_id)


def visible_proposals(reader: User) -> QuerySet[Proposal]:
    return Proposal.objects.filter(in_audience(reader, Proposal.OWNER))


def own_proposals(owner: User) -> QuerySet[Proposal]:
    return visible_proposals(owner).filter(owner=owner)


def access_proposal(reader: User, proposal_id: UUID | str) -> Proposal:
    return get_by_id(visible_proposals(reader), proposal_id)


def access_own_proposal(owner: User, proposal_id: UUID | str) -> Proposal:
    """For a write."""
    proposal = access_proposal(owner, proposal_id)
    if proposal.owner_id != owner.pk:
        raise Forbidden("not_owner", "Only its author may change or submit a proposal: ask them, or start your own.")
    return proposal


def missions_holding(reader: User | None, theorem: Theorem) -> QuerySet[Mission]:
    """Members are closed under what they stand on, so this includes the missions of all that is above the theorem."""
    return listed_missions(reader).filter(memberships__theorem=theorem).order_by("-created_at", "pk")
