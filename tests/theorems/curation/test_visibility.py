import pytest
from django.db import transaction

from prove2me.errors import NotFound
from tests.factories import UserFactory
from tests.theorems.factories import make_definition, make_failure, make_pending, make_proof, make_theorem
from theorems.curation import visibility
from theorems.models import Submission, Theorem
from theorems.queue import jobs
from theorems.submissions import verdicts


@pytest.fixture
def hidden(user):
    return lambda **fields: make_theorem(creator=user, private=True, **fields)


def private_rows(model):
    return set(model.objects.filter(is_private=True))


def test_it_takes_along_what_the_theorem_and_its_checked_proofs_import(api, user, hidden):
    base = make_definition(creator=user, private=True)
    notion = make_definition(creator=user, private=True, imports=[base])
    root, child, grandchild, unused, aside, parent = hidden(imports=[notion]), *(hidden() for _ in range(5))
    make_proof(root, premises=[child, make_theorem()], unused=[unused])
    make_proof(child, premises=[grandchild, root])
    make_proof(unused)
    make_failure(root, imports=[child])
    kept = {make_failure(root, imports=[aside]), make_proof(parent, premises=[root])}

    reply = api(user).post(f"/theorems/{root.pk}/make-public")

    released = {base, notion, root, child, grandchild, unused}
    assert set(reply.json()["made_public"]) == {str(each.pk) for each in released}
    assert (private_rows(Theorem), private_rows(Submission)) == ({aside, parent}, kept)
    user.refresh_from_db()
    assert (user.submitted_count, user.private_submitted_count) == (6, 2)
    assert (user.solved_count, user.private_solved_count, user.trust) == (1, 0, 0)
    assert api(user).post(f"/theorems/{root.pk}/make-public").json()["made_public"] == []


def test_a_failed_attempt_follows_once_its_imports_are_public(user, hidden):
    root, aside = hidden(), hidden()
    attempt = make_failure(root, imports=[aside])
    visibility.make_public(user, [root])
    assert private_rows(Submission) == {attempt}
    visibility.make_public(user, [aside])
    assert private_rows(Submission) == set()


def test_an_attempt_that_was_never_read_stays_private_if_it_names_private_work(user, hidden):
    root = hidden()
    naming, plain = make_pending(root, imports=[hidden()]), make_pending(root)
    with transaction.atomic():
        verdicts.record(naming, jobs.SERVICE_FAILURE, [])
        verdicts.record(plain, jobs.SERVICE_FAILURE, [])
    visibility.make_public(user, [root])
    assert private_rows(Submission) == {naming}


def test_a_pending_submission_anywhere_below_holds_everything_back(api, user, hidden):
    root, child = hidden(), hidden()
    make_proof(root, premises=[child])
    make_pending(child)
    reply = api(user).post(f"/theorems/{root.pk}/make-public")
    assert (reply.status_code, reply.json()["code"]) == (409, "submission_pending")
    assert private_rows(Theorem) == {root, child}


def test_several_roots_may_include_others_public_work_but_not_their_private_work(user, hidden):
    first, second = hidden(), hidden()
    with pytest.raises(NotFound):
        visibility.make_public(user, [first, make_theorem(creator=UserFactory(), private=True)])
    assert set(visibility.make_public(user, [first, make_theorem(), second]).theorem_ids) == {first.pk, second.pk}
