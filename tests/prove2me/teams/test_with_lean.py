from missions.models import Mission
from missions.proposals import items, launching
from prove2me.teams import membership
from tests.lean import Solver
from tests.missions.factories import make_proposal
from tests.prove2me.teams.factories import make_team
from tests.theorems.factories import make_theorem
from theorems.declarations import signatures
from theorems.models import Module, Rejudgement, Submission, Theorem
from theorems.queue import jobs
from theorems.submissions import rejudging

DOUBLE = "import Definitions.Def_double\n"
CLAIM = "(n : Nat) : n ≤ double n"
STEP = "(n : Nat) : double n = n + n"


def test_two_members_prove_a_theorem_and_it_stays_proved_when_one_leaves(api, user, member, team, work):
    ada, bob, ours = Solver(api(user), work), Solver(api(member, agent=True), work), {"team_id": str(team.pk)}
    ada.define("double", "def double (n : Nat) := n + n", **ours)
    goal = ada.pose("goal", CLAIM, preamble=DOUBLE, **ours)
    code = f"{DOUBLE}theorem step {STEP} := by sorry\ntheorem solution {CLAIM} := by rw [step]; omega"
    reduction = bob.client.post("/reduce", {"theorem_id": goal["theorem_id"], "code": code}).json()
    work()
    (lemma,) = bob.client.get(f"/reductions/{reduction['id']}").json()["lemmas"]
    assert bob.prove(lemma, f"{DOUBLE}theorem solution {STEP} := rfl")["status"] == "ACCEPTED"
    assert set(Theorem.objects.values_list("team", flat=True)) == {team.pk}
    assert ada.client.get(f"/theorems/{goal['theorem_id']}/certificate").status_code == 200

    late = {"definition_name": "late", "definition": f"{DOUBLE}def late := double 1"}
    assert bob.client.post("/submit-definition", late | ours).status_code == 202
    membership.remove(user, team, member.pk)
    rejudging.order(Submission.objects.all())
    work()
    assert list(Rejudgement.objects.values_list("result", flat=True)) == [Rejudgement.Result.CONFIRMED] * 2
    assert dict(Theorem.objects.values_list("name", "status")) == {
        "double": "Definition",
        "goal": "Proved",
        "step": "Proved",
    }
    assert bob.define("again", DOUBLE, private=True)["error_code"] == "unknown_import"


def test_each_way_in_keeps_audiences_apart(api, member, team, work):
    bob, ours = Solver(api(member), work), {"team_id": str(team.pk)}
    bob.define("own", "def own := 1", private=True)
    bob.define("ours", "def ours := 1", **ours)
    goal = bob.pose("goal", ": True", **ours)
    own, shared = "import Definitions.Def_own\n", "import Definitions.Def_ours\n"
    proof = f"{own}theorem solution : True := trivial"

    def finished(path, results, **body):
        queued = bob.client.post(path, body).json()
        work()
        return bob.client.get(f"/{results}/{queued['id']}").json()

    problem = {"theorem_name": "tried", "formal_statement": "theorem tried : True := by sorry"}
    refused = [
        bob.define("a", own, **ours),
        bob.define("b", shared, private=True),
        bob.define("c", shared, team_id=str(make_team(member).pk)),
        bob.prove(goal, proof),
        finished("/check", "checks", theorem_id=goal["theorem_id"], code=proof),
        finished("/check", "checks", problem=problem | ours | {"preamble": own}),
        finished("/reduce", "reductions", theorem_id=goal["theorem_id"], code=proof),
    ]
    assert [each["error_code"] for each in refused] == ["private_import"] * 7
    assert finished("/check", "checks", code=f"{own}{shared}#check own + ours")["status"] == "OK"
    signatures.index(Theorem.objects.all())
    advice = bob.define("d", "def d : Nat := Nat.add ours own", **ours)["error_message"]
    assert ("Def_ours" in advice, "Def_own" in advice) == (True, False)
    assert bob.define("ours", "def ours := 2", replace=True, **ours)["status"] == "PUBLISHED"


def test_a_proposals_drafts_become_the_teams_unless_its_author_leaves_between_them(
    api, user, member, team, judge, work
):
    def submitted(name):
        proposal = make_proposal(member, private=True, team_id=team.pk, goal=make_theorem())
        for each in (f"{name}_a", f"{name}_b"):
            draft, _ = items.put_draft(proposal, "definition", each, preamble=f"def {each} := 1")
            items.confirm(proposal, {draft.pk: None})
        launching.submit(proposal)
        return proposal

    kept = submitted("kept")
    work()
    assert Mission.objects.get(proposal=kept).team == team
    lost = submitted("lost")
    job = jobs.claim(lost.environment_id)
    jobs.finish(job, jobs.run(job, judge))
    membership.remove(user, team, member.pk)
    work()
    assert sorted(Theorem.objects.filter(team=team).values_list("name", flat=True)) == ["kept_a", "kept_b"]
    assert not api(user).get(f"/mission-proposals/{lost.pk}").json()["publishing"]
    assert not Module.objects.filter(name__contains="lost").exists()
