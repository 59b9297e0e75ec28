from datetime import timedelta

import pytest
from django.db import IntegrityError, transaction
from django.utils import timezone

from lean_worker.errors import ServiceFault
from tests.concurrency import at_once
from tests.factories import UserFactory
from tests.theorems.factories import default_environment, make_pending, make_proof, make_theorem
from theorems.models import Job, Module, Submission, Theorem, Verdict
from theorems.queue import jobs, sweeper, worker
from theorems.queue.positions import positions


def claim():
    return jobs.claim(default_environment().pk)


def make_due():
    Job.objects.update(due_at=timezone.now() - timedelta(seconds=1))


def test_a_solver_waits_for_one_job_of_a_busy_account(db):
    theorem, busy = make_theorem(), UserFactory()
    backlog = [make_pending(theorem, author=busy).job for _ in range(5)]
    running = claim()
    late = make_pending(theorem).job
    assert positions([running.pk, late.pk, backlog[4].pk]) == {running.pk: 0, late.pk: 2, backlog[4].pk: 5}
    jobs.finish(running, lambda: None)
    assert [running, *(claim() for _ in range(6))] == [backlog[0], late, *backlog[1:], None]


def test_low_priority_waits_behind_live_work(db):
    theorem = make_theorem()
    background, live = make_pending(theorem).job, make_pending(theorem).job
    Job.objects.filter(pk=background.pk).update(priority=-1)
    assert [claim(), claim()] == [live, background]


@pytest.mark.django_db(transaction=True)
def test_each_job_goes_to_one_worker():
    theorem = make_theorem()
    queued = {make_pending(theorem).job for _ in range(3)}
    claimed = [job for job in at_once(*[claim] * 5) if job]
    assert len(claimed) == 3
    assert set(claimed) == queued


def test_a_worker_that_lost_its_lease_writes_nothing(db):
    make_pending(make_theorem())
    stale = claim()
    sweeper.sweep()
    assert claim() is None
    make_due()
    sweeper.sweep()
    make_due()
    current, written = claim(), []
    jobs.finish(stale, lambda: written.append("stale"))
    jobs.finish(current, lambda: written.append("current"))
    jobs.finish(current, lambda: written.append("again"))
    assert written == ["current"]


def test_a_renewed_lease_is_not_swept(db):
    make_pending(make_theorem())
    job = claim()
    make_due()
    jobs.renew(job)
    sweeper.sweep()
    assert Job.objects.get(pk=job.pk).lease == job.lease


def test_our_fault_is_retried_and_then_is_no_verdict_on_the_proof(api, solver, judge, starter, monkeypatch):
    problem = solver.pose("faulty", ": True")

    def fail(*arguments, **options):
        raise ServiceFault("the disk is on fire")

    with monkeypatch.context() as patch:
        patch.setattr(judge, "judge", fail)
        first = solver.prove(problem, "theorem solution : True := trivial")
        assert first["status"] == "PENDING"
        for _ in range(jobs.MAX_ATTEMPTS - 1):
            make_due()
            worker.drain(starter.pk, judge)
    failed = solver.client.get(f"/submissions/{first['id']}").json()
    assert (failed["status"], failed["retryable"]) == ("ERROR", True)
    assert failed["error_message"].startswith("Verification service error")
    assert "fire" not in failed["error_message"]
    assert solver.prove(problem, "theorem solution : True := trivial")["status"] == "ACCEPTED"


def test_a_job_whose_workers_keep_dying_ends_in_an_error(db):
    submission = make_pending(make_theorem())
    for _ in range(jobs.MAX_ATTEMPTS):
        make_due()
        assert claim()
        make_due()
        sweeper.sweep()
    assert Submission.objects.get(pk=submission.pk).status == "ERROR"


@pytest.mark.parametrize(
    "change",
    [
        lambda: Module.objects.update(export=b"other"),
        lambda: Verdict.objects.update(status="CE"),
        lambda: Theorem.objects.update(formal_statement="theorem other : False := sorry"),
        lambda: Theorem.objects.update(first_solution=None),
    ],
)
def test_the_database_refuses_to_rewrite_the_record(db, change):
    make_proof(make_theorem())
    with pytest.raises(IntegrityError), transaction.atomic():
        change()


def test_work_is_accepted_whatever_keeps_a_worker_from_being_woken(db, monkeypatch, django_capture_on_commit_callbacks):
    theorem = make_theorem()
    monkeypatch.setattr(jobs.app, "send_task", lambda *arguments, **options: 1 / 0)
    with django_capture_on_commit_callbacks(execute=True) as callbacks:
        assert make_pending(theorem).status == "PENDING"
    assert callbacks
