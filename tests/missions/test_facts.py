"""Whoever decides has the facts on the page: the captain on the proposal's, and the moderator on the review page."""

from discussions import comments
from missions import captaincy, resources
from missions.proposals import items, launching, releases
from prove2me.accounts.models import User
from prove2me.moderation.records import page_of
from tests.documents import Document
from tests.forms import Form, browser_of
from tests.missions.factories import make_mission, make_proposal, make_submitted, send_back
from tests.queries import assert_queries_do_not_grow
from tests.theorems.factories import make_definition, make_proof, make_theorem
from theorems.curation import deprecation, editing


def audit_page(proposal):
    return browser_of(proposal.owner).get(f"/proposals/{proposal.pk}").text


def put_theorem(proposal, name, claim, preamble=""):
    statement = f"theorem {name} : {claim} := by sorry"
    items.put_draft(proposal, "theorem", name, formal_statement=statement, description="So.", preamble=preamble)


def test_a_check_blames_only_the_draft_at_fault_and_shows_what_lean_read(api, user, work):
    proposal = make_proposal(user)
    notion, _ = items.put_draft(proposal, "definition", "size", preamble="def size : Nat := fuor")
    put_theorem(proposal, "uses_it", "size.succ = 5", "import Definitions.Def_size")
    put_theorem(proposal, "apart", "∀ n, n + 17 = 17 + n")

    def check():
        form = Form(browser_of(user), f"/proposals/{proposal.pk}", "Only check")
        form.address = f"/proposals/{proposal.pk}/check"
        form.send()
        work()
        return audit_page(proposal)

    page = check()
    assert (page.count("Not published."), page.count("imports a draft that has an error")) == (1, 1)
    assert "∀ (n : Nat), n + (17 : Nat) = (17 : Nat) + n" in Document(page).text
    items.edit_draft(proposal, notion.pk, preamble="def size : Nat := 4")
    page = audit_page(proposal)
    assert not [each for each in ("notice bad", "has an error") if each in page]
    # The goal's alone, which is published.
    assert page.count('class="checked"') == 1
    assert check().count('class="checked"') == 3


def test_a_stopped_check_is_no_fault_of_a_draft(api, user):
    proposal = make_proposal(user)
    put_theorem(proposal, "a", "True")
    launching.check(proposal)
    launching.stop(proposal)
    page = audit_page(proposal)
    assert ("Lean did not finish" in page, "notice bad" in page) == (True, False)


def test_a_confirmation_is_undone_on_the_page_or_through_the_api(api, user):
    proposal = make_proposal(user, others=[make_theorem()])
    assert "1 of 2 left" in Form(browser_of(user), f"/proposals/{proposal.pk}", "Undo").double_click().text
    path = f"/mission-proposals/{proposal.pk}/items/{proposal.goal_id}/confirm"
    assert api(user, agent=True).delete(path).status_code == 403
    assert api(user).delete(path).json()["confirmed"] is False
    assert "2 of 2 left" in audit_page(proposal)


def test_both_pages_show_statuses_and_the_definitions_in_use(user, desk):
    deep = make_definition("deep_notion")
    goal = make_theorem(imports=[make_definition(imports=[deep])])
    make_proof(goal)
    proposal = make_proposal(user, goal=goal)
    draft = make_proposal(user)
    put_theorem(draft, "a", "True", f"import {deep.module_name}")
    launching.submit(proposal)
    for page in (audit_page(proposal), audit_page(draft), desk.client.get(page_of(proposal)).text):
        assert "def deep_notion := 0" in Document(page).text
    assert ">Proved<" in audit_page(proposal)


def test_after_a_send_back_both_see_what_has_changed(user, desk):
    goal, dropped = make_theorem(creator=user, description="For <b>some</b> n."), make_theorem("dropped")
    proposal = make_submitted(user, goal=goal, others=[dropped])
    send_back(proposal)
    page = audit_page(proposal)
    assert ("sent this back" in page, "No text has changed" in page, "All is confirmed" in page) == (True, True, False)
    editing.edit_description(user, goal, "For all n.")
    items.remove(proposal, proposal.items.get(theorem=dropped).pk)
    items.add_reference(proposal, make_theorem("added"))
    items.confirm(proposal, dict.fromkeys(proposal.item_order))
    captains = audit_page(proposal)
    launching.submit(proposal)
    for page in (captains, desk.client.get(page_of(proposal)).text):
        text = Document(page).text
        for change in (f"{goal.name}: changed", "-For <b>some</b> n.", "+For all n.", "added: new", "dropped: removed"):
            assert change in text
        assert "The description: changed" not in text


def test_a_release_shows_the_mission_as_it_is_now(user, desk):
    mission = make_mission(user, private=True, name="Old name")
    captaincy.edit(user, mission, name="New name")
    comments.post(user, mission, "A rude remark.")
    resources.add(user, mission, title="A paper", url="https://example.org", type="paper")
    releases.request(user, mission)
    form = Form(browser_of(desk.user), page_of(mission.proposal), "Send back")
    comments.post(user, mission, "A later remark.")
    page = form.send(decision="approve").text
    assert all(each in page for each in ("changed since you read it", "A rude remark.", "A later remark.", "A paper"))
    send_back(mission.proposal)
    page = audit_page(mission.proposal) + browser_of(user).get("/my-missions").text
    assert ("Old name" in page, "notice good" in page, "The release was sent back" in page) == (False, False, True)


def test_the_moderator_is_warned_of_a_suspended_captain_and_a_deprecated_goal(user, desk):
    goal = make_theorem(creator=user)
    proposal = make_submitted(user, goal=goal)
    assert "caution" not in desk.client.get(page_of(proposal)).text
    deprecation.set_deprecated(user, goal, True)
    User.objects.filter(pk=user.pk).update(is_active=False)
    page = desk.client.get(page_of(proposal)).text
    assert ("captain is suspended" in page, "goal is deprecated" in page) == (True, True)


def test_queries_do_not_grow_with_the_statements(user, desk):
    proposal = make_submitted(user)
    send_back(proposal)

    def add_item():
        item = items.add_reference(proposal, make_theorem(imports=[make_definition()]))
        items.put_milestone(proposal, item.pk, "A step", "Take it.")
        items.confirm(proposal, {item.pk: None})

    def add_item_in_review():
        type(proposal).objects.update(status="Changes requested")
        add_item()
        type(proposal).objects.update(status="In review")

    assert_queries_do_not_grow(browser_of(user), f"/proposals/{proposal.pk}", add_item)
    assert_queries_do_not_grow(desk.client, page_of(proposal), add_item_in_review)
