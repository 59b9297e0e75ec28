from discussions import comments
from missions.proposals import items, launching
from tests.documents import Document
from tests.factories import UserFactory
from tests.missions.factories import make_mission, make_proposal, make_submitted, send_back
from tests.prove2me.teams.factories import make_team
from tests.theorems.factories import make_definition, make_failure, make_proof, make_theorem

DRAFT = {"formal_statement": "theorem a : True := by sorry", "description": "It holds."}


def seen_on(client, proposal):
    page = Document(client.get(f"/proposals/{proposal.pk}").text)
    return [field["value"] for _, field in page.elements if field.get("name") == "seen"]


def press(client, proposal, button, **form):
    return client.post(f"/proposals/{proposal.pk}/{button}", form, follow=True).text


def test_a_confirmation_of_an_older_version_is_refused(visit, user):
    client, proposal = visit(user), make_proposal(user)
    item, _ = items.put_draft(proposal, "theorem", "a", **DRAFT, readback="It is trivial.", readback_model="a model")
    seen = seen_on(client, proposal)
    items.edit_draft(proposal, item.pk, formal_statement="theorem a : False := by sorry")
    page = press(client, proposal, "confirm", seen=seen)
    assert "has changed since you read it" in page
    assert "It is trivial." not in page
    assert "The form is damaged" in press(client, proposal, "confirm", seen="x")
    assert "All is confirmed" in press(client, proposal, "confirm", seen=seen_on(client, proposal))


def test_confirming_all_references_leaves_drafts_and_later_references_alone(visit, user):
    client, proposal = visit(user), make_proposal(user)
    draft, _ = items.put_draft(proposal, "theorem", "a", **DRAFT)
    for _ in range(2):
        items.add_reference(proposal, make_theorem())
    all_references = seen_on(client, proposal)[:2]
    later = items.add_reference(proposal, make_theorem())
    press(client, proposal, "confirm", seen=all_references)
    assert {item for item in proposal.items.all() if not item.is_confirmed} == {draft, later}


def test_the_owner_reads_the_report_and_the_flags(visit, user):
    proposal = make_submitted(user)
    send_back(proposal, "Mind the *empty* set.", audits={proposal.goal.theorem_id: ("flag", "Too weak.")})
    text = Document(visit(user).get(f"/proposals/{proposal.pk}").text).text
    assert "Mind the empty set." in text
    assert "Too weak." in text


def test_a_private_mission_is_released_and_withdrawn(visit, user):
    client, mission = visit(user), make_mission(user, private=True)
    page = f"/proposals/{mission.proposal_id}"
    assert f"{page}/release" in Document(client.get(page).text).values("href")
    form = Document(client.get(f"{page}/release").text).hidden_fields
    assert "The release is in review" in press(client, mission.proposal, "release", **form)
    assert client.get(f"{page}/release")["Location"] == page
    assert visit().get(f"/theorems/{mission.goal_id}").status_code == 200
    assert "for you alone" in press(client, mission.proposal, "withdraw")
    assert "none to withdraw" in press(client, mission.proposal, "withdraw")


def test_the_release_shows_a_submissions_status_as_every_page_does(visit, user):
    mission = make_mission(user, private=True)
    make_failure(mission.goal)
    text = Document(visit(user).get(f"/proposals/{mission.proposal_id}/release").text).text
    assert (f"Submission on {mission.goal.name}" in text, "Compile error" in text) == (True, True)


def test_a_finding_is_named_beside_the_button_that_submits(visit, user):
    proposal = make_proposal(user)
    proposal.items.update(findings=[{"kind": "false", "message": "The statement is false."}])
    above_the_button = visit(user).get(f"/proposals/{proposal.pk}").text.partition("Submit for review")[0]
    assert "Read what Lean found" in above_the_button
    assert f"#item-{proposal.goal_id}" in above_the_button


def test_the_owner_stops_a_check(visit, user):
    client, proposal = visit(user), make_proposal(user)
    items.put_draft(proposal, "theorem", "a", **DRAFT)
    launching.check(proposal)
    assert f"/proposals/{proposal.pk}/stop" in client.get(f"/proposals/{proposal.pk}").text
    assert "Lean is stopped" in press(client, proposal, "stop")
    assert "nothing to cancel" in press(client, proposal, "stop")


def test_only_an_owner_of_the_team_is_offered_the_release(visit, user):
    team = make_team(UserFactory(), user)
    mission = make_mission(user, private=True, team_id=team.pk, goal=make_theorem(creator=user, team=team))
    page = f"/proposals/{mission.proposal_id}"
    assert f"{page}/release" not in visit(user).get(page).text
    assert visit(user).get(f"{page}/release").status_code == 403


def test_a_long_proposal_is_confirmed_page_by_page(visit, user, monkeypatch):
    monkeypatch.setattr("prove2me.site.pages.proposals.ITEMS_SHOWN", 2)
    client, proposal = visit(user), make_proposal(user, others=[make_theorem() for _ in range(3)])
    proposal.items.update(confirmed_digest="")
    page, (_, _, third, fourth) = f"/proposals/{proposal.pk}", proposal.item_order
    assert str(third) not in client.get(page).text
    following = client.post(f"{page}/confirm", {"seen": seen_on(client, proposal)[:2]})["Location"]
    assert following == f"{page}?items=2#item-{third}"
    assert following in Document(client.get(page).text).values("href")
    second = client.get(following).text
    assert (f'id="item-{third}"' in second, "2 of 4 left to confirm" in second) == (True, True)
    assert client.post(f"{page}/items/{fourth}/unconfirm")["Location"] == f"{page}?items=2#item-{fourth}"


def test_the_definitions_under_a_proposal_are_paged(visit, user, monkeypatch):
    monkeypatch.setattr("prove2me.site.pages.proposals.ITEMS_SHOWN", 1)
    goal = make_theorem(imports=[make_definition("notion_one"), make_definition("notion_two")])
    page = f"/proposals/{make_proposal(user, goal=goal).pk}"
    shown = [visit(user).get(f"{page}?definitions={number}").context["definitions"] for number in (1, 2)]
    assert [[each.name for each in listed] for listed in shown] == [["notion_one"], ["notion_two"]]


def test_each_list_of_a_release_is_paged_and_the_button_publishes_them_whole(visit, user, monkeypatch):
    monkeypatch.setattr("prove2me.site.pages.private_work.ROWS_SHOWN", 1)
    client, mission = visit(user), make_mission(user, private=True)
    lemma = make_theorem("last_lemma", creator=user, private=True)
    make_proof(mission.goal, premises=[lemma])
    make_failure(mission.goal, explanation="Last attempt.")
    comments.post(user, mission, "Last word.")
    page = f"/proposals/{mission.proposal_id}/release"
    first = Document(client.get(page).text)
    for key, text in {"theorems": "last_lemma", "attachments": "Last attempt.", "later": "Last word."}.items():
        assert text not in first.text
        assert f"?{key}=2#{key}" in first.values("href")
        assert text in client.get(f"{page}?{key}=2").text
    client.post(page, first.hidden_fields)
    assert visit().get(f"/theorems/{lemma.pk}").status_code == 200
