"""Without Lean: `test_replacing.py` has the same with it."""

from functools import partial

import pytest
from django.db import IntegrityError, transaction

from lean_worker.errors import Rejection
from lean_worker.judge import Checked
from missions.proposals import launching
from prove2me.errors import Conflict
from tests.factories import UserFactory
from tests.missions.factories import make_mission, make_proposal
from tests.theorems.factories import (
    default_environment,
    make_definition,
    make_failure,
    make_pending,
    make_proof,
    make_theorem,
    make_version,
    replace,
)
from tests.theorems.submissions.test_rejudging import counters, statuses
from theorems.curation import revising, visibility
from theorems.declarations import signatures
from theorems.models import Audit, Job, Module, Recompilation, Rejudgement, Signature, Submission, Theorem
from theorems.publications import publication_job
from theorems.queue import jobs
from theorems.submissions import rejudging, submitting, verdicts


@pytest.fixture
def theorem(user):
    return partial(make_theorem, creator=user, private=True)


@pytest.fixture
def definition(user):
    return partial(make_definition, creator=user, private=True)


def outdated():
    return set(Theorem.objects.filter(is_outdated=True))


def catch_up(*replaced):
    revising.catch_up(replaced[0].environment_id, [each.pk for each in replaced])
    return {each.theorem for each in Recompilation.objects.all()}, {
        each.submission for each in Rejudgement.objects.all()
    }


def test_a_theorem_keeps_its_place_and_loses_what_described_its_old_lean(
    api, user, theorem, django_capture_on_commit_callbacks
):
    claim = theorem("typo", title="Kept", tags=["kept"], description="Old words.")
    mission, proof, old_module = make_mission(user, private=True, goal=claim), make_proof(claim), claim.module_id
    Theorem.objects.update(readback="It says 1 = 1.", readback_model="a model")
    Audit.objects.create(theorem=claim, reviewer=user, decision="confirm")
    signatures.index(Theorem.objects.all())
    size = Signature.objects.get().size

    with django_capture_on_commit_callbacks(execute=True):
        replace(claim, claim="2 + 2 = 4", description="New words.")

    shown = api(user).get(f"/theorems/{claim.pk}").json()
    assert (shown["status"], shown["outdated"], shown["checked_statement"]) == ("Open", False, "2 + 2 = 4")
    assert (shown["theorem_title"], shown["tags"], shown["readback"], shown["audits"]) == ("Kept", ["kept"], "", [])
    assert [each.content for each in claim.description_versions.all()] == ["New words.", "Old words."]
    assert Signature.objects.get().size > size
    assert (claim.formal_statement, claim.status) == ("theorem typo : 2 + 2 = 4 := by sorry", "Open")
    assert mission.memberships.get().theorem == claim
    lost = api(user).get(f"/submissions/{proof.pk}").json()
    assert (lost["status"], lost["error_code"]) == ("ERROR", "outdated")
    assert "will be tried again" in lost["error_message"]
    assert catch_up(claim) == (set(), {proof})
    assert not Module.objects.filter(pk=old_module).exists()
    counters()


def test_all_that_rests_on_a_definition_follows_it(theorem, definition):
    base = definition()
    middle = definition(imports=[base])
    stated, user_of, top, apart = theorem(imports=[middle]), theorem(), theorem(), theorem()
    proof, using = make_proof(stated), make_proof(user_of, unused=[base])
    sketch, untouched = make_proof(top, premises=[user_of]), make_proof(apart)
    assert statuses(stated, user_of, top) == ["Proved"] * 3

    replace(base)

    assert outdated() == {middle, stated}
    assert statuses(stated, user_of, top, apart) == ["Open", "Open", "Open", "Proved"]
    assert statuses(proof, using, sketch, untouched) == ["ERROR", "ERROR", "SKETCH_ACCEPTED", "ACCEPTED"]
    counters()
    for _ in range(2):
        assert catch_up(base) == ({middle}, {using})
    assert (Rejudgement.objects.count(), Module.objects.filter(name=base.module_name).count()) == (1, 2)

    replace(middle, imports=[base])
    assert (outdated(), catch_up(middle)) == ({stated}, ({stated}, {using}))
    replace(stated, imports=[middle])
    assert (outdated(), catch_up(stated)) == (set(), (set(), {using, proof}))
    assert Module.objects.count() == Theorem.objects.count()


