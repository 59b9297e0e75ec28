"""A second push compares meaning, and keeps all that it can."""

import pytest

from theorems.curation import editing, removal, visibility
from theorems.models import Submission, Theorem, Verdict

BASIC = """/-- Twice. -/
def double (n : Nat) := n + n
def other := 5
theorem double_eq (n : Nat) : double n = 2 * n := by unfold double; omega
theorem other_eq : other = 5 := rfl
"""
USES = """import Demo.Basic
theorem four : double 2 = 4 := by rw [double_eq]
theorem goal (n : Nat) : double n % 2 = 0 := sorry
"""
NAMES = ["double", "other", "double_eq", "other_eq", "four", "goal"]
SAME = dict.fromkeys(NAMES, "same")


@pytest.fixture
def pushed(push):
    assert push(Basic=BASIC, Uses=USES) == dict.fromkeys(NAMES, "new")
    return push


def stored():
    return set(Theorem.objects.values_list("pk", "module", "status")), set(Verdict.objects.values_list("pk"))


def prove_goal(solver, push, proof="by unfold double; omega"):
    goal = push.theorem("goal")
    code = f"{goal.preamble}\ntheorem solution (n : Nat) : double n % 2 = 0 := {proof}"
    assert solver.prove({"theorem_id": goal.pk}, code)["status"] == "ACCEPTED"


def test_words_layout_and_place_change_nothing_but_the_description(pushed):
    before = stored()
    basic = BASIC.replace("Twice.", "Two times.").replace("(n : Nat) := n + n", "(k : Nat) : Nat :=\n  k + k -- sum")
    moved = "theorem other_eq : other = 5 := rfl\n"
    assert pushed(Basic=basic.replace(moved, "def added := 0\n"), Uses=USES + moved) == SAME | {"added": "new"}
    assert all(was <= now for was, now in zip(before, stored(), strict=True))
    assert stored()[1] == before[1]
    assert pushed.theorem("double").description == "Two times."
    assert pushed.theorem("other_eq").piece.file == "Demo/Uses.lean"


def test_a_changed_proof_is_the_only_thing_that_is_judged(pushed):
    theorems, verdicts = stored()
    builds = set(pushed.project.builds.values_list("key", flat=True))
    assert pushed(Basic=BASIC.replace("unfold double; omega", "simp [double]; omega"), Uses=USES) == SAME | {
        "double_eq": "proof"
    }
    assert stored()[0] == theorems
    assert len(stored()[1] - verdicts) == 1
    assert pushed.project.builds.exclude(key__in=builds).count() == 1


@pytest.mark.parametrize(("body", "status"), [("n + n + 0", "Proved"), ("n + n + 1", "Open")])
def test_a_changed_definition_is_replaced_and_a_colleagues_proof_is_tried_again(pushed, solver, body, status):
    prove_goal(solver, pushed)
    ids = {name: pushed.theorem(name).pk for name in NAMES}
    basic = BASIC.replace("n + n", body).replace("by unfold double; omega", "sorry")
    changes = pushed(Basic=basic, Uses=USES)
    assert changes == SAME | dict.fromkeys(["double", "double_eq", "four", "goal"], "replaced")
    assert {name: pushed.theorem(name).pk for name in NAMES} == ids
    assert pushed.statuses() == {"double_eq": status, "four": status, "goal": status, "other_eq": "Proved"}
    assert pushed.theorem("goal").submissions.get().status == ("ACCEPTED" if status == "Proved" else "CE")
    assert not Theorem.objects.filter(is_outdated=True).exists()


def test_a_statement_that_is_equal_only_after_computing_is_replaced(push):
    push("theorem sum : 2 + 2 = 4 := by decide\n")
    assert push("theorem sum : 4 = 4 := by decide\n") == {"sum": "replaced"}
    assert (push.theorem("sum").module.checked_statement.count("4"), push.statuses()) == (2, {"sum": "Proved"})


def test_a_statement_that_moves_to_another_definition_of_the_same_name_is_replaced(push):
    claim = "theorem small : size < 2 := sorry\n"
    one, two = "private def size := 1\n", "import Demo.A\nprivate def size := 2\n"
    push(A=one + claim, B=two)
    assert push(A=one, B=two + claim)["small"] == "replaced"
    (imported,) = push.theorem("small").module.imports.all()
    assert "size := 2" in imported.imported.text


