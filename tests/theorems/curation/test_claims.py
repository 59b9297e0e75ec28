from functools import partial

import pytest
from django.utils import timezone

from tests.concurrency import at_once
from tests.factories import UserFactory
from tests.theorems.factories import make_proof, make_theorem
from theorems.models import Claim


def claim(client, theorem, **body):
    return client.put(f"/theorems/{theorem.pk}/claim", body)


def test_a_claim_is_renewed_by_its_holder_and_refused_to_others_until_it_ends(api, user):
    theorem, mine, theirs = make_theorem(), api(user), api(UserFactory())
    path = f"/theorems/{theorem.pk}"
    first = claim(mine, theorem, agent="a", note="Induction.").json()
    assert claim(mine, theorem, agent="b").json()["claim"] == theirs.get(path).json()["claimed_by"] == first
    assert claim(theirs, theorem, agent="a").status_code == 409
    renewed = claim(mine, theorem, agent="a", minutes=240).json()
    assert (renewed["expires_at"] > first["expires_at"], renewed["note"]) == (True, "Induction.")
    assert claim(mine, theorem, agent="a", minutes=None).status_code == 200
    assert mine.delete(f"{path}/claim?agent=b").status_code == 403
    assert claim(mine, theorem, agent="a", minutes=241).status_code == 400
    assert (theirs.delete(f"{path}/claim").status_code, mine.delete(f"{path}/claim", {"agent": "b"}).status_code) == (
        403,
        403,
    )
    assert mine.delete(f"{path}/claim").status_code == 204
    assert claim(theirs, theorem).status_code == 200
    Claim.objects.update(expires_at=timezone.now())
    assert claim(mine, theorem).status_code == 200
    assert make_proof(theorem).status == "ACCEPTED"
    assert (mine.get(path).json()["claimed_by"], claim(mine, theorem).json()["code"]) == (None, "not_open")


def test_the_frontier_shows_claims_and_can_leave_them_out(api, user):
    root, taken, free = make_theorem(), make_theorem(), make_theorem()
    make_proof(root, premises=[taken, free])
    claim(api(user), taken)
    path = f"/theorems/{root.pk}/open-leaves"
    leaves = {leaf["theorem_name"]: leaf["claimed_by"] for leaf in api(user).get(path).json()["open_leaves"]}
    assert (leaves[taken.name]["username"], leaves[free.name]) == (user.username, None)
    unclaimed = api(user).get(path, {"unclaimed": "true"}).json()
    assert ([leaf["theorem_name"] for leaf in unclaimed["open_leaves"]], unclaimed["total"]) == ([free.name], 1)


def test_an_account_holds_only_so_many(api, user, settings):
    settings.MAX_CLAIMS = 1
    first, second = make_theorem(), make_theorem()
    assert [claim(api(user), each).status_code for each in (first, second, first)] == [200, 429, 200]
    assert not Claim.objects.filter(theorem=second).exists()


@pytest.mark.django_db(transaction=True)
def test_of_several_at_once_one_gets_it(api):
    theorem = make_theorem()
    for _ in range(2):
        replies = at_once(*(partial(claim, api(UserFactory()), theorem) for _ in range(4)))
        assert sorted(reply.status_code for reply in replies) == [200, 409, 409, 409]
        Claim.objects.update(expires_at=timezone.now())
