from missions import milestones
from tests.factories import UserFactory
from tests.missions.factories import make_mission
from tests.projects.factories import make_piece, make_project, make_push
from tests.prove2me.teams.factories import make_team
from tests.prove2me.teams.test_work import readers
from tests.theorems.factories import make_definition, make_failure, make_pending, make_proof, make_theorem
from theorems.access import visible_descriptions, visible_theorems
from theorems.curation import editing


def share(client, theorem, team, **options):
    return client.post(f"/theorems/{theorem.pk}/share", {"team_id": str(team.pk), **options}).json()


def ids(*work):
    return sorted(str(each.pk) for each in work)


def test_it_takes_along_what_the_theorem_rests_on_and_nothing_else(api, user, member, team):
    own = {"creator": member, "private": True}
    notion, aside, lemma = make_definition(**own), make_definition(**own), make_theorem(**own)
    goal, public = make_theorem(imports=[notion], description="Secret", tags=["lab"], **own), make_theorem()
    editing.edit_description(member, goal, "Clean")
    sketch, plain = make_proof(goal, premises=[lemma, public]), make_failure(goal)
    telling = make_failure(goal, imports=[aside])

    assert share(api(member), goal, team)["shared"] == ids(goal, notion, lemma)
    assert set(visible_theorems(user)) == {goal, notion, lemma, public}
    assert [readers(each, user, member) for each in (sketch, plain, telling)] == [[user, member]] * 2 + [[member]]
    assert not visible_descriptions(user).exists()
    assert api(user).get("/tags").json()["tags"] == [{"name": "lab", "count": 1}]
    assert share(api(member), goal, team)["shared"] == []
    assert share(api(member), aside, team)["shared"] == ids(aside)
    assert readers(telling, user, UserFactory()) == [user]


def test_what_rests_on_it_is_named_and_goes_along_only_with_cascade(api, user, member, team):
    own = {"creator": member, "private": True}
    notion, step = make_definition(**own), make_theorem(**own)
    goal, sibling, above = (
        make_theorem(imports=[notion], **own),
        make_theorem(imports=[notion], **own),
        make_theorem(**own),
    )
    make_proof(above, premises=[sibling])
    mission = make_mission(member, private=True, goal=above)
    milestones.create(member, mission, "A step", "Take it.", theorem_id=step.pk)

    refusal = share(api(member), goal, team)
    assert (refusal["code"], refusal["theorem_ids"]) == ("still_needed", ids(sibling))
    assert mission.name in share(api(member), step, team)["error"]
    assert not visible_theorems(user).exists()
    assert share(api(member), goal, team, cascade=True)["shared"] == ids(notion, goal, sibling, above, step)
    assert api(user).get(f"/missions/{mission.pk}").json()["team_id"] == str(team.pk)
    assert api(user).get(f"/mission-proposals/{mission.proposal_id}").status_code == 200


def test_a_teams_work_cannot_move_and_a_pending_proof_must_finish(api, member, team):
    assert share(api(member), make_theorem(creator=member, team=team), make_team(member))["code"] == "not_shareable"
    waiting = make_pending(make_theorem(creator=member, private=True)).theorem
    assert share(api(member), waiting, team)["code"] == "submission_pending"


def test_a_project_goes_to_the_team_whole_or_not_at_all(api, user, member, team):
    project = make_project(member)
    first, second = make_piece(project).theorem, make_piece(project).theorem
    assert "the project “demo”" in share(api(member), first, team)["error"]
    for obstacle, code in ((make_project(user, team=team), "name_taken"), (make_push(project), "push_pending")):
        assert share(api(member), first, team, cascade=True)["code"] == code
        assert not visible_theorems(user).exists()
        obstacle.delete()
    assert share(api(member), first, team, cascade=True)["shared"] == ids(first, second)
    assert api(user).get(f"/projects/{project.pk}").json()["team_id"] == str(team.pk)