def test_what_is_replaced_in_the_same_call_is_never_outdated(theorem, definition):
    base = definition()
    stated = theorem(imports=[base])
    first = make_version(base)
    second = make_version(stated, imports=[Theorem(module_id=first.checked_id, module_name=base.module_name)])
    revising.replace([(base, first), (stated, second)])
    assert (outdated(), first.status, second.theorem) == (set(), "PUBLISHED", stated)


def test_a_module_that_rests_on_what_it_replaces_is_refused(definition):
    base = definition()
    with pytest.raises(Rejection, match="import_cycle"):
        replace(base, imports=[definition(imports=[base])])
    assert not outdated()


def test_public_work_never_changes(theorem):
    public, private = make_theorem(), theorem()
    with pytest.raises(Rejection, match="public_work"):
        replace(public)
    module = make_version(public).checked_id
    for row, change in [
        (public, {"module": module}),
        (public, {"formal_statement": "theorem other : False := by sorry"}),
        (public, {"is_outdated": True}),
        (public, {"module": module, "is_private": True}),
        (private, {"module": module, "is_private": False}),
        (private, {"name": "other"}),
    ]:
        with pytest.raises(IntegrityError), transaction.atomic():
            Theorem.objects.filter(pk=row.pk).update(**change)


def test_outdated_work_takes_no_proof_and_stays_private(api, user, theorem, definition):
    base = definition()
    stated = theorem("behind", imports=[base])
    replace(base)
    proof = {"theorem_id": stated.pk, "code": "theorem solution : True := trivial"}
    for path in ["/verify", "/check", "/reduce", f"/theorems/{stated.pk}/make-public"]:
        reply = api(user).post(path, proof)
        assert (reply.status_code, reply.json()["code"]) == (409, "outdated")
        assert "Thm_behind" in reply.json()["error"]
    team = api(user).post("/teams", {"name": "Lab"}).json()
    sharing = {"team_id": team["id"], "cascade": True}
    assert api(user).post(f"/theorems/{base.pk}/share", sharing).json()["code"] == "outdated"
    assert api(user).get(f"/theorems/{stated.pk}/workspace").json()["code"] == "outdated"
    assert api(user).get("/theorems?q=behind").json()["theorems"][0]["outdated"]


@pytest.mark.parametrize("outcome", [Checked([], []), Rejection("compile_error", "")])
@pytest.mark.parametrize("changed", ["target", "import", "under the target", "under the import"])
def test_no_verdict_is_stored_about_an_earlier_version(theorem, definition, outcome, changed):
    lower, upper = definition(), definition()
    target, lemma = theorem(imports=[lower]), theorem(imports=[upper])
    submission = make_pending(target, imports=[lemma])
    read = {"target": target, "import": lemma, "under the target": lower, "under the import": upper}
    replace(Theorem.objects.get(pk=read[changed].pk))
    with pytest.raises(jobs.Stale):
        verdicts.record(submission, outcome, [lemma])


def test_reading_the_theorem_again_does_not_make_a_verdict_current(theorem):
    target = theorem()
    submission, outcome = make_pending(target), Checked([], [], [str(target.module_id)])
    replace(target)
    with pytest.raises(jobs.Stale):
        verdicts.record(Submission.objects.get(pk=submission.pk), outcome, [])


