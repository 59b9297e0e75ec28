from missions.models.fields import Field
from missions.models.milestones import Milestone, MilestoneEvent
from missions.models.missions import Membership, Mission
from missions.models.proposals import Proposal, ProposalItem, Review
from missions.models.resources import Resource, ResourceVote

__all__ = [
    "Field",
    "Membership",
    "Milestone",
    "MilestoneEvent",
    "Mission",
    "Proposal",
    "ProposalItem",
    "Resource",
    "ResourceVote",
    "Review",
]
