from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from threading import Barrier

import pytest
from django.db import connection

from prove2me.accounts import moderation
from prove2me.errors import Conflict
from prove2me.teams import membership
from prove2me.teams.models import Member
from tests.factories import UserFactory
from tests.prove2me.teams.factories import make_team
from tests.theorems.factories import make_theorem


def roles(team):
    return {each["user_id"]: (each["role"], each["joined"]) for each in team["members"]}


def test_an_invitation_gives_access_once_it_is_accepted_and_until_the_member_leaves(
    api, user, mailoutbox, django_capture_on_commit_callbacks
):
    bob = UserFactory()
    ada_client, bob_client = api(user), api(bob)
    team = ada_client.post("/teams", {"name": " The\nLab "}).json()
    assert (team["name"], team["joined"], roles(team)) == ("The Lab", True, {str(user.pk): ("owner", True)})
    path = f"/teams/{team['id']}"
    work = f"/theorems/{make_theorem(creator=user, team=Member.objects.get().team).pk}"

    with django_capture_on_commit_callbacks(execute=True):
        for _ in range(2):
            invited = ada_client.request("PUT", f"{path}/members/{bob.pk}", {"role": "owner"}).json()
    assert roles(invited)[str(bob.pk)] == ("owner", False)
    (email,) = mailoutbox
    assert (email.to, path in email.body) == ([bob.email], True)
    assert [each["joined"] for each in bob_client.get("/teams").json()["teams"]] == [False]
    assert bob_client.get(work).status_code == 404
    assert bob_client.request("DELETE", f"{path}/members/{user.pk}").status_code == 403
    assert ada_client.request("DELETE", f"{path}/members/{user.pk}").json()["code"] == "last_owner"

    assert bob_client.post(f"{path}/join").json()["joined"]
    assert bob_client.get(work).json()["team_id"] == team["id"]
    assert ada_client.request("DELETE", f"{path}/members/{user.pk}").status_code == 204
    assert [client.get(work).status_code for client in (ada_client, bob_client)] == [404, 200]
    assert ada_client.post(f"{path}/join").status_code == 404
    assert bob_client.request("PUT", f"{path}/members/{bob.pk}", {"role": "member"}).json()["code"] == "last_owner"


@pytest.mark.parametrize("end", ["is removed", "leaves", "becomes a member"])
def test_an_invitation_ends_when_its_sender_is_no_longer_an_owner(api, user, end):
    bob, friend, promoted, arrived, guest = UserFactory.create_batch(5)
    path, elsewhere = f"/teams/{make_team(user, bob).pk}", f"/teams/{make_team(bob).pk}"

    def put(owner, account, role="member", team=path):
        assert api(owner).request("PUT", f"{team}/members/{account.pk}", {"role": role}).status_code == 200

    put(user, bob, "owner")
    put(user, guest)
    put(user, promoted)
    for account in (friend, promoted, arrived):
        put(bob, account, "owner")
    put(bob, friend, team=elsewhere)
    api(arrived).post(f"{path}/join")
    if end == "becomes a member":
        put(user, bob)
    else:
        api(bob if end == "leaves" else user).request("DELETE", f"{path}/members/{bob.pk}")
    joins = [api(each).post(f"{path}/join").status_code for each in (friend, promoted, arrived, guest)]
    assert joins == [404, 404, 200, 200]
    assert api(friend).post(f"{elsewhere}/join").status_code == 200


def test_a_suspension_withdraws_the_accounts_invitations_for_good(api, user):
    friend, arrived, admin = UserFactory(), UserFactory(), UserFactory(is_superuser=True)
    team = make_team(user)
    for account in (friend, arrived):
        membership.put(user, team, account.pk, "owner")
    membership.join(arrived, team)
    for suspended in (True, False):
        moderation.set_suspended(admin, user, suspended=suspended)
        assert [api(each).post(f"/teams/{team.pk}/join").status_code for each in (friend, arrived)] == [404, 200]


def test_an_agent_reads_and_leaves_but_adds_nobody(api, user):
    member = UserFactory()
    path, agent = f"/teams/{make_team(user, member).pk}", api(user, agent=True)
    adding = [("POST", "/teams"), ("POST", f"{path}/join"), ("PUT", f"{path}/members/{UserFactory().pk}")]
    assert {agent.request(*call).json()["code"] for call in adding} == {"human_only"}
    assert [agent.get(each).status_code for each in ("/teams", path)] == [200, 200]
    assert api(member, agent=True).request("DELETE", f"{path}/members/{member.pk}").status_code == 204


def test_bad_input_and_too_many_invitations_are_refused(api, user, settings):
    settings.RATE_LIMITS = settings.RATE_LIMITS | {"invitations_per_account": "1/60"}
    client, team = api(user), make_team(user)

    def invite(account_id, **body):
        return client.request("PUT", f"/teams/{team.pk}/members/{account_id}", body).status_code

    assert {client.post("/teams", {"name": name}).status_code for name in ("", " ", "x" * 101, 7)} == {400}
    assert invite(UserFactory().pk, role="boss") == 400
    assert [invite(team.pk), invite(UserFactory(is_active=False).pk)] == [404, 404]
    assert [invite(UserFactory().pk), invite(UserFactory().pk)] == [200, 429]


@pytest.mark.django_db(transaction=True)
def test_of_two_owners_who_leave_at_once_one_stays():
    owners = UserFactory.create_batch(2)
    team = make_team(*owners)
    team.members.update(role="owner")
    start = Barrier(2)

    def leave(owner):
        start.wait()
        with suppress(Conflict), closing(connection):
            membership.remove(owner, team, owner.pk)

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(leave, owners))
    assert team.members.count() == 1
