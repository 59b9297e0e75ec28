"""What people do by hand to a project's work, between its pushes and in the middle of one."""

import pytest

from discussions.models import Lesson
from projects.models import PushedModule
from projects.pushing import building
from tests.factories import UserFactory
from tests.prove2me.teams.factories import make_team
from tests.theorems.factories import make_definition
from theorems.curation import removal, sharing, visibility
from theorems.models import Submission, Theorem
from theorems.queue import jobs

Step = PushedModule.Step


@pytest.fixture
def meanwhile(monkeypatch):
    """Does something once, after Lean's part of a module's turn and before its write."""

    def arrange(name, step, action):
        run, pending = jobs.run, [action]

        def run_and_act(job, judge):
            write = run(job, judge)
            if pending and PushedModule.objects.filter(job=job, name=name, step=step).exists():
                pending.pop()()
            return write

        monkeypatch.setattr(jobs, "run", run_and_act)

    return arrange


def test_a_proof_stays_private_if_its_theorem_is_made_public_while_it_is_judged(push, user, meanwhile):
    meanwhile("Demo", Step.PROVE, lambda: visibility.make_public(user, [push.theorem("one")]))
    push("theorem one : 1 < 2 := by decide\n")
    assert not Submission.objects.filter(is_private=False).exists()
    assert "everybody would see it" in push.reason("one")


def test_a_lemma_that_is_shared_meanwhile_is_not_taken_over(push, user, solver, meanwhile):
    step = Theorem.objects.get(pk=solver.pose("step", ": 1 < 2", private=True)["theorem_id"])
    meanwhile("Demo", Step.STATE, lambda: sharing.share(user, step, make_team(user)))
    assert push("/-- Secret. -/\ntheorem step : 1 < 2 := by decide\n") == {"step": "kept_inside"}
    assert Theorem.objects.get(pk=step.pk).description == "step"


def test_a_theorem_that_is_deleted_during_its_turn_is_left_out(push, user, meanwhile):
    meanwhile("Demo", Step.PROVE, lambda: removal.delete(user, push.theorem("hard")))
    assert push("theorem hard : 1 < 3 := sorry\ntheorem one : 1 < 2 := by decide\n") == {"one": "new"}


def test_what_lacked_a_deleted_piece_is_tried_again_by_the_next_push(push, user, meanwhile):
    files = {
        "A": "def f := 1\n",
        "B": "import Demo.A\ndef g := 2\n",
        "C": "import Demo.B\ntheorem one : f = 1 := rfl\ntheorem two : 1 < 2 := (by decide : f < 2)\n",
    }
    meanwhile("Demo.B", Step.STATE, lambda: removal.delete(user, push.theorem("f")))
    assert push(**files) == {"g": "new", "one": "refused", "two": "refused"}
    push(**files)
    assert push.statuses() == {"one": "Proved", "two": "Proved"}


def test_a_colleagues_proof_is_tried_again_although_the_pushed_one_is_refused(push, solver):
    push("theorem goal : 1 < 2 := sorry\n")
    solver.prove({"theorem_id": push.theorem("goal").pk}, "def solution := Nat.lt_succ_self 1")
    assert push("theorem goal : 2 > 1 := by native_decide\n") == {"goal": "refused"}
    assert push.statuses() == {"goal": "Proved"}


def test_a_strangers_definition_is_never_replaced(push, starter):
    text = "def secret := 1\n"
    push(text, fields={"dry_run": True})
    (part,) = building.cut_file(push.last.modules.get()).parts
    names = [part.definition_name(push.project.pk.hex, *salt) for salt in [(), ("Demo",), ("Demo", part.number)]]
    theirs = [make_definition(name, creator=UserFactory(), private=True, environment=starter) for name in names]
    assert push(text) == {"secret": "refused"}
    assert set(Theorem.objects.values_list("module", flat=True)) == {each.module_id for each in theirs}


def test_a_theorem_that_moves_to_another_private_definition_is_replaced(push):
    a, b = "private def aux := 1\n", "import Demo.A\nprivate def aux := 2\n"
    push(A=a + "theorem claim : aux = 1 := by decide\n", B=b)
    assert push(A=a, B=b + "theorem claim : aux = 1 := sorry\n")["claim"] == "replaced"
    assert push.statuses() == {"claim": "Open"}


def test_nothing_is_proved_from_a_sorry_inside_a_definition(push):
    push(
        "def nothing : Fin 0 := ⟨0, sorry⟩\n"
        "theorem absurd' : False := nothing.elim0\n"
        "theorem small : nothing.val < 0 := nothing.isLt\n"
        "theorem «kept inside» : False := absurd'\n"
        "theorem again : 1 = 2 := «kept inside».elim\n"
    )
    assert push.statuses() == dict.fromkeys(["nothing_1", "absurd'", "small", "again"], "Open")


def test_a_renamed_theorem_stays_for_its_lessons(push, api, user):
    push("theorem old : 1 < 2 := sorry\n")
    Lesson.objects.create(author=user, text="Induction fails.").theorems.add(push.theorem("old"))
    assert push("theorem new : 1 < 2 := sorry\n") == {"old": "removed", "new": "new"}
    assert Lesson.objects.get().theorems.get().deprecated_at


def test_a_refused_statement_does_not_get_the_status_of_its_earlier_version(push, api, user):
    push("theorem claim : 1 < 2 := by decide\n")
    visibility.make_public(user, [push.theorem("claim")])
    assert push("theorem claim : 2 < 1 := sorry\n") == {"claim": "refused"}
    assert [each["status"] for each in api(user).get(f"/pushes/{push.last.pk}").json()["declarations"]] == [None]
    assert api(user).get(f"/projects/{push.project.pk}").json()["counts"]["proved"] == 0
