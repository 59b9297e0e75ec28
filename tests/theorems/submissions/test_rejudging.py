import io
from dataclasses import replace

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from lean_worker.errors import Rejection, ServiceFault, Undecided
from lean_worker.judge import Checked
from lean_worker.toolchain import judge_version
from prove2me.accounts.models import COUNTERS, User
from tests.factories import UserFactory
from tests.theorems.factories import (
    default_environment,
    make_environment,
    make_failure,
    make_pending,
    make_proof,
    make_theorem,
)
from theorems import standing
from theorems.models import Job, Rejudgement, Submission, Theorem
from theorems.queue import jobs
from theorems.queue.positions import positions
from theorems.submissions import rejudging, verdicts
from theorems.submissions.submission_job import Examination

PROOF = "theorem solution : True := trivial"
REFUSED = Rejection("kernel", "the kernel refuses `solution`.")


def rejudge(*arguments):
    output = io.StringIO()
    call_command("rejudge", *map(str, arguments), stdout=output)
    return output.getvalue()


def conclude(outcome, premises=()):
    """Finish the next job as if the judge had found this."""
    job = jobs.claim(default_environment().pk)
    outcome = outcome or Checked([str(each.module_id) for each in premises], [])
    jobs.finish(job, lambda: rejudging.conclude(job, Examination(outcome, premises)))


def statuses(*rows):
    return [type(row).objects.get(pk=row.pk).status for row in rows]


def counters():
    before = list(User.objects.order_by("pk").values_list(*COUNTERS))
    standing.recount()
    assert list(User.objects.order_by("pk").values_list(*COUNTERS)) == before
    return before


def pass_unchecked(published, source, imported=()):
    """What a faulty judge once did."""
    submission = make_pending(Theorem.objects.get(pk=published["theorem_id"]))
    Submission.objects.filter(pk=submission.pk).update(source=source)
    Job.objects.filter(pk=submission.job_id).update(state=Job.State.DONE)
    verdicts.record(submission, Checked([], []), imported)
    return submission


def test_a_false_proof_falls_with_all_that_rested_on_it(solver, starter, work):
    lemma, goal = solver.pose("wrongLemma", ": 1 = 2"), solver.pose("wrongGoal", ": 2 = 1")
    false = pass_unchecked(lemma, "axiom oops : 1 = 2\ntheorem solution : 1 = 2 := oops")
    sketch = solver.prove(goal, "import Theorems.Thm_wrongLemma\ntheorem solution : 2 = 1 := wrongLemma.symm")
    assert sketch["status"] == "ACCEPTED"
    assert User.objects.get(pk=false.author_id).trust == 1

    assert "again: 2." in rejudge("--env", starter.revision, "--reason", "A mended judge.")
    work()

    def get(path):
        return solver.client.get(path).json()

    assert [get(f"/theorems/{each['theorem_id']}")["status"] for each in (lemma, goal)] == ["Open", "Open"]
    assert get(f"/submissions/{sketch['id']}")["status"] == "SKETCH_ACCEPTED"
    fallen = get(f"/submissions/{false.pk}")
    assert (fallen["status"], fallen["accepted_at"]) == ("WA", None)
    assert fallen["error_message"].startswith("Proof uses disallowed axioms: `oops`")
    assert "judged again" in fallen["error_message"]
    history = get(f"/submissions/{false.pk}/verdicts")["verdicts"]
    assert [(each["status"], each["in_force"], each["rejudge"]) for each in history] == [
        ("WA", True, {"reason": "A mended judge.", "result": "revoked"}),
        ("ACCEPTED", False, None),
    ]
    (reopening,) = get(f"/theorems/{goal['theorem_id']}/reopenings")["reopenings"]
    assert (reopening["earlier_status"], reopening["earlier_submission_id"]) == ("Proved", sketch["id"])
    assert reopening["cause"]["submission_id"] == str(false.pk)
    assert reopening["cause"]["error_message"] == fallen["error_message"]
    assert User.objects.get(pk=false.author_id).trust == 0
    counters()
    assert f"revoked    {false.pk}  axioms, theorems reopened: 2" in rejudge("--report")


