import uuid

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from lean_worker.errors import COMPARISON_TIMEOUT, Undecided
from lean_worker.judge import Checked
from lean_worker.toolchain import judge_version
from tests.concurrency import at_once
from tests.factories import UserFactory
from tests.queries import count_queries
from tests.theorems.factories import make_definition, make_failure, make_pending, make_proof, make_theorem
from theorems.models import Submission, Theorem
from theorems.submissions import submitting, verdicts

CODE = "theorem solution : True := trivial"


def upload(client, theorem, code=CODE, /, **fields):
    file = SimpleUploadedFile("solution.lean", code if isinstance(code, bytes) else code.encode())
    return client.post("/verify", form={"theorem_id": theorem.pk, "file": file, **fields})


def test_a_file_is_kept_exactly_as_uploaded(api, user):
    client, code = api(user, agent=True), f"\ufeff {CODE}\r\n\r\n"
    queued = upload(client, make_theorem(), code)
    assert (queued.status_code, queued.json()["status"]) == (202, "PENDING")
    assert queued.json()["guidelines"].startswith("This proof has no explanation")
    path = f"/submissions/{queued.json()['submission_id']}"
    assert api(UserFactory()).get(f"{path}/solution").json()["content"] == code
    shown = client.get(path).json()
    assert (shown["error_message"], shown["diagnostics"], shown["accepted_at"]) == ("", [], None)
    assert (shown["is_agent"], shown["queue_position"], shown["judged_by"]) == (True, 1, None)


def test_a_verdict_says_what_judged_it_and_where_the_errors_are(solver, starter):
    problem = solver.pose("told", ": True")
    shown = solver.prove(problem, "#eval 1\ntheorem solution : True :=\n  nothing")
    assert shown["error_message"].startswith("Compile error in your proof:\nline 3: ")
    assert [(each["severity"], each["line"]) for each in shown["diagnostics"]] == [("error", 3), ("information", 1)]
    assert shown["judged_by"] == {
        "toolchain": "leanprover/lean4:v4.33.0",
        "mathlib_rev": starter.revision,
        "judge_version": judge_version(),
    }
    wrong = solver.prove(problem, "theorem solution : ¬ False := id")["error_message"]
    assert wrong.startswith("Your proof does not match the target type:")
    assert wrong.endswith("expected:\nTrue\nbut `solution` has:\n¬False")


@pytest.mark.parametrize(
    ("code", "fields", "status", "message"),
    [
        (b"\xff\xfe", {}, 400, "UTF-8"),
        (b"a\0b", {}, 400, "Null"),
        (b"", {}, 400, "blank"),
        (b"-" * (2**20 + 1), {}, 413, "1048576"),
        (CODE, {"proof_type": "guess"}, 400, "prove, disprove"),
        (CODE, {"explanation": "x" * 50_001}, 400, "50000"),
        (CODE, {"code": CODE}, 400, "once"),
        (CODE, {"theorem_id": "7"}, 404, "Not found"),
    ],
    ids=range(8),
)
def test_bad_uploads_queue_nothing(api, user, code, fields, status, message):
    reply = upload(api(user), make_theorem(), code, **fields)
    assert (reply.status_code, Submission.objects.count()) == (status, 0)
    assert message in reply.json()["error"]


def test_a_definition_cannot_be_proved(api, user):
    assert upload(api(user), make_definition()).status_code == 400


def test_sending_again_gives_the_same_submission(api, user):
    client, theorem = api(user), make_theorem()
    first = upload(client, theorem, explanation="old").json()["submission_id"]
    again = client.post("/verify", {"theorem_id": theorem.pk, "code": CODE, "explanation": "new"}).json()
    assert again["submission_id"] == upload(client, theorem).json()["submission_id"] == first
    assert Submission.objects.get().explanation == "new"
    assert upload(client, theorem, proof_type="disprove").json()["submission_id"] != first
    assert upload(api(UserFactory()), theorem).json()["submission_id"] != first


def test_sending_again_makes_a_new_submission_when_the_outcome_could_differ(user):
    theorem, lemma = make_theorem(), make_theorem()
    compile_error, sketch = make_failure(theorem, author=user), make_proof(theorem, premises=[lemma], author=user)

    def is_new(submission):
        return submitting.submit(user, theorem, submission.source, "prove") != submission

    assert not is_new(compile_error)
    assert not is_new(sketch)
    make_proof(lemma, disprove=True)
    assert is_new(sketch)
    assert is_new(make_proof(theorem, premises=[lemma], author=user))
    Submission.objects.filter(pk=compile_error.pk).update(deprecated_at=compile_error.created_at)
    assert is_new(compile_error)


def test_a_comparison_that_ran_out_of_time_can_be_sent_again(api, user):
    client, theorem = api(user), make_theorem()
    first = Submission.objects.get(pk=upload(client, theorem).json()["submission_id"])
    verdicts.record(first, Undecided(COMPARISON_TIMEOUT, "it gave up"), [])
    reply = client.get(f"/submissions/{first.pk}").json()
    assert (reply["status"], reply["error_code"], reply["retryable"]) == ("WA", "comparison_timeout", True)
    second = upload(client, theorem).json()
    assert second["submission_id"] != str(first.pk)
    assert upload(client, theorem).json()["submission_id"] == second["submission_id"]