def test_nothing_is_published_on_an_earlier_version(theorem, definition):
    base, other = definition(), theorem()
    staged = make_version(other, imports=[base])
    replace(base)
    with pytest.raises(jobs.Stale):
        revising.replace([(other, staged)])
    with pytest.raises(jobs.Stale):
        publication_job.attach({staged: staged.checked_id})


def test_a_file_that_failed_on_an_earlier_version_is_judged_again(user, theorem, definition):
    base, target = definition(), theorem()
    for changed in (base, target):
        failure = make_failure(target, imports=[base])
        assert submitting.submit(user, target, failure.source, "prove") == failure
        replace(changed)
        assert submitting.submit(user, target, failure.source, "prove").status == "PENDING"


def test_a_disproof_waits_for_the_proof_of_its_premise(theorem):
    lemma, false = theorem(), theorem()
    proof = make_proof(lemma)
    disproof = make_proof(false, premises=[lemma], disprove=True)
    replace(lemma)
    verdicts.record(Submission.objects.get(pk=disproof.pk), Checked([str(lemma.module_id)], []), [lemma])
    assert statuses(false) == ["Open"]
    verdicts.record(Submission.objects.get(pk=proof.pk), Checked([], []), [])
    assert statuses(lemma, false) == ["Proved", "Disproved"]


def test_a_proof_that_is_deleted_while_it_waits_leaves_no_job_behind(theorem):
    target = theorem()
    proof = make_proof(target)
    replace(target)
    catch_up(target)
    proof.delete()
    job = jobs.claim(target.environment_id)
    jobs.finish(job, rejudging.run(job, None))
    assert not Job.objects.exclude(state="done")


def test_a_mission_takes_in_the_definitions_of_a_new_version(user, theorem, definition):
    goal, notion = theorem(), definition()
    mission = make_mission(user, private=True, goal=goal)
    replace(goal, imports=[notion])
    assert {each.theorem for each in mission.memberships.all()} == {goal, notion}


def test_a_mission_s_page_draws_an_outdated_milestone(client, user, theorem, definition):
    base = definition()
    mission = make_mission(user, private=True, goal=theorem(), milestones=[theorem("behind", imports=[base])])
    replace(base)
    client.force_login(user)
    assert "behind (Outdated)" in client.get(f"/missions/{mission.pk}").text


def test_replace_applies_to_a_whole_batch(api, user):
    default_environment()
    problem = {"theorem_name": "a", "formal_statement": "theorem a : True := sorry", "natural_language_statement": "A."}
    reply = api(user).post("/submit-problem", {"private": True, "problems": [problem | {"replace": True}]}).json()
    assert (reply["jobs"], reply["errors"][0]["code"]) == ([], "misplaced_key")


def test_a_confirmation_does_not_outlive_the_meaning_that_was_read(user, theorem, definition):
    base = definition()
    goal = theorem(imports=[base], claim="2 = 2")
    proposal, seen = make_proposal(user, private=True, goal=goal), visibility.disclosure_of([goal]).digest
    text = (goal.preamble, goal.formal_statement)
    replace(base)
    replace(goal, imports=[base], claim="2 = 2")
    assert (goal.preamble, goal.formal_statement) == text
    assert visibility.disclosure_of([goal]).digest != seen
    with pytest.raises(Conflict, match="yet to read and confirm"):
        launching.submit(proposal)


def test_only_an_admin_makes_metaprograms_public(api):
    for owner, status in [(UserFactory(), 403), (UserFactory(admin=True), 200)]:
        macros = make_definition(creator=owner, private=True, has_metaprograms=True)
        goal = make_theorem(creator=owner, private=True)
        make_proof(goal, unused=[macros])
        mission = make_mission(owner, private=True, goal=goal)
        for path in (f"/missions/{mission.pk}/make-public", f"/theorems/{goal.pk}/make-public"):
            reply = api(owner).post(path)
            assert reply.status_code == status
            assert status == 200 or macros.module_name in reply.json()["error"]
    assert Theorem.objects.filter(is_private=True).count() == 2