def test_a_time_out_takes_a_proof_away_only_when_the_operator_says_so(solver, judge, work, monkeypatch, caplog):
    problem = solver.pose("slowly", ": True")
    proof = solver.prove(problem, PROOF)
    monkeypatch.setattr(judge, "limits", replace(judge.limits, seconds=0.001))
    rejudge("--submission", proof["id"])
    work()
    assert solver.client.get(f"/submissions/{proof['id']}").json() == proof
    latest = solver.client.get(f"/submissions/{proof['id']}/verdicts").json()["verdicts"][0]
    assert (latest["error_code"], latest["in_force"], latest["rejudge"]["result"]) == ("time_limit", False, "undecided")
    assert f"undecided  {proof['id']}  stays ACCEPTED" in rejudge("--report")
    assert any(record.levelname == "ERROR" and proof["id"] in record.getMessage() for record in caplog.records)

    rejudge("--undecided", "--strict")
    work()
    assert solver.client.get(f"/theorems/{problem['theorem_id']}").json()["status"] == "Open"
    assert "stays" not in rejudge("--report")


def test_a_fault_of_the_platform_leaves_the_verdict(starter, judge, work, monkeypatch):
    def fail(*arguments):
        raise ServiceFault("no disk")

    proof = make_proof(make_theorem())
    monkeypatch.setattr(judge, "platform_imports", fail)
    rejudge("--submission", proof.pk)
    for _ in range(jobs.MAX_ATTEMPTS):
        Job.objects.update(due_at=timezone.now())
        work()
    assert statuses(proof, proof.theorem) == ["ACCEPTED", "Proved"]
    assert list(rejudging.undecided()) == [proof]


def test_a_proof_falls_with_a_definition_that_the_checker_now_refuses(solver, judge, work, monkeypatch):
    solver.define("helper", "theorem helper : True := trivial")
    problem = solver.pose("helped", ": True")
    proof = solver.prove(problem, "import Definitions.Def_helper\ntheorem solution : True := helper")

    def refuse(*arguments):
        raise REFUSED

    judge.checker.close()
    monkeypatch.setattr(judge.checker, "_load", refuse)
    rejudge("--submission", proof["id"])
    work()
    fallen = solver.client.get(f"/submissions/{proof['id']}").json()
    assert fallen["status"] == "FAILED"
    assert "Definitions.Def_helper" in fallen["error_message"]


def test_a_proof_that_passes_again_keeps_its_date_and_its_credit(db):
    theorem = make_theorem()
    first, _ = make_proof(theorem), make_proof(theorem)
    before = counters()
    rejudge("--submission", first.pk)
    conclude(None)
    again = Submission.objects.get(pk=first.pk)
    assert (again.status, again.accepted_at, again.settled) == ("ACCEPTED", first.accepted_at, theorem)
    assert again.verdict_id != first.verdict_id
    assert counters() == before


def test_a_second_proof_takes_over_and_nothing_reopens(db):
    lemma, goal = make_theorem(), make_theorem()
    first, second, _ = make_proof(lemma), make_proof(lemma), make_proof(goal, premises=[lemma])
    rejudge("--submission", first.pk)
    conclude(REFUSED)
    assert statuses(lemma, goal) == ["Proved", "Proved"]
    assert [User.objects.get(pk=each.author_id).trust for each in (first, second)] == [0, 1]
    assert not Rejudgement.objects.get().reopenings.exists()
    counters()


def test_proofs_that_lean_on_each_other_do_not_outlive_their_ground(db):
    one, other = make_theorem(), make_theorem()
    ground = make_proof(one)
    make_proof(other, premises=[one])
    make_proof(one, premises=[other])
    rejudge("--submission", ground.pk)
    conclude(REFUSED)
    assert statuses(one, other) == ["Open", "Open"]
    counters()


def test_a_disproof_comes_back_with_its_premise(db):
    lemma, claim = make_theorem(), make_theorem()
    proof, disproof = make_proof(lemma), make_proof(claim, premises=[lemma], disprove=True)
    rejudge("--submission", proof.pk, disproof.pk)
    conclude(REFUSED)
    conclude(None, [lemma])
    assert statuses(claim, disproof) == ["Open", "SKETCH_ACCEPTED"]
    make_proof(lemma)
    assert statuses(claim, disproof) == ["Disproved", "ACCEPTED"]
    counters()


