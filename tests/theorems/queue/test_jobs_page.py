import uuid
from datetime import timedelta

import httpx
import psutil
from django.db.models.functions import Now

from prove2me.moderation.records import link
from tests.documents import Document
from tests.factories import PASSWORD
from tests.live import running
from tests.processes import eventually, is_compiling, kill_all
from tests.queries import assert_queries_do_not_grow
from tests.test_faults import named, with_argument
from tests.theorems.factories import make_pending, make_theorem
from tests.verdict_steps import perform
from theorems.models import Job, Worker
from theorems.queue import jobs, sweeper

JOBS = "/admin/theorems/job/"


def shown(desk):
    return Document(desk.client.get(JOBS).text).text


def test_with_no_worker_it_says_so_and_whose_work_waits(user, desk):
    for _ in range(3):
        make_pending(make_theorem(creator=user, private=True))
    make_pending(make_theorem())
    assert "has no worker" in shown(desk)
    assert desk.client.get(JOBS).context["busiest"][0] == (link(user), 0, 3)
    assert_queries_do_not_grow(desk.client, JOBS, lambda: make_pending(make_theorem()))


def test_it_does_not_tell_who_sent_private_work_that_has_finished(user, desk):
    make_theorem(creator=user, private=True)
    assert str(user.pk) not in desk.client.get(JOBS).text
    assert desk.client.get(f"{JOBS}?q={user.pk}").context["cl"].result_count == 0


def test_it_follows_a_job_whose_worker_is_killed():
    with running("--workers", "1", env={"PROVE2ME_JOB_LEASE_SECONDS": "4"}) as server:
        client, ids = server.client("--moderator"), {}
        pages = httpx.Client(base_url=server.url, trust_env=False, timeout=90)
        login = Document(pages.get("/login").text).hidden_fields
        pages.post("/login", data=login | {"email": client.get("/me").json()["email"], "password": PASSWORD})

        def says(*phrases):
            text = Document(pages.get(JOBS).raise_for_status().text).text
            return all(each in text for each in phrases)

        perform(client, {"problem": "slow", "statement": "theorem slow : 1 = 1 := sorry"}, ids)
        code = "#eval IO.sleep 100000\ntheorem solution : 1 = 1 := rfl"
        client.post("/verify", json={"theorem_id": ids["slow"], "code": code}).raise_for_status()
        eventually(lambda: says("Running for") and named(server, is_compiling))
        assert not says("has no worker")

        # Or `up` and the sweeper would repair it before the page is read.
        supervisor = psutil.Process(server.process.pid)
        supervisor.suspend()
        try:
            kill_all([*with_argument(server, "sweeper"), *with_argument(server, "worker")])
            eventually(lambda: says("Its worker has stopped answering", "has no worker"))
        finally:
            supervisor.resume()
        eventually(lambda: says("Running for") and not says("has no worker"))
        assert 'class="field-attempts">2<' in pages.get(JOBS).text


def test_it_shows_how_long_a_job_has_run_and_when_it_is_queued_again(desk):
    environment = make_pending(make_theorem()).theorem.environment
    Worker.objects.create(id=uuid.uuid4(), environment=environment, expires_at=Now() + timedelta(hours=1))
    job = Job.objects.filter(pk=jobs.claim(environment.pk).pk)
    job.update(served_at=Now() - timedelta(minutes=3), due_at=Now() + timedelta(hours=1))
    assert "Running for 3 min" in shown(desk)
    assert "has no worker" not in shown(desk)

    # All that a killed worker leaves is a row and a lease that nobody renews.
    Worker.objects.update(expires_at=Now() - timedelta(seconds=1))
    job.update(due_at=Now() - timedelta(seconds=1))
    assert "Its worker has stopped answering" in shown(desk)
    assert "has no worker" in shown(desk)
    sweeper.sweep()
    assert "Queued for" in shown(desk)
