import itertools
import logging

import pytest
from django.db import transaction
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from prove2me.accounts.models import COUNTERS, User
from tests.concurrency import at_once
from tests.factories import UserFactory
from tests.theorems.factories import make_proof, make_theorem
from theorems import standing
from theorems.locks import lock_environment
from theorems.models import Submission, Theorem
from theorems.submissions import status

SIZE = 6
node = st.integers(0, SIZE - 1)
# The last theorem is false: it has only disproofs, and the others only proofs.
proof_steps = st.tuples(node, st.sets(node, max_size=3), st.integers(0, 1))
withdrawal_steps = st.integers(0, 30)


def fixed_point(proofs):
    proved = set()
    while new := {target for target, premises in proofs if target != SIZE - 1 and premises <= proved} - proved:
        proved |= new
    return proved


def withdraw(submission):
    """What a rejudge does to a proof that no longer passes."""
    lock_environment(submission.theorem.environment_id)
    with standing.tallying([submission.theorem_id]):
        Submission.objects.filter(pk=submission.pk).update(status="FAILED", accepted_at=None)
    status.reopen([submission.theorem_id])


def counters():
    return list(User.objects.order_by("pk").values_list(*COUNTERS))


@settings(max_examples=40, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(st.lists(st.one_of(proof_steps, proof_steps, proof_steps, withdrawal_steps), min_size=6, max_size=16))
def test_statuses_are_the_least_fixed_point(db, steps):
    with transaction.atomic():
        users = UserFactory.create_batch(2)
        theorems = [make_theorem(creator=users[index % 2]) for index in range(SIZE)]
        checked = {}
        for step in steps:
            if isinstance(step, int):
                if checked:
                    lost = list(checked)[step % len(checked)]
                    del checked[lost]
                    withdraw(lost)
            else:
                target, premises, author = step[0], step[1] - {step[0]}, users[step[2]]
                disprove = target == SIZE - 1
                used = [theorems[index] for index in premises]
                submission = make_proof(theorems[target], premises=used, author=author, disprove=disprove)
                if submission.status != "FAILED":
                    checked[submission] = (target, premises)
            assert_matches_model(theorems, checked)
        before = counters()
        standing.recount()
        assert counters() == before
        transaction.set_rollback(True)


def assert_matches_model(theorems, checked):
    proved = fixed_point(checked.values())
    refuted = any(target == SIZE - 1 and premises <= proved for target, premises in checked.values())
    expected = ["Proved" if index in proved else "Open" for index in range(SIZE - 1)]
    rows = Theorem.objects.in_bulk([each.pk for each in theorems])
    assert [rows[each.pk].status for each in theorems] == [*expected, "Disproved" if refuted else "Open"]
    statuses = dict(Submission.objects.values_list("pk", "status"))
    for submission, (_, premises) in checked.items():
        assert statuses[submission.pk] == ("ACCEPTED" if premises <= proved else "SKETCH_ACCEPTED")
    # The first solutions alone must prove everything, or a certificate built from them would go round a cycle.
    firsts = {row.first_solution_id for row in rows.values()}
    assert fixed_point([proof for submission, proof in checked.items() if submission.pk in firsts]) == proved


@pytest.mark.django_db(transaction=True)
def test_two_workers_closing_the_last_two_premises_close_the_parent_once():
    sketcher = UserFactory()
    for round_number in range(1, 9):
        parent, left, right = (make_theorem() for _ in range(3))
        sketch = make_proof(parent, premises=[left, right], author=sketcher)
        at_once(lambda left=left: make_proof(left), lambda right=right: make_proof(right))
        parent.refresh_from_db()
        sketcher.refresh_from_db()
        assert (parent.status, parent.first_solution) == ("Proved", sketch)
        assert (sketcher.trust, sketcher.solved_count) == (round_number, round_number)


@pytest.mark.django_db(transaction=True)
def test_a_sketch_stored_while_its_premise_closes_is_not_missed():
    for _ in range(8):
        parent, child = make_theorem(), make_theorem()
        at_once(lambda p=parent, c=child: make_proof(p, premises=[c]), lambda c=child: make_proof(c))
        assert Theorem.objects.get(pk=parent.pk).status == "Proved"


def test_a_cascade_takes_as_many_queries_for_a_long_chain_as_for_a_short_one(user, django_assert_max_num_queries):
    def chain(length):
        theorems = [make_theorem(creator=user) for _ in range(length)]
        for parent, child in itertools.pairwise(theorems):
            make_proof(parent, premises=[child], author=user)
        with django_assert_max_num_queries(1000) as captured:
            make_proof(theorems[-1], author=user)
        assert Theorem.objects.get(pk=theorems[0].pk).status == "Proved"
        return len(captured)

    assert chain(30) == chain(3)


@pytest.mark.parametrize("through_a_sketch", [False, True])
def test_a_proof_of_a_disproved_theorem_is_an_error_and_alerts(db, caplog, through_a_sketch):
    theorem, lemma = make_theorem(), make_theorem()
    make_proof(theorem, disprove=True)
    proof = make_proof(theorem, premises=[lemma] if through_a_sketch else [])
    make_proof(lemma)
    proof.refresh_from_db()
    assert (proof.status, proof.verdict.error_code, proof.verdicts.count()) == ("ERROR", "contradiction", 2)
    assert Theorem.objects.get(pk=theorem.pk).status == "Disproved"
    assert [record.levelno for record in caplog.records] == [logging.CRITICAL]


def test_only_the_first_solver_of_another_account_s_theorem_gains_trust(db):
    poser, first, second = UserFactory.create_batch(3)
    theorem = make_theorem(creator=poser)
    for author in (first, first, second):
        make_proof(theorem, author=author)
    make_proof(make_theorem(creator=poser), author=poser)
    make_proof(make_theorem(creator=poser, private=True))
    counts = {row[0]: row[1:] for row in User.objects.values_list("pk", *COUNTERS)}
    assert counts == {poser.pk: (0, 1, 2, 1, 1, 0), first.pk: (1, 1, 0, 0, 0, 0), second.pk: (0, 1, 0, 0, 0, 0)}
