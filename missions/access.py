"""Who sees what. A proposal is its owner's alone, and a private mission its captain's; see `reviews` for moderators."""

from uuid import UUID

from django.db.models import Q, QuerySet

from missions.models import Milestone, Mission, Proposal
from prove2me.accounts.models import User
from prove2me.lookups import get_by_id
from theorems.models import Theorem


def visible_missions(reader: User | None) -> QuerySet[Mission]:
    return Mission.objects.filter(Q(is_private=False) | Q(captain=reader) if reader else Q(is_private=False))


def listed_missions(reader: User | None) -> QuerySet[Mission]:
    """Those that lists, counts and backlinks may show."""
    in_catalogue = Q(is_private=False, is_listed=True)
    return Mission.objects.filter(in_catalogue | Q(captain=reader) if reader else in_catalogue)


def access_mission(reader: User | None, mission_id: UUID | str) -> Mission:
    return get_by_id(visible_missions(reader), mission_id)


def visible_milestones(reader: User | None) -> QuerySet[Milestone]:
    return Milestone.objects.filter(mission__in=visible_missions(reader), deleted_at=None).select_related("theorem")


def access_milestone(reader: User | None, milestone_id: UUID | str) -> Milestone:
    return get_by_id(visible_milestones(reader), milestone_id)


def own_proposals(owner: User) -> QuerySet[Proposal]:
    return Proposal.objects.filter(owner=owner)


def access_proposal(owner: User, proposal_id: UUID | str) -> Proposal:
    return get_by_id(own_proposals(owner), proposal_id)


def missions_holding(reader: User | None, theorem: Theorem) -> QuerySet[Mission]:
    """Members are closed under what they stand on, so this includes the missions of all that is above the theorem."""
    return listed_missions(reader).filter(memberships__theorem=theorem).order_by("-created_at", "pk")
