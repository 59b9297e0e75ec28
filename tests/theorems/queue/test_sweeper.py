from datetime import timedelta

import pytest
from django.db import connection
from django.db.models import F
from django.utils import timezone

from tests.factories import UserFactory
from tests.theorems.factories import default_environment, make_pending, make_theorem
from theorems.models import Job, Worker
from theorems.queue import jobs, presence, sweeper


def claim():
    return jobs.claim(default_environment().pk)


def let_time_pass():
    Job.objects.filter(state="queued").update(due_at=F("due_at") - 2 * sweeper.PATIENCE)
    Job.objects.update(served_at=F("served_at") - 2 * sweeper.PATIENCE)


def running():
    return list(Job.objects.filter(state="running").order_by("pk"))


@pytest.fixture
def send(db):
    theorem = make_theorem()
    return lambda author=None: make_pending(theorem, author=author).job


def test_a_lease_that_is_renewed_during_a_sweep_is_kept(send):
    send()
    job = claim()
    Job.objects.update(due_at=timezone.now() - timedelta(seconds=1))
    renewed = []

    def renew_before_the_first_write(execute, sql, *rest):
        if sql.startswith("UPDATE") and not renewed:
            renewed.append(True)
            jobs.renew(job)
        return execute(sql, *rest)

    with connection.execute_wrapper(renew_before_the_first_write):
        sweeper.sweep()
    assert renewed
    assert not jobs.is_lost(job)


def test_an_account_on_no_worker_goes_before_one_on_some(send, user):
    first, second = send(user), send(user)
    assert claim() == first
    other = send()
    assert [claim(), claim()] == [other, second]


@pytest.mark.parametrize("is_background", [False, True])
def test_whoever_holds_every_worker_gives_up_their_newest_job(send, user, is_background):
    older, newer, _ = (send(UserFactory() if is_background else user) for _ in range(3))
    Job.objects.update(priority=jobs.BACKGROUND if is_background else 0)
    claim()
    stopped = claim()
    let_time_pass()
    sweeper.sweep()
    assert running() == [older, newer], "nobody else waits"
    other = send()
    sweeper.sweep()
    assert running() == [older, newer], "the other has only just come"
    let_time_pass()
    sweeper.sweep()
    sweeper.sweep()
    assert (running(), jobs.is_lost(stopped)) == ([older], True)
    assert claim() == other
    again = claim()
    assert (again, again.attempts) == (newer, 1)


def test_a_short_job_is_not_stopped(send, user):
    held, other = [send(user), send(user)], send()
    Job.objects.filter(pk=other.pk).update(state="done")
    claim(), claim()
    Job.objects.filter(pk=other.pk).update(state="queued", due_at=F("due_at") - 2 * sweeper.PATIENCE)
    sweeper.sweep()
    assert running() == held


def test_no_job_is_stopped_while_a_worker_is_idle(send, user):
    held = [send(user), send(user)]
    claim(), claim(), send()
    let_time_pass()
    environment_id = default_environment().pk
    with presence.announced(environment_id), presence.announced(environment_id), presence.announced(environment_id):
        assert Worker.objects.count() == 3
        sweeper.sweep()
    assert running() == held