def test_a_replacement_keeps_a_description_that_was_written_here_until_the_docstring_changes(push, user):
    push("theorem sum : 1 < 2 := sorry\n")
    editing.edit_description(user, push.theorem("sum"), "Written by hand.")
    push("theorem sum : 1 < 3 := sorry\n")
    assert push.theorem("sum").description == "Written by hand."
    push("/-- In the file. -/\ntheorem sum : 1 < 4 := sorry\n")
    assert push.theorem("sum").description == "In the file."


def test_a_new_attribute_reaches_the_proofs_that_need_it(pushed):
    changes = pushed(
        Basic=BASIC.replace("theorem double_eq", "@[simp] theorem double_eq"), Uses=USES.replace("sorry", "by simp")
    )
    assert changes == SAME | {"double_eq": "replaced", "goal": "proof"}
    assert set(pushed.statuses().values()) == {"Proved"}


def test_what_is_gone_frees_its_name_unless_somebody_has_worked_on_it(pushed, solver):
    prove_goal(solver, pushed)
    goal = pushed.theorem("goal")
    changes = pushed(Basic=BASIC)
    assert (changes["four"], changes["goal"]) == ("removed", "removed")
    assert not Theorem.objects.filter(name="four").exists()
    goal.refresh_from_db()
    assert (goal.status, bool(goal.deprecated_at)) == ("Proved", True)
    assert "goal" not in pushed(Basic=BASIC)

    assert pushed(Basic=BASIC, Uses=USES) == SAME | {"four": "new"}
    assert (pushed.theorem("goal").pk, pushed.theorem("goal").deprecated_at) == (goal.pk, None)


def test_a_proof_that_used_a_removed_lemma_without_naming_it_is_judged_again(push):
    lemma = "@[simp] theorem {} (n : Nat) : f n = n := by unfold f; omega\n"
    text = "def f (n : Nat) := n + 1 - 1\n{}theorem user : f 3 = 3 := by simp\n"
    push(text.format(lemma.format("old")))
    assert push(text.format(lemma.format("new"))) == {"f": "same", "old": "removed", "new": "new", "user": "same"}
    assert push.statuses() == {"new": "Proved", "user": "Proved"}


def test_a_filled_hole_takes_its_lemma_along(push):
    text = "theorem both : 1 < 2 ∧ 2 < 3 := ⟨by decide, by {}⟩\n"
    assert push(text.format("sorry")) == {"both_1": "new", "both": "new"}
    assert push(text.format("decide")) == {"both_1": "removed", "both": "proof"}
    assert list(Submission.objects.values_list("status", flat=True)) == ["ACCEPTED"]


def test_what_was_deleted_by_hand_comes_back(pushed, user):
    removal.delete(user, pushed.theorem("double_eq"), cascade=True)
    assert pushed.statuses()["four"] == "Open"
    assert pushed(Basic=BASIC, Uses=USES) == SAME | {"double_eq": "new"}
    assert pushed.statuses()["four"] == "Proved"


def test_public_work_never_changes(pushed, user):
    visibility.make_public(user, [pushed.theorem("double_eq"), pushed.theorem("goal")])
    before = stored()
    changes = pushed(Basic=BASIC.replace("n + n", "n * 2"), Uses=USES)
    assert changes == SAME | dict.fromkeys(["double", "double_eq", "four", "goal"], "refused")
    assert "public work never changes" in pushed.reason("double")
    assert stored() == before

    assert pushed(Basic=BASIC, Uses=USES.replace("sorry", "by unfold double; omega")) == SAME | {"goal": "proof"}
    assert "everybody would see it" in pushed.reason("goal")
    assert stored() == before


def test_a_dry_run_says_the_same_and_changes_nothing(pushed):
    before, last = stored(), pushed.last
    files = {"Basic": BASIC.replace("n + n", "n * 2").replace("other_eq", "renamed"), "Uses": USES}
    foreseen = pushed(**files, fields={"dry_run": True})
    pushed.project.refresh_from_db()
    assert (stored(), pushed.project.last_push) == (before, last)
    assert foreseen == pushed(**files)
    assert set(foreseen.values()) == {"same", "replaced", "new", "removed"}


@pytest.mark.parametrize(("claim", "change"), [("1 < 2", "replaced"), ("1 < 3", "kept_inside")])
def test_a_lemma_published_by_hand_is_taken_over_only_if_it_says_the_same(push, solver, claim, change):
    solver.pose("step", f": {claim}", private=True)
    assert push("theorem step : 1 < 2 := by decide\n") == {"step": change}
    assert Theorem.objects.get(name="step").status == ("Proved" if change == "replaced" else "Open")
