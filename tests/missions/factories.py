"""Proposals and missions without Lean: their items are references. All else is the product's own code."""

import itertools

from missions import fields
from missions.models import Mission, Review
from missions.proposals import drafting, items, launching, reviews
from tests.factories import UserFactory
from tests.theorems.factories import default_environment, make_theorem

_numbers = itertools.count()


def make_field(name="Number theory"):
    return fields.create(UserFactory(), name)[0]


def make_proposal(owner=None, *, name=None, goal=None, milestones=(), others=(), private=False, **pitch):
    """A draft that is ready to be submitted. `milestones` and `others` are theorems; `pitch` goes to `create`."""
    owner = owner or UserFactory()
    goal = goal or make_theorem(creator=owner, private=private)
    pitch.setdefault("field_ids", [make_field().pk])
    name = name or f"Mission {next(_numbers)}"
    environment = pitch.pop("environment", None) or default_environment()
    proposal = drafting.create(owner, environment, name, "OpenProblem", is_private=private, **pitch)
    added = {theorem: items.add_reference(proposal, theorem) for theorem in (*others, *milestones, goal)}
    drafting.edit(proposal, goal_id=added[goal].pk)
    for theorem in milestones:
        items.put_milestone(proposal, added[theorem].pk, theorem.title, theorem.description)
    items.confirm(proposal, {item.pk: None for item in added.values()})
    return proposal


def make_submitted(owner=None, **options):
    proposal = make_proposal(owner, **options)
    launching.submit(proposal)
    return proposal


def make_mission(captain=None, *, private=False, **options):
    """Live: approved, or private. `options` are those of `make_proposal`."""
    proposal = make_submitted(captain, private=private, **options)
    if not private:
        approve(proposal)
    return Mission.objects.get(proposal=proposal)


def approve(proposal, moderator=None, **options):
    return _decide(proposal, moderator, Review.Decision.APPROVE, "", options)


def send_back(proposal, report="Mend it.", moderator=None, **options):
    return _decide(proposal, moderator, Review.Decision.REQUEST_CHANGES, report, options)


def _decide(proposal, moderator, decision, report, options):
    proposal.refresh_from_db()
    moderator = moderator or UserFactory(moderator=True)
    digest = reviews.access_dossier(moderator, proposal.pk).digest if proposal.status == "In review" else ""
    review = reviews.decide(moderator, proposal.pk, digest, decision, report, **options)
    proposal.refresh_from_db()
    return review
