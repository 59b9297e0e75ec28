"""A push that fails or is interrupted loses nothing."""

import pytest
from django.db.models.functions import Now

from projects.models import Build
from projects.pushing import turns
from tests.factories import UserFactory
from tests.lean import Solver
from theorems.models import Job, Submission, Theorem
from theorems.queue import jobs

GOOD = "def f := 1\ntheorem one : f = 1 := by decide\n"


def stored():
    return set(Theorem.objects.values_list("pk", "module", "status"))


@pytest.mark.parametrize(
    ("broken", "words"),
    [
        ("import Demo.Good\n\ntheorem bad : f = 3 := rfl\n", "Demo/Broken.lean does not compile:\nline 3:"),
        ("import Nowhere.Near\n", "Demo/Broken.lean, line 1, imports Nowhere.Near"),
        ("import Demo\n", "These modules import each other"),
        ("import 1\n", "Demo/Broken.lean does not compile"),
    ],
)
def test_a_file_that_does_not_compile_leaves_the_last_push_whole(push, broken, words):
    push(Good=GOOD)
    before = stored()
    failed = push.send(Good=GOOD.replace("1", "2"), Broken=broken)
    push.work()
    failed.refresh_from_db()
    push.project.refresh_from_db()
    assert (failed.status, stored(), push.project.last_push) == ("FAILED", before, push.last)
    assert words in failed.error_message
    assert not Job.objects.exclude(state="done").exists()
    assert set(push(Good=GOOD).values()) == {"same"}


def test_a_push_goes_on_from_its_last_turn_and_lets_others_in(push, judge, starter, api, monkeypatch):
    monkeypatch.setattr(turns, "TURN_PARTS", 2)
    sent = push.send("".join(f"theorem t{n} : {n} < 9 := by decide\n" for n in range(5)))
    other, order = Solver(api(UserFactory()), lambda: None), []
    while job := jobs.claim(starter.pk):
        order.append(job.kind)
        if len(order) == 4:
            other.pose("theirs", ": True")
        write = jobs.run(job, judge)
        if job.attempts == 1 and job.kind == "push":  # as if its worker had died before the write
            Job.objects.filter(pk=job.pk).update(state="queued", lease=None, due_at=Now())
        else:
            jobs.finish(job, write)
    sent.refresh_from_db()
    assert [each["change"] for each in sent.declarations] == ["new"] * 5
    assert Submission.objects.filter(status="ACCEPTED").count() == Submission.objects.count() == 5
    assert order.index("publication") <= 5


def test_the_pushes_of_a_project_run_in_order(push):
    first, second = push.send(GOOD), push.send(GOOD.replace("1", "2"))
    push.work()
    for sent, change in [(first, "new"), (second, "replaced")]:
        sent.refresh_from_db()
        assert {each["change"] for each in sent.declarations} == {change}
    assert push.statuses() == {"one": "Proved"}


def test_a_push_whose_job_is_cancelled_fails_and_the_next_one_finishes_it(push, judge, starter):
    sent = push.send(A=GOOD, B="theorem two : 2 = 2 := by decide\n")
    while not Theorem.objects.exists():
        jobs.finish(job := jobs.claim(starter.pk), jobs.run(job, judge))
    jobs.cancel(jobs.ready().first())
    sent.refresh_from_db()
    assert (sent.status, sent.error_code, jobs.ready().count()) == ("FAILED", "cancelled", 0)
    push(A=GOOD, B="theorem two : 2 = 2 := by decide\n")
    assert push.statuses() == {"one": "Proved", "two": "Proved"}


def test_a_push_builds_again_what_a_restore_has_left_out(push):
    push(Good=GOOD)
    push.project.builds.all().delete()
    assert set(push(Good=GOOD).values()) == {"same"}


def test_nothing_is_published_early_if_a_pull_stores_a_build_that_the_push_has_queued(push, judge, starter):
    files = {"A": "def a := 1\n", "B": GOOD}
    push(**files, fields={"dry_run": True})
    builds = list(push.project.builds.all())
    push.project.builds.all().delete()
    sent = push.send(**files, Broken="import Demo.A\ntheorem bad : a = 3 := rfl\n")
    jobs.finish(job := jobs.claim(starter.pk), jobs.run(job, judge))
    Build.objects.bulk_create(builds)
    push.work()
    sent.refresh_from_db()
    assert (sent.status, stored()) == ("FAILED", set())
