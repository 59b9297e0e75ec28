from contextlib import suppress
from functools import partial

import pytest
from django.db import connection, transaction

from lean_worker.judge import Checked
from missions import captaincy
from missions.models import Mission
from prove2me.errors import NotFound
from tests.concurrency import held_elsewhere, in_line
from tests.factories import UserFactory
from tests.missions.factories import make_mission
from tests.theorems.factories import default_environment, make_pending, make_theorem
from theorems.curation import removal
from theorems.locks import lock_account, lock_environment
from theorems.models import Submission, Theorem, Vote
from theorems.queue import jobs
from theorems.submissions import verdicts

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def secret(user):
    return make_theorem("secret", creator=user, private=True)


def beside_a_removal(secret, action, removal_is_first):
    remove = partial(removal.remove_private, UserFactory(admin=True), secret.environment, secret.name)
    in_line(partial(lock_environment, secret.environment_id), *[remove, action][:: 1 if removal_is_first else -1])
    assert not Theorem.objects.filter(pk=secret.pk).exists()


@pytest.mark.parametrize("removal_is_first", [True, False])
def test_a_removal_and_a_worker_do_not_deadlock(secret, removal_is_first):
    submission = make_pending(secret)
    job = jobs.claim(secret.environment_id)
    beside_a_removal(
        secret, partial(jobs.finish, job, partial(verdicts.record, submission, Checked([], []), [])), removal_is_first
    )
    assert not Submission.objects.exists()


@pytest.mark.parametrize("removal_is_first", [True, False])
def test_a_removal_and_a_captain_do_not_deadlock(user, secret, removal_is_first):
    mission, other = make_mission(user, private=True, goal=secret), make_theorem()

    def change_the_goal():
        with suppress(NotFound):
            captaincy.edit(user, mission, goal_id=other.pk)

    beside_a_removal(secret, change_the_goal, removal_is_first)
    assert [each.goal for each in Mission.objects.all()] == ([] if removal_is_first else [other])


def test_a_wait_for_a_lock_ends_in_503_and_saves_nothing(api, user, monkeypatch):
    theorem = make_theorem()
    vote = partial(api(user).post, "/votes", {"target_type": "theorem", "target_id": theorem.pk, "vote_value": 1})
    with monkeypatch.context() as patch:
        patch.setitem(connection.settings_dict, "LOCK_SECONDS", 0.05)
        connection.close()
        with held_elsewhere(partial(lock_environment, theorem.environment_id)):
            reply = vote()
        connection.close()
    assert (reply.status_code, reply.json()["code"], reply["Retry-After"]) == (503, "busy", "5")
    assert not Vote.objects.exists()
    assert vote().status_code < 300


def test_the_tests_notice_a_wrong_order(user):
    @transaction.atomic
    def backwards():
        lock_environment(default_environment().pk)
        lock_account(user.pk)

    with pytest.raises(AssertionError, match="is taken after"):
        backwards()
