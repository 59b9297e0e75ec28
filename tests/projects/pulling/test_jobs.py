"""A pull is stored, takes turns, and gets over whatever happens meanwhile."""

from contextlib import contextmanager
from datetime import timedelta

import pytest
from django.db.models.functions import Now

from projects.models import Build, Pull, Reading
from projects.pulling import pull_job
from prove2me import waiting
from tests.factories import UserFactory
from tests.lean import Solver
from theorems.models import Job
from theorems.queue import jobs

FILES = {"A": "theorem a : 1 < 2 := sorry\ntheorem b : 2 < 3 := sorry\n", "B": "theorem c : 3 < 4 := sorry\n"}


@contextmanager
def paused():
    Job.objects.filter(kind="pull").update(due_at=Now() + timedelta(hours=1))
    yield
    Job.objects.filter(kind="pull").update(due_at=Now())


@pytest.fixture
def turn(starter, judge):
    return lambda: jobs.finish(job := jobs.claim(starter.pk), jobs.run(job, judge))


@pytest.fixture(autouse=True)
def proved(push, pull):
    assert pull.ask()["code"] == "not_pushed"
    push(**FILES)
    pull.prove("a", "decide")
    pull.prove("c", "decide")


def test_it_is_stored_until_a_verdict_or_a_push_changes_it(push, pull):
    pull()
    assert (pull.ask(), jobs.ready().count(), Reading.objects.count()) == (pull.last, 0, 0)
    pull.prove("b", "decide")
    pull()
    assert pull.filled == ["a", "b", "c"]
    push(A=FILES["A"])
    assert list(pull()) == ["A"]


def test_those_who_wait_get_a_pull_that_a_verdict_has_overtaken(push, pull, turn):
    pull.ask()
    turn()
    with paused():
        pull.prove("b", "decide")
    push.work()
    assert pull.ask()["status"] == "DONE"
    Pull.objects.update(good_until=Now() - pull_job.GRACE)
    pull()
    assert pull.filled == ["a", "b", "c"]


def test_it_gets_over_killed_workers_and_lost_builds_and_lets_others_in(push, pull, api, judge, starter):
    Build.objects.all().delete()
    pull.ask()
    other, order = Solver(api(UserFactory()), lambda: None), []
    while job := jobs.claim(starter.pk):
        order.append(job.kind)
        if len(order) == 2:
            other.pose("theirs", ": True")
        if len(order) == 7:
            Build.objects.all().delete()
        write = jobs.run(job, judge)
        if len(order) in (1, 6):  # as if its worker had died before the write
            Job.objects.filter(pk=job.pk).update(state="queued", lease=None, due_at=Now())
        else:
            jobs.finish(job, write)
    assert order.index("publication") == 2 < 7 < len(order)
    assert [each["name"] for each in pull.ask()["filled"]] == ["a", "c"]


def test_a_push_that_ends_meanwhile_is_the_one_that_is_patched(push, pull, turn):
    pull.ask()
    turn()
    with paused():
        push.last = push.send(A="-- New.\n" + FILES["A"])
        assert pull.ask()["status"] == "PENDING"
        push.work()
    turn()
    assert pull() == {"A": "-- New.\ntheorem a : 1 < 2 := by\n  decide\ntheorem b : 2 < 3 := sorry\n"}


def test_a_cancelled_pull_fails_and_a_later_request_starts_another(pull):
    pull.ask()
    jobs.cancel(jobs.ready().get(), jobs.CANCELLED_BY_MODERATOR)
    assert "moderator" in pull.ask()["error_message"]
    Pull.objects.update(good_until=Now() - pull_job.GRACE)
    assert list(pull()) == ["A", "B"]


def test_the_page_shows_the_patch(push, pull, client, user):
    client.force_login(user)
    path = f"/projects/{push.project.pk}/patch"
    assert path in client.get(f"/projects/{push.project.pk}").text
    assert waiting.HEADER in client.get(path)
    push.work()
    assert "+theorem c : 3 &lt; 4 := by" in client.get(path).text
