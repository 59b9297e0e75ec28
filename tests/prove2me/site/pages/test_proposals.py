from missions.proposals import items, launching
from tests.documents import Document
from tests.missions.factories import make_mission, make_proposal, make_submitted, send_back
from tests.theorems.factories import make_failure, make_theorem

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
    form = Document(client.get(f"/proposals/{mission.proposal_id}").text).hidden_fields
    assert "The release is in review" in press(client, mission.proposal, "release", **form)
    assert visit().get(f"/theorems/{mission.goal_id}").status_code == 200
    assert "for you alone" in press(client, mission.proposal, "withdraw")
    assert "none to withdraw" in press(client, mission.proposal, "withdraw")


def test_the_release_shows_a_submissions_status_as_every_page_does(visit, user):
    mission = make_mission(user, private=True)
    make_failure(mission.goal)
    text = Document(visit(user).get(f"/proposals/{mission.proposal_id}").text).text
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
