import pytest

from tests.factories import UserFactory
from tests.lean import Solver
from tests.theorems.factories import default_environment, make_definition, make_environment, make_theorem
from theorems.models import Job, Publication, Theorem
from theorems.queue import jobs


def problem(name, **fields):
    statement = f"theorem {name} : True := by sorry"
    return {"theorem_name": name, "formal_statement": statement, "natural_language_statement": "True."} | fields


@pytest.fixture
def client(api, user):
    default_environment()
    return api(user)


def test_a_job_echoes_what_was_sent_and_the_theorem_shows_what_was_checked(solver, user, starter):
    sent = {
        "preamble": " open Nat\r\n",
        "tags": ["Number Theory", "a.b", "!"],
        "source": "Euclid",
        "theorem_title": "T",
    }
    job = solver.pose("Ns.small", "(n : Nat) : n < succ n", **sent)
    assert (job["status"], job["kind"], job["error_message"], job["diagnostics"]) == ("PUBLISHED", "problem", "", [])
    assert (job["definitions"], job["tags"], job["visibility"]) == (sent["preamble"], sent["tags"], "public")
    expected = {
        "theorem_name": "Ns.small",
        "theorem_title": "T",
        "status": "Open",
        "preamble": sent["preamble"],
        "tags": ["ab", "number-theory"],
        "module": "Theorems.Thm_Ns_small",
        "checked_statement": "∀ (n : Nat), n < Nat.succ n",
        "mathlib_rev": starter.revision,
        "created_by": str(user.pk),
        "audits": [],
        "readback": "",
        "deprecated_at": None,
    }
    theorem = solver.client.get(f"/theorems/{job['theorem_id']}").json()
    assert {key: theorem[key] for key in expected} == expected


def test_a_definition_answers_under_theorems(api, user):
    definition = make_definition("width")
    shown = api(user).get(f"/theorems/{definition.pk}").json()
    assert (shown["status"], shown["formal_statement"], shown["definition"]) == ("Definition", "", "def width := 0")


def test_errors_are_numbered_within_their_field(solver):
    job = solver.pose("off", ":\n  nothing = 1", preamble="open Nat\n\nopen Nowhere")
    assert (job["status"], job["error_code"], job["retryable"]) == ("FAILED", "compile_error", False)
    assert job["error_message"].startswith("formal statement does not compile:\nline 3 of preamble: ")
    assert [(each["field"], each["line"]) for each in job["diagnostics"]] == [("preamble", 3), ("formal_statement", 2)]


def test_a_batch_queues_the_good_and_names_the_bad(client):
    batch = [problem("good"), problem("not good"), {"theorem_name": "bare"}, 7, problem("hidden", private=True)]
    batch += [problem("elsewhere", env="deadbeef")]
    reply = client.post("/submit-problem", {"problems": batch, "private": None})
    assert reply.status_code == 202
    assert [job["name"] for job in reply.json()["jobs"]] == ["good"]
    errors = reply.json()["errors"]
    assert [(each["index"], each["name"]) for each in errors] == [
        (1, "not good"),
        (2, "bare"),
        (3, ""),
        (4, "hidden"),
        (5, "elsewhere"),
    ]
    assert errors[0]["reason"].startswith("theorem_name must be a valid Lean identifier")
    assert "formal_statement" in errors[1]["reason"]


def test_sending_again_gives_the_same_job_until_it_fails(client):
    def send(**fields):
        return client.post("/submit-problem", problem("again", **fields)).json()["jobs"][0]["job_id"]

    first = send()
    assert send(theorem_title="Other") == first
    assert first not in (send(private=True), send(preamble="open Nat"))
    Publication.objects.filter(pk=first).update(status="FAILED")
    assert send() != first


def test_past_the_cap_nothing_is_queued(client, settings):
    settings.MAX_UNFINISHED_JOBS = 3

    def send(*names):
        return client.post("/submit-problem", {"problems": [problem(name) for name in names]})

    assert send("a", "b", "c", "d").status_code == 413
    assert send("a", "b").status_code == 202
    refused = send("c", "d")
    assert (refused.status_code, refused["Retry-After"], Job.objects.count()) == (429, "30", 2)
    assert send("a", "b", "c").status_code == 202


