"""A team's proposals, missions and lessons."""

import pytest

from discussions.memory.lessons import credit, finding, writing
from prove2me.accounts.tokens import Access
from prove2me.errors import Invalid
from prove2me.teams import membership
from tests.factories import UserFactory
from tests.missions.factories import approve, make_mission
from tests.theorems.factories import make_failure, make_proof, make_theorem


def test_a_team_runs_a_mission_and_an_owner_releases_it_after_its_captain_has_left(
    api, user, member, team, mailoutbox, django_capture_on_commit_callbacks
):
    goal, aside = make_theorem(creator=member, team=team), make_theorem(creator=member, team=team)
    mission = make_mission(
        member, private=True, team_id=team.pk, goal=goal, others=[aside], milestones=[make_theorem()]
    )
    path, owner, captain = f"/missions/{mission.pk}", api(user), api(member)
    make_proof(goal, author=user)
    assert owner.post(f"{path}/comments", {"body_md": "Done."}).status_code == 201
    assert [row["user_id"] for row in captain.get(f"{path}/leaderboard").json()["rows"]] == [str(user.pk)]
    assert owner.get(f"/missions?team_id={team.pk}").json()["total"] == 1
    step = f"/milestones/{mission.milestones.get().pk}"
    own = make_theorem(creator=member, private=True)
    assert captain.patch(step, {"theorem_id": str(own.pk)}).json()["code"] == "private_theorem"
    captain.patch(step, {"title": "Renamed"})
    assert captain.post(f"{path}/make-public").json()["code"] == "not_team_owner"

    membership.remove(user, team, member.pk)
    assert owner.post(f"{path}/make-public").json()["made_public"] == [str(goal.pk)]
    with django_capture_on_commit_callbacks(execute=True):
        approve(mission.proposal)
    assert [each.to for each in mailoutbox] == [[user.email]]
    assert captain.get(path).json()["team_id"] is None
    assert [each.get(f"/mission-proposals/{mission.proposal_id}").status_code for each in (owner, captain)] == [
        200,
        404,
    ]
    assert ["Renamed" in each.get(f"{step}/history").text for each in (owner, captain)] == [True, False]


def test_a_proposal_holds_only_what_its_readers_see_and_only_an_owner_takes_it_out(api, user, member, team):
    def start(client, **audience):
        reply = client.post("/mission-proposals", {"name": "Plan", "mission_type": "Textbook", **audience}).json()
        return f"/mission-proposals/{reply['id']}"

    def refer(client, path, theorem):
        return client.post(f"{path}/items", {"kind": "reference", "theorem_id": str(theorem.pk)}).json().get("code")

    client, to_team, ours = api(member), {"team_id": str(team.pk)}, make_theorem(creator=user, team=team)
    shared, own, secret = start(client, **to_team), start(client), make_theorem(creator=member, private=True)
    assert api(user).get(shared).json()["visibility"] == "private"
    assert [refer(client, shared, each) for each in (ours, secret)] == [None, "private_theorem"]
    assert [refer(client, own, each) for each in (ours, secret)] == ["private_theorem", None]
    assert client.patch(own, to_team).json()["code"] == "private_item"
    assert client.patch(shared, {"private": False}).json()["code"] == "contradictory_privacy"
    assert client.patch(shared, {"private": False, "team_id": None}).json()["code"] == "not_team_owner"
    assert client.patch(start(client), to_team).json()["visibility"] == "private"
    owners = start(api(user), **to_team)
    assert api(user).patch(owners, {"private": False, "team_id": None}).json()["visibility"] == "public"


def test_a_lesson_shows_to_those_who_see_all_its_theorems_and_scores_only_on_what_they_see(user, member, team):
    ours, own = make_theorem(creator=user, team=team), make_theorem(creator=member, private=True)
    writer = Access(member, None)
    shared, mixed = writing.write(writer, "Induct.", [ours.pk]), writing.write(writer, "Both.", [ours.pk, own.pk])
    assert [set(finding.visible_lessons(each)) for each in (member, user, UserFactory())] == [
        {shared, mixed},
        {shared},
        set(),
    ]
    assert finding.visible_versions(user).get().lesson == shared
    with pytest.raises(Invalid):
        writing.merge(writer, [shared.pk, mixed.pk], "All.")

    for attempt in (make_proof(ours, author=user), make_failure(make_theorem(creator=user, private=True))):
        writing.follow(Access(user, None), attempt, [shared.pk])
    assert credit.standings([shared.pk])[shared.pk].score == credit.START + credit.SUCCESS
    membership.remove(user, team, member.pk)
    assert not finding.visible_lessons(member).exists()
