import itertools

from campaigns import founding
from campaigns.models import Comparison
from tests.factories import UserFactory
from tests.missions.factories import make_mission
from theorems.models import Job
from theorems.queue import jobs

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
    moderator, fields = UserFactory(moderator=True), TEMPLATE | fields | {"foundation": foundation or make_mission()}
    founding.request_check(moderator, None, **fields)
    pass_templates()
    return founding.create(moderator, name=name, **fields)


def pass_templates():
    """Without the judge."""
    waiting = Comparison.objects.filter(goal=None, result="waiting")
    jobs.drop(Job.objects.filter(pk__in=waiting.values("job")))
    waiting.update(result="same")


def make_entry(campaign, value, mission=None):
    """Without the judge's comparison."""
    return campaign.entries.create(mission=mission or make_mission(), value=value, attested_by=UserFactory())