def test_a_premise_that_was_overlooked_reopens_the_theorem(db):
    lemma, goal = make_theorem(), make_theorem()
    proof = make_proof(goal, unused=[lemma])
    rejudge("--submission", proof.pk)
    conclude(None, [lemma])
    assert statuses(goal, proof) == ["Open", "SKETCH_ACCEPTED"]
    assert goal.reopenings.get().earlier_solution == proof
    counters()


def test_a_disproof_that_a_false_proof_held_back_is_judged_again(db):
    theorem = make_theorem()
    false, disproof = make_proof(theorem), make_proof(theorem, disprove=True)
    rejudge("--submission", false.pk)
    conclude(REFUSED)
    conclude(None)
    assert statuses(theorem, false, disproof) == ["Disproved", "FAILED", "ACCEPTED"]
    counters()


def test_a_rejected_submission_may_pass_and_a_hidden_one_stays_hidden(db):
    theorem, owner = make_theorem(), UserFactory()
    wronged = make_failure(theorem)
    hidden = make_failure(theorem, author=owner, imports=[make_theorem(creator=owner, private=True)])
    assert "again: 0." in rejudge("--env", default_environment().revision)
    assert "again: 2." in rejudge("--env", default_environment().revision, "--rejected")
    conclude(None)
    conclude(Rejection("compile_error", "The header is wrong."))
    assert statuses(theorem, wronged) == ["Proved", "ACCEPTED"]
    assert Submission.objects.get(pk=hidden.pk).is_private
    counters()


def test_a_mention_of_private_work_is_no_import_once_the_file_passes(user):
    mention = make_failure(make_theorem(), author=user, imports=[make_theorem(creator=user, private=True)])
    rejudge("--submission", mention.pk)
    conclude(None)
    mention.refresh_from_db()
    assert (mention.status, mention.is_private, mention.imports.count()) == ("ACCEPTED", False, 0)


def test_what_is_chosen_is_queued_once_and_behind_live_work(db):
    theorem = make_theorem()
    proof, elsewhere = make_proof(theorem), make_proof(make_theorem(environment=make_environment()))
    for _ in range(2):
        assert "has no worker" in rejudge("--env", default_environment().revision, "--judge-version", judge_version())
    assert [each.submission for each in Rejudgement.objects.all()] == [proof]
    live = make_pending(theorem)
    assert positions([live.job_id]) == {live.job_id: 1}
    assert [jobs.claim(theorem.environment_id).kind for _ in range(2)] == ["submission", "rejudge"]
    rejudge("--judge-version", judge_version())
    assert elsewhere.rejudgements.count() == 1

    for arguments, words in [
        ([], "Choose with"),
        (["--judge-version", "typo"], judge_version()),
        (["--submission", live.pk], "not finished"),
        (["--env", "typo"], "must be one environment"),
    ]:
        with pytest.raises(CommandError, match=words):
            rejudge(*arguments)


def test_a_sketch_s_history_shows_when_it_closed_and_opened_again(api, user):
    def history(submission):
        shown = api(user).get(f"/submissions/{submission.pk}/verdicts").json()["verdicts"]
        return [(each["event"], each["status"], each["in_force"]) for each in shown]

    lemma = make_theorem()
    sketch = make_proof(make_theorem(), premises=[lemma])
    rejudge("--submission", sketch.pk)
    conclude(Undecided("time_limit", "It took too long."))
    earlier = history(sketch)
    proof = make_proof(lemma)
    assert history(proof) == [("judged", "ACCEPTED", True)]
    assert history(sketch) == [("closed", "ACCEPTED", True), *((*each[:2], False) for each in earlier)]
    sketch.refresh_from_db()
    assert sketch.verdict.created_at == sketch.accepted_at
    assert list(rejudging.undecided()) == [sketch]
    rejudge("--submission", proof.pk)
    conclude(REFUSED)
    assert history(sketch)[:2] == [("reopened", "SKETCH_ACCEPTED", True), ("closed", "ACCEPTED", False)]
