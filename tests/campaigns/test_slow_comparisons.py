"""The review page while the real judge has not compared a goal with its template, or cannot."""

from datetime import timedelta

import pytest
from django.db.models.functions import Now

from campaigns.models import Comparison, Entry
from missions.models import Review
from prove2me.moderation.records import page_of
from tests.campaigns.factories import make_campaign
from tests.forms import Form, browser_of
from tests.missions.factories import make_mission, make_submitted
from theorems.models import Audit, Job, Theorem
from theorems.queue import jobs, sweeper


@pytest.fixture
def press(solver, desk):
    """Approves with a value, a report and an audit, and gives the page that follows."""
    goal = Theorem.objects.get(pk=solver.pose("small", ": 1 ≤ 7")["theorem_id"])
    template = "theorem gap_bound : 1 ≤ {{value}} := by sorry"
    campaign = make_campaign(make_mission(goal=goal), template_statement=template)
    proposal = make_submitted(goal=goal, campaign_id=campaign.pk)
    typed = {"campaign_value": "7", "report": "Well done.", f"opinion_{goal.pk}": "confirm"}
    form = Form(browser_of(desk.user), page_of(proposal), "Send back")
    return lambda: form.send(decision="approve", **typed).text


def test_a_comparison_that_is_slow_and_then_fails_loses_nothing_and_can_be_tried_again(press, starter, work):
    def assert_nothing_is_saved(page, why):
        assert (why in page, "Well done." in page, 'value="7"' in page) == (True, True, True)
        assert (Entry.objects.count(), Audit.objects.count(), Review.objects.exclude(report="").count()) == (0, 0, 0)

    assert_nothing_is_saved(press(), "The judge is checking")
    job = Job.objects.filter(pk=jobs.claim(starter.pk).pk)
    assert_nothing_is_saved(press(), "The judge is checking")
    assert Comparison.objects.exclude(goal=None).count() == 1

    # Its worker dies on the last attempt.
    job.update(attempts=jobs.MAX_ATTEMPTS, due_at=Now() - timedelta(seconds=1))
    sweeper.sweep()
    page = press()
    assert_nothing_is_saved(page, "The judge gave no answer")
    assert "could not match" not in page

    work()
    assert "Approved" in press()
    assert (Entry.objects.get().value, Audit.objects.count()) == ("7", 1)
