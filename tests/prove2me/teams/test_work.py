"""A team's theorems and proofs, without Lean."""

from functools import partial

import pytest

from lean_worker.errors import Rejection
from lean_worker.judge import Checked
from prove2me.errors import Forbidden
from prove2me.teams import membership
from tests.factories import UserFactory
from tests.prove2me.teams.factories import make_team
from tests.theorems.factories import (
    default_environment,
    make_definition,
    make_failure,
    make_pending,
    make_proof,
    make_theorem,
)
from tests.theorems.permission_rows import PROBLEM
from theorems import claims
from theorems.access import visible_descriptions, visible_submissions
from theorems.curation import editing, visibility, votes
from theorems.models import Publication, Submission
from theorems.queue import jobs
from theorems.submissions import submitting, verdicts

NO = Rejection("compile_error", "")


def readers(submission, *accounts):
    return [each for each in accounts if visible_submissions(each).filter(pk=submission.pk).exists()]


def test_team_id_implies_private_and_is_never_ignored(api, member, team):
    default_environment()
    client, to_team = api(member), {"team_id": str(team.pk)}
    client.post("/submit-problem", PROBLEM | to_team)
    client.post("/submit-problem", {"problems": [PROBLEM | {"theorem_name": "b", "private": True}]} | to_team)
    client.post("/submit-definition", {"definition_name": "c", "definition": "def c := 0"} | to_team)
    assert list(Publication.objects.values_list("is_private", "team", "job__team")) == [(True, team.pk, team.pk)] * 3

    def refusal(body):
        reply = client.post("/submit-problem", body).json()
        return reply.get("code") or reply["errors"][0]["code"]

    assert refusal(PROBLEM | to_team | {"private": False}) == "contradictory_privacy"
    assert refusal({"problems": [PROBLEM | to_team], "private": True}) == "misplaced_key"
    assert refusal(PROBLEM | {"team_id": str(make_team(UserFactory()).pk)}) == "not_found"
    assert refusal(PROBLEM | {"team_id": "Lab"}) == refusal(PROBLEM | {"team_id": ""}) == "invalid"
    on_public = {"theorem_id": str(make_theorem().pk), "code": "x"}
    assert client.post("/verify", on_public | to_team).json()["code"] == "privacy_not_honoured"
    assert Publication.objects.filter(account=member).count() == 3
    assert "team" in client.post("/submit-problem", PROBLEM | {"private": True, "team": "Lab"}).json()["warning"]


def test_filters(api, user, member, team):
    other = make_team(user)
    work = {
        "public": make_theorem(creator=user),
        "foreign": make_theorem(),
        "own": make_theorem(creator=user, private=True),
        "colleagues": make_theorem(creator=member, team=team, tags=["lab"]),
        "other_teams": make_theorem(creator=user, team=other),
    }
    make_theorem(creator=member, private=True)

    def found(query):
        reply = api(user).get(f"/theorems?{query}").json()
        ids = {each["theorem_id"] for each in reply["theorems"]}
        assert reply["total"] == len(ids)
        return {name for name, each in work.items() if str(each.pk) in ids}

    assert found("") == set(work)
    assert found("mine=true") == {"public", "own", "other_teams"}
    assert found("mine=false&q=claim") == {"foreign", "colleagues"}
    assert found("visibility=public") == {"public", "foreign"}
    assert found("visibility=private") == {"own", "colleagues", "other_teams"}
    assert found(f"team_id={team.pk}") == found(f"team_id={team.pk}&q=claim") == found("tags=lab") == {"colleagues"}
    assert found(f"team_id={team.pk}&mine=true") == set()


@pytest.mark.parametrize("of_another_team", [False, True])
def test_a_proof_that_imports_work_outside_the_team_fails_and_shows_to_its_author_alone(
    user, member, team, of_another_team
):
    outside = make_theorem(creator=member, private=True, team=make_team(member) if of_another_team else None)
    goal = make_theorem(creator=user, team=team)
    assert readers(make_pending(goal, author=member, imports=[outside]), user, member) == [member]
    proof = make_proof(goal, author=member, premises=[outside])
    assert (proof.verdict.error_code, readers(proof, user, member)) == ("private_import", [member])
    membership.remove(member, team, member.pk)
    assert readers(proof, user, member) == []


def test_own_private_work_cannot_rest_on_a_teams(member, team):
    proof = make_proof(make_theorem(creator=member, private=True), premises=[make_theorem(creator=member, team=team)])
    assert proof.verdict.error_code == "private_import"


def test_an_attempt_that_only_mentions_hidden_work_stays_hidden_after_its_author_has_left(user, member, team):
    ours, theirs = make_definition(creator=user, team=team), make_definition(creator=member, private=True)
    goal, public = make_theorem(creator=user, team=team), make_theorem()
    cases = [(goal, ours), (goal, theirs), (public, ours)]
    sent = [submitting.submit(member, target, f"imprt {named.module_name}", "prove") for target, named in cases]
    assert [readers(each, None, user, member) for each in sent] == [[user, member], [member], [member]]
    membership.remove(user, team, member.pk)
    for each in sent:
        verdicts.record(each, NO, [])
    assert [readers(each, None, user, member) for each in sent] == [[user], [], [member]]
    visibility.make_public(user, [goal])
    assert [readers(each, None, user, member) for each in sent] == [[user], [], [member]]


def test_only_an_owner_makes_the_teams_work_public_and_its_history_stays_the_teams(user, member, team):
    lemma, goal = make_theorem(creator=user, team=team), make_theorem(creator=member, team=team, description="Draft")
    sketch, failure = make_proof(goal, premises=[lemma]), make_failure(lemma, author=member)
    editing.edit_description(user, goal, "Final")
    votes.cast(user, "theorem", goal.pk, 1)
    member.refresh_from_db()
    assert member.trust == 0
    with pytest.raises(Forbidden):
        visibility.make_own_public(member, goal)
    membership.remove(user, team, member.pk)

    assert set(visibility.make_own_public(user, goal).theorem_ids) == {goal.pk, lemma.pk}
    assert readers(sketch, None) == readers(failure, None) == [None]
    assert [visible_descriptions(each).count() for each in (user, member, None)] == [2, 0, 0]
    member.refresh_from_db()
    assert member.trust == 1


def test_a_job_that_was_running_when_its_sender_left_writes_nothing(user, member, team):
    goal = make_theorem(creator=user, team=team)
    claims.take_claim(member, goal, 30)
    running, queued = make_pending(goal, author=member), make_pending(goal, author=member)
    job = jobs.claim(goal.environment_id)
    membership.remove(user, team, member.pk)
    jobs.finish(job, partial(verdicts.record, running, Checked([], []), []))
    job = jobs.claim(goal.environment_id)
    jobs.finish(job, jobs.run(job, judge=None))

    goal.refresh_from_db()
    assert (goal.status, claims.claim_on(goal)) == ("Open", None)
    ended = Submission.objects.filter(pk__in=[running.pk, queued.pk]).values_list("status", "verdict__error_message")
    assert list(ended) == [("ERROR", jobs.LEFT_THE_TEAM.detail)] * 2