def test_a_file_on_which_lean_crashed_is_judged_again_when_it_is_sent_again(solver):
    problem = solver.pose("crashed", ": True")
    first, second = (solver.prove(problem, f"#eval (IO.Process.forceExit 134 : IO Unit)\n{CODE}") for _ in range(2))
    assert (first["status"], first["error_code"], first["retryable"]) == ("CE", "crash", True)
    assert first["error_message"].startswith("Compile error in your proof:\nLean stopped with status 134.")
    assert second["id"] != first["id"]
    assert second["status"] == "CE"


def test_what_an_earlier_judge_refused_is_judged_again_when_it_is_sent_again(user, monkeypatch):
    theorem = make_theorem()
    with monkeypatch.context() as earlier:
        earlier.setattr(verdicts, "judge_version", lambda: "earlier")
        refused, passed = make_failure(theorem, author=user), make_proof(theorem, author=user)
    assert submitting.submit(user, theorem, refused.source, "prove") != refused
    assert submitting.submit(user, theorem, passed.source, "prove") == passed


@pytest.mark.django_db(transaction=True)
def test_simultaneous_resends_make_one_submission():
    theorem, author = make_theorem(), UserFactory()
    assert len(set(at_once(*[lambda: submitting.submit(author, theorem, CODE, "prove")] * 4))) == 1


def test_past_the_cap_only_a_resend_is_taken(api, user, settings):
    settings.MAX_PENDING_SUBMISSIONS = 1
    client, theorem = api(user), make_theorem()
    assert [upload(client, theorem, code).status_code for code in (CODE, CODE + " ", CODE)] == [202, 429, 202]


def test_only_the_author_explains(api, user):
    path = f"/submissions/{make_proof(make_theorem(), author=user).pk}"
    assert api(UserFactory(admin=True)).patch(path, {"explanation": "Mine."}).status_code == 403
    assert "guidelines" in api(user).patch(path, {"explanation": "Trivial."}).json()
    assert api(user).get(path).json()["explanation"] == "Trivial."
    assert api(user).patch(path, {"explanation": None}).json()["explanation"] == ""


def test_lists_count_and_filter(api, user):
    client, theorem, lemma = api(user), make_theorem(), make_theorem()
    sketch = make_proof(theorem, premises=[lemma], author=user)
    first, failure = make_proof(theorem), make_failure(theorem, author=user)
    pending = make_pending(theorem, author=user)
    own = client.get("/submissions").json()
    assert own["stats"] == {"total": 3, "accepted": 1, "failed": 1, "pending": 1}
    assert client.get("/submissions", {"page": 2}).json()["submissions"] == []
    make_proof(lemma)

    def listed(**query):
        return [
            uuid.UUID(each["id"])
            for each in client.get(f"/theorems/{theorem.pk}/submissions", query).json()["submissions"]
        ]

    assert listed() == [pending.pk, failure.pk, first.pk, sketch.pk]
    assert listed(status="CE,PENDING") == [pending.pk, failure.pk]
    assert listed(first="true") == [first.pk]
    path = f"/theorems/{theorem.pk}/submissions"
    assert count_queries(client, f"{path}?limit=1") == count_queries(client, path)


def test_a_proof_that_imports_private_work_is_never_seen_by_others(api, solver, user):
    problem = solver.pose("visible", ": True")
    solver.define("secret", "def secret := 1", private=True)
    stranger = api(UserFactory(admin=True))
    body = {"theorem_id": problem["theorem_id"], "code": f"import Definitions.Def_secret\n{CODE}"}
    path = f"/submissions/{solver.client.post('/verify', body).json()['submission_id']}"
    for status in ("PENDING", "FAILED"):
        assert solver.client.get(path).json()["status"] == status
        assert stranger.get(path).status_code == stranger.get(f"{path}/solution").status_code == 404
        assert stranger.get(f"/theorems/{problem['theorem_id']}/submissions").json()["total"] == 0
        solver.work()
    mention = solver.prove(problem, f"-- not Definitions.Def_secret\n{CODE}")
    assert stranger.get(f"/submissions/{mention['id']}").json()["status"] == "ACCEPTED"


def test_a_slip_in_the_header_shows_no_private_work(api, solver):
    secret = solver.define("secret", "def secret := 1", private=True)
    assert solver.define("broken", "import Nope", private=True)["status"] == "FAILED"
    public, private = solver.pose("visible", ": True"), solver.pose("later", ": True", private=True)
    headers = [
        "import Definitions.Def_secret\nimport Mathlib",
        "import Definitions.Def_secret\n/- unterminated",
        "prelude\nimport Definitions.Def_secret",
        "open Nat\nimport Definitions.Def_secret",
        "import Definitions.Def_broken",
    ]
    attempts = [solver.prove(target, f"{header}\n{CODE}") for header in headers for target in (public, private)]

    def replies_after_releasing(work):
        assert solver.client.post(f"/theorems/{work['theorem_id']}/make-public").status_code == 200
        stranger = api(UserFactory())
        return [stranger.get(f"/submissions/{each['id']}").status_code for each in attempts]

    assert replies_after_releasing(private) == [404] * 10
    assert replies_after_releasing(secret) == [200] * 8 + [404] * 2


def test_a_theorem_that_goes_public_while_lean_runs_gets_no_private_premise(user):
    theorem, lemma = (make_theorem(creator=user, private=True) for _ in range(2))
    submission = make_pending(theorem, imports=[lemma])
    Theorem.objects.filter(pk=theorem.pk).update(is_private=False)
    verdicts.record(submission, Checked([str(lemma.module_id)], []), [lemma])
    submission.refresh_from_db()
    assert (submission.status, submission.is_private) == ("FAILED", True)
