from missions.models.fields import Field
from missions.models.milestones import Milestone, MilestoneEvent
from missions.models.missions import Membership, Mission
from missions.models.proposals import Item, Proposal, Review
from missions.models.resources import Resource, ResourceVote

__all__ = [
    "Field",
    "Item",
    "Membership",
    "Milestone",
    "MilestoneEvent",
    "Mission",
    "Proposal",
    "Resource",
    "ResourceVote",
    "Review",
]