def test_oversized_text_is_refused(client):
    code = "-" * (2**20 + 1)
    assert client.post("/submit-definition", {"definition_name": "big", "definition": code}).status_code == 413
    assert client.post("/submit-problem", problem("big", preamble=code)).status_code == 413


def test_env_takes_an_unambiguous_prefix(client):
    chosen, _ = make_environment(revision="abcdef012"), make_environment(revision="abcdef034")
    for env in ("abcdef", "abcdef0", "nothing"):
        refused = client.post("/submit-problem", problem("placed", env=env))
        assert (refused.status_code, "abcdef012" in refused.json()["error"]) == (400, True)
    client.post("/submit-problem", problem("placed", env="abcdef01"))
    assert Publication.objects.get().environment == chosen


def test_jobs_are_listed_for_their_owner_only(api, client):
    client.post("/submit-problem", problem("mine"))
    job = client.post("/submit-definition", {"definition_name": "mine", "definition": "def m := 1"}).json()
    assert [each["kind"] for each in client.get("/publish-jobs").json()["publish_jobs"]] == ["definition", "problem"]
    assert client.get("/publish-jobs", {"kind": "definition", "status": "PENDING"}).json()["total"] == 1
    assert "PUBLISHED" in client.get("/publish-jobs", {"status": "done"}).json()["error"]
    stranger = api(UserFactory(admin=True))
    assert stranger.get("/publish-jobs").json()["total"] == 0
    assert stranger.get(f"/publish-jobs/{job['job_id']}").status_code == 404


@pytest.mark.parametrize(("code", "status"), [("def early := 1", "PUBLISHED"), ("def early := nothing", "FAILED")])
def test_a_job_waits_for_the_definition_that_it_imports(solver, starter, judge, code, status):
    queued = solver.client.post("/submit-definition", {"definition_name": "early", "definition": code}).json()
    elsewhere = jobs.claim(starter.pk)
    job = solver.pose("late", ": early = 1", preamble="import Definitions.Def_early")
    assert job["status"] == "PENDING"
    jobs.finish(elsewhere, jobs.kinds[elsewhere.kind].run(elsewhere, judge))
    solver.work()
    job = solver.client.get(f"/publish-jobs/{job['id']}").json()
    assert job["status"] == status
    assert (queued["job_id"] in job["error_message"]) == (status == "FAILED")


def test_a_name_that_is_taken_while_lean_runs_fails_the_later_job(solver, starter, judge):
    solver.client.post("/submit-problem", problem("raced"))
    job = jobs.claim(starter.pk)
    write = jobs.kinds[job.kind].run(job, judge)
    winner = make_theorem("raced", private=True)
    jobs.finish(job, write)
    assert "already exists" in job.publications.get().error_message
    assert Theorem.objects.get() == winner


def test_private_work_is_imported_by_its_owner_s_private_work_only(api, solver, work):
    stranger = Solver(api(UserFactory()), work)
    header = "import Definitions.Def_secret\n"
    absent = stranger.define("prying", header + "def p := 1", private=True)
    assert solver.define("secret", "def secret := 1", private=True)["status"] == "PUBLISHED"
    assert stranger.define("prying", header + "def p := 1", private=True)["error_message"] == absent["error_message"]
    assert "is private" in solver.define("leaky", header + "def l := secret")["error_message"]
    assert solver.define("kept", header + "def k := secret", private=True)["status"] == "PUBLISHED"


def test_imports_never_cross_environments(solver):
    make_definition("abroad", environment=make_environment())
    assert "unknown import" in solver.define("home", "import Definitions.Def_abroad")["error_message"]


def test_only_an_admin_publishes_a_macro(api, solver, work):
    code = 'macro "done_now" : tactic => `(tactic| trivial)'
    assert Solver(api(UserFactory(moderator=True)), work).define("tools", code)["error_code"] == "metaprogram"
    job = Solver(api(UserFactory(admin=True)), work).define("tools", code)
    assert solver.client.get(f"/theorems/{job['theorem_id']}").json()["has_metaprograms"]
