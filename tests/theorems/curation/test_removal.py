from functools import partial

import pytest
from django.db import transaction

from missions.models import Mission
from prove2me.teams.models import Member, Team
from tests.factories import UserFactory
from tests.missions.factories import make_mission, make_proposal
from tests.theorems.factories import make_definition, make_failure, make_pending, make_proof, make_theorem, replace
from tests.theorems.submissions.test_rejudging import counters, statuses
from theorems.curation import removal
from theorems.locks import lock_environment
from theorems.models import Job, Module, Submission, Theorem


@pytest.fixture
def theorem(user):
    return partial(make_theorem, creator=user, private=True)


@pytest.fixture
def definition(user):
    return partial(make_definition, creator=user, private=True)


def test_deleting_frees_the_name(api, user, theorem):
    typo = theorem("typo")
    make_proof(typo)
    pending, tried = make_pending(typo), make_failure(theorem(), imports=[typo])
    assert api(user).delete(f"/theorems/{typo.pk}").json() == {"deleted": [str(typo.pk)]}
    assert api(user).get(f"/theorems/{typo.pk}").status_code == 404
    assert (list(Submission.objects.all()), Job.objects.get(pk=pending.job_id).state) == ([tried], "done")
    assert not Module.objects.filter(pk=typo.module_id).exists()
    assert theorem("typo").pk != typo.pk
    counters()


def test_what_rests_on_it_is_named_and_goes_only_with_cascade(api, user, theorem, definition):
    base = definition()
    stated, above, top = theorem("stated", imports=[definition("middle", imports=[base])]), theorem("above"), theorem()
    make_proof(stated)
    proof, sketch = make_proof(above, premises=[stated]), make_proof(top, premises=[above])
    make_mission(user, private=True, goal=stated, name="Everest")

    refusal = api(user).delete(f"/theorems/{base.pk}")
    assert (refusal.status_code, refusal.json()["code"], Theorem.objects.count()) == (409, "in_use", 5)
    assert ": middle, stated, a proof of above, the mission Everest. " in refusal.json()["error"]

    assert len(api(user).delete(f"/theorems/{base.pk}?cascade=true").json()["deleted"]) == 3
    assert statuses(above, top, proof, sketch) == ["Open", "Open", "FAILED", "SKETCH_ACCEPTED"]
    assert (Mission.objects.count(), Module.objects.count()) == (0, 2)
    counters()


def test_outdated_work_rests_on_the_names_in_its_header(api, user, theorem, definition):
    dropped = definition()
    base = definition(imports=[dropped])
    stated, other = theorem("stated", imports=[base]), theorem("other")
    proof = make_proof(other, unused=[base])
    replace(base)
    assert api(user).delete(f"/theorems/{dropped.pk}").status_code == 200
    assert "stated, a proof of other" in api(user).delete(f"/theorems/{base.pk}").json()["error"]
    assert str(stated.pk) in api(user).delete(f"/theorems/{base.pk}?cascade=true").json()["deleted"]
    assert api(user).get(f"/submissions/{proof.pk}").json()["error_code"] == "unknown_import"
    assert Module.objects.get().pk == other.module_id


def test_in_a_team_its_submitter_or_an_owner_deletes_it_and_learns_nothing_private(api, user, theorem):
    team, owner, member = Team.objects.create(name="Lab"), UserFactory(), UserFactory()
    for account, role in [(user, "member"), (member, "member"), (owner, "owner")]:
        Member.objects.create(team=team, user=account, role=role, joined=True)
    first, second = theorem(team=team), theorem(team=team)
    make_theorem("hushword", creator=member, private=True, imports=[second])
    assert api(member).delete(f"/theorems/{first.pk}").status_code == 403
    assert api(user).delete(f"/theorems/{first.pk}").status_code == 200
    refusal = api(owner).delete(f"/theorems/{second.pk}").json()["error"]
    assert ("work that you cannot see" in refusal, "hushword" in refusal) == (True, False)
    assert api(owner).delete(f"/theorems/{second.pk}?cascade=true").json() == {"deleted": [str(second.pk)]}


def test_only_what_nothing_else_needs_is_deleted_as_unused(user, theorem, definition):
    low, under_tried, under_outside = definition(), definition(), definition()
    free, tried, imported, chosen = theorem(imports=[low]), theorem(imports=[under_tried]), theorem(), theorem()
    outside = theorem(imports=[under_outside])
    disposable = [make_proof(free), make_proof(outside, premises=[free]), make_proof(imported)]
    staying = [disposable[-1], make_failure(tried), make_proof(theorem(), premises=[imported])]
    make_proposal(user, private=True, goal=chosen)
    public = make_theorem()
    candidates = [low, under_tried, under_outside, free, tried, imported, chosen, public]
    with transaction.atomic():
        lock_environment(low.environment_id)
        deleted = removal.delete_unused(candidates, Submission.objects.filter(pk__in=[each.pk for each in disposable]))
    assert set(deleted) == {low.pk, free.pk}
    assert set(Submission.objects.all()) == set(staying)
    assert statuses(outside, imported) == ["Open", "Proved"]
    counters()
