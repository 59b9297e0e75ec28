"""Writes that meet the deletion of their theorem."""

import pytest
from django.db import transaction

from tests.concurrency import at_once, in_line
from tests.theorems.factories import make_failure, make_pending, make_theorem
from theorems import access
from theorems.curation import removal
from theorems.locks import lock_environment
from theorems.models import Submission, Theorem

pytestmark = pytest.mark.django_db(transaction=True)

WRITES = [
    ("POST /verify", {"theorem_id": "{theorem}", "code": "-- a proof"}),
    ("POST /saved", {"theorem_id": "{theorem}"}),
    ("POST /votes", {"target_type": "theorem", "target_id": "{theorem}", "vote_value": 1}),
    ("POST /votes", {"target_type": "submission", "target_id": "{attempt}", "vote_value": 1}),
    ("PUT /theorems/{theorem}/claim", {}),
    ("PATCH /theorems/{theorem}", {"natural_language_statement": "New.", "tags": ["new"]}),
    ("PATCH /theorems/{theorem}", {"deprecated": True}),
    ("PATCH /submissions/{attempt}", {"explanation": "New."}),
    ("PATCH /submissions/{attempt}", {"deprecated": True}),
    ("DELETE /submissions/{attempt}", {}),
    ("POST /theorems/{theorem}/make-public", {}),
    ("DELETE /theorems/{theorem}", {}),
]


@pytest.mark.parametrize(("call", "body"), WRITES)
def test_a_write_whose_theorem_is_deleted_after_it_was_read_is_refused(api, user, monkeypatch, call, body):
    theorem, get_by_id = make_theorem(creator=user, private=True), access.get_by_id
    ids = {"theorem": theorem.pk, "attempt": make_failure(theorem).pk}

    def read_and_lose(rows, row_id):
        row = get_by_id(rows, row_id)
        monkeypatch.setattr(access, "get_by_id", get_by_id)
        at_once(lambda: removal.delete(user, theorem))
        return row

    monkeypatch.setattr(access, "get_by_id", read_and_lose)
    body = {key: value.format(**ids) if isinstance(value, str) else value for key, value in body.items()}
    reply = api(user).request(*call.format(**ids).split(), body)
    assert not Theorem.objects.exists()
    assert reply.status_code in (404, 409), reply.content


def test_a_submission_that_is_acknowledged_is_not_deleted_as_unused(user):
    theorem = make_theorem(creator=user, private=True)

    def send():
        make_pending(theorem)
        transaction.get_connection().check_constraints()  # as its commit is about to

    @transaction.atomic
    def delete():
        lock_environment(theorem.environment_id)
        return removal.delete_unused([theorem], Submission.objects.none())

    assert in_line(send, delete) == [[]]
    assert theorem.submissions.exists()
