import itertools

from campaigns import founding
from tests.factories import UserFactory
from tests.missions.factories import make_mission

_numbers = itertools.count()

TEMPLATE = {
    "value_type": "integer",
    "bound_type": "upper",
    "value_direction": "lower",
    "template_theorem": "gap_bound",
    "template_title": "The gap is at most {{value}}",
    "template_statement": "theorem gap_bound : gap ≤ {{value}} := by sorry",
    "template_nl": "The gap is at most {{value}}.",
}


def make_campaign(foundation=None, name=None, **fields):
    name = name or f"Campaign {next(_numbers)}"
    return founding.create(UserFactory(moderator=True), foundation or make_mission(), name=name, **TEMPLATE | fields)


def make_entry(campaign, value, mission=None):
    """Without the judge's comparison."""
    return campaign.entries.create(mission=mission or make_mission(), value=value, attested_by=UserFactory())
