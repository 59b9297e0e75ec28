from datetime import timedelta

import pytest
from django.db.models import F

from tests.factories import UserFactory
from tests.theorems.factories import default_environment, make_definition, make_theorem
from theorems.models import Check, Job, Module, Publication, Submission, Theorem
from theorems.queue import jobs
from theorems.workbench import checking

PROBLEM = {"theorem_name": "halves", "formal_statement": "theorem halves (n : Nat) : n / 2 * 2 ≤ n := by sorry"}


def test_any_text_is_compiled_and_its_output_shown(check):
    done = check(code="#check Nat.succ\n#eval 6 * 7")
    assert (done["status"], done["goals"], done["seconds"] > 0) == ("OK", [], True)
    said = [(each["line"], each["end_line"], each["end_column"], each["message"]) for each in done["diagnostics"]]
    assert said == [(1, 1, 6, "Nat.succ (n : Nat) : Nat"), (2, 2, 5, "42")]


def test_each_sorry_and_each_unsolved_goal_is_a_goal(check):
    open_ = check(code="example (n : Nat) : n = n := by\n  sorry")
    assert (open_["status"], open_["goals"]) == ("SORRY", [{"line": 2, "column": 2, "goal": "n : Nat\n⊢ n = n"}])
    unsolved = check(code="example (p q : Prop) : p ∧ q := by\n  constructor\nexample : False := sorry")
    assert unsolved["status"] == "CE"
    assert [each["goal"] for each in unsolved["goals"]] == [
        "case left\np q : Prop\n⊢ p",
        "case right\np q : Prop\n⊢ q",
        "⊢ False",
    ]


def test_a_proof_gets_the_verdict_of_a_submission_and_leaves_no_trace(solver, check):
    target, lemma = solver.pose("target", ": 1 < 3"), solver.pose("step", ": 1 < 2")
    sketch = "import Theorems.Thm_step\ntheorem solution : 1 < 3 := Nat.lt_succ_of_lt step"
    tries = [
        {"code": "theorem solution : 1 < 4 := by decide"},
        {"code": "import Theorems.Thm_target\ntheorem solution : 1 < 3 := target"},
        {"code": "theorem solution : 1 < 3 := by decide", "proof_type": "disprove"},
        {"code": sketch},
        {"code": "theorem solution : 1 < 3 := by decide"},
    ]
    checks = [check(theorem_id=target["theorem_id"], **each) for each in tries]
    assert [each["status"] for each in checks] == ["WA", "FAILED", "WA", "SKETCH_ACCEPTED", "ACCEPTED"]
    assert checks[3]["premises"] == [{"theorem_id": lemma["theorem_id"], "theorem_name": "step", "status": "Open"}]
    assert not Submission.objects.exists()
    assert solver.client.get(f"/theorems/{target['theorem_id']}").json()["status"] == "Open"
    sent = [solver.prove(target, **each) for each in tries]
    assert [each["error_message"] for each in checks] == [each["error_message"] for each in sent]


def test_a_problem_is_tried_and_takes_no_name(solver, check):
    done = check(problem=PROBLEM)
    assert (done["status"], done["checked_statement"][:11]) == ("OK", "∀ (n : Nat)")
    assert [(each["kind"], each["proof"]) for each in done["findings"]] == [("trivial", "by intros; omega")]
    broken = check(problem=PROBLEM | {"preamble": "open Nat", "formal_statement": "theorem halves : oops := by sorry"})
    assert (broken["status"], broken["error_code"]) == ("FAILED", "compile_error")
    error = broken["diagnostics"][0]
    assert (error["field"], error["line"], error["end_line"]) == ("formal_statement", 1, 1)
    assert (Module.objects.count(), Publication.objects.count()) == (0, 0)
    solver.pose("halves", ": True")
    assert check(problem=PROBLEM)["error_code"] == "name_taken"


def test_a_check_foresees_what_replacing_would_end_in(solver, user, check):
    def checked(name, **place):
        problem = {"theorem_name": name, "formal_statement": f"theorem {name} : 1 = 2 := sorry"}
        return check(problem=problem | place)["error_code"]

    make_theorem("mine", creator=user, private=True)
    make_theorem("public", creator=user)
    make_theorem("foreign", private=True)
    foreseen = {"mine": "", "fresh": "", "public": "public_work", "foreign": "name_taken"}
    assert {name: checked(name, private=True, replace=True) for name in foreseen} == foreseen
    assert checked("mine", private=True) == "name_taken"
    problem = {"theorem_name": "mine", "formal_statement": "theorem mine : True := sorry", "replace": True}
    assert solver.client.post("/check", {"problem": problem}).json()["code"] == "public_work"
    assert not Theorem.objects.exclude(replaced_at=None)


def test_it_imports_only_what_its_sender_sees_and_stops_at_its_timeout(solver, check):
    make_definition("hidden", creator=UserFactory(), private=True)
    assert check(code="import Definitions.Def_hidden")["error_code"] == "unknown_import"
    slow = check(code="#eval IO.sleep 100000", timeout=1)
    assert (slow["status"], "after 1 seconds" in slow["error_message"]) == ("ERROR", True)


@pytest.mark.parametrize(
    "body", [{}, {"code": "-", "problem": PROBLEM}, {"problem": {}}, {"problem": "a"}, {"code": "-", "timeout": 0}]
)
def test_a_bad_body_is_refused(api, user, body):
    default_environment()
    assert api(user).post("/check", body).json()["code"] == "invalid"


def test_a_flood_is_refused_and_takes_turns_with_other_accounts(api, user, settings):
    theorem, other = make_theorem("goal"), UserFactory()
    flood = [api(user).post("/check", {"code": "-"}).status_code for _ in range(settings.MAX_PENDING_CHECKS + 1)]
    assert flood == [202] * settings.MAX_PENDING_CHECKS + [429]
    assert api(other).post("/verify", {"theorem_id": theorem.pk, "code": "-"}).status_code == 202
    assert [jobs.claim(theorem.environment_id).account for _ in range(2)] == [user, other]


def test_it_is_gone_after_an_hour(api, user):
    old, new = (checking.check_code(user, default_environment(), "-") for _ in range(2))
    Job.objects.filter(pk=old.job_id).update(created_at=F("created_at") - timedelta(minutes=61))
    assert api(user).get(f"/checks/{old.pk}").status_code == 404
    checking.forget_old()
    assert (list(Check.objects.all()), list(Job.objects.all())) == ([new], [new.job])


def test_a_job_whose_check_was_left_out_of_a_backup_just_ends(user, starter, work):
    checking.check_code(user, starter, "-").delete()
    work()
    assert Job.objects.get().state == Job.State.DONE


def test_over_http_the_reply_waits_for_the_result(live):
    client = live.client()
    done = client.post("/check", json={"code": "#eval 1 + 1", "colour": "red"})
    assert (done.status_code, done.json()["diagnostics"][0]["message"]) == (200, "2")
    assert "colour" in done.json()["warning"]
    slow = client.post("/check", json={"code": "#eval IO.sleep 3000", "wait": 1})
    assert (slow.status_code, slow.json()["status"]) == (202, "PENDING")
    assert client.get(f"/checks/{slow.json()['id']}?wait=60").json()["status"] == "OK"
