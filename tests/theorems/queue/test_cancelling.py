from functools import partial

import pytest

from lean_worker.judge import Checked
from prove2me.errors import Conflict
from prove2me.moderation.records import page_of
from tests.concurrency import in_line
from tests.theorems.factories import default_environment, make_pending, make_proof, make_theorem
from theorems.locks import lock_environment
from theorems.models import Job, Rejudgement, Submission
from theorems.queue import jobs
from theorems.submissions import rejudging, verdicts


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("cancel_is_first", [True, False])
def test_of_a_cancellation_and_a_verdict_exactly_one_stands(cancel_is_first):
    theorem = make_theorem()
    submission = make_pending(theorem)
    job = jobs.claim(theorem.environment_id)
    finish = partial(jobs.finish, job, partial(verdicts.record, submission, Checked([], []), []))
    refusals = []

    def cancel():
        try:
            jobs.cancel(job)
        except Conflict as refusal:
            refusals.append(refusal.code)

    in_line(partial(lock_environment, theorem.environment_id), *[cancel, finish][:: 1 if cancel_is_first else -1])
    theorem.refresh_from_db()
    outcome = (submission.verdicts.get().status, theorem.status, refusals)
    assert outcome == (("ERROR", "Open", []) if cancel_is_first else ("ACCEPTED", "Proved", ["finished"]))


def test_a_sender_cancels_a_submission_and_can_send_it_again(api, user):
    client, body = api(user), {"theorem_id": make_theorem().pk, "code": "theorem solution : True := trivial"}
    first = client.post("/verify", body).json()["submission_id"]
    cancelled = client.delete(f"/submissions/{first}").json()
    assert (cancelled["status"], cancelled["error_code"]) == ("ERROR", "cancelled")
    assert client.delete(f"/submissions/{first}").status_code == 409
    assert client.post("/verify", body).json()["submission_id"] != first


def test_a_sender_cancels_a_publish_job_and_what_waited_for_it_goes_on(api, user):
    client, environment = api(user), default_environment()
    first, _ = (
        client.post("/submit-definition", {"definition_name": name, "definition": "def a := 0"}).json() for name in "ab"
    )
    running, waiter = jobs.claim(environment.pk), jobs.claim(environment.pk)
    jobs.postpone(waiter, running.pk)
    cancelled = client.delete(f"/publish-jobs/{first['job_id']}").json()
    assert (cancelled["status"], cancelled["error_code"]) == ("ERROR", "cancelled")
    assert (jobs.is_lost(running), jobs.claim(environment.pk)) == (True, waiter)
    assert client.delete(f"/publish-jobs/{first['job_id']}").status_code == 409


def test_a_moderator_cancels_private_work_without_seeing_it(api, user, desk):
    submission = make_pending(make_theorem("hidden_name", creator=user, private=True))
    page = desk.client.get(page_of(submission.job)).text
    assert "do/cancel/" in page
    assert desk.use(submission.job, "cancel").status_code == 302
    log = desk.client.get("/admin/admin/logentry/").text
    assert not any(secret in page + log for secret in ("hidden_name", "submission job"))
    # Moderators see who fills the queue and whose job they cancelled, but not who sent finished private work.
    assert str(user.pk) in page
    assert str(user.pk) in log
    assert str(user.pk) not in desk.client.get(page_of(submission.job)).text
    shown = api(user).get(f"/submissions/{submission.pk}").json()
    assert (shown["status"], shown["error_code"], shown["retryable"]) == ("ERROR", "cancelled", False)
    assert "moderator" in shown["error_message"]
    assert desk.use(submission.job, "cancel").status_code == 403
    assert rejudging.order(Submission.objects.all()) == 0


def test_a_cancelled_rejudge_leaves_the_proof_standing(desk):
    proof = make_proof(make_theorem())
    rejudging.order(Submission.objects.all())
    desk.use(Job.objects.get(state="queued"), "cancel")
    proof.refresh_from_db()
    assert (proof.status, Rejudgement.objects.get().result) == ("ACCEPTED", "undecided")
