"""The review page."""

import uuid

from playwright.sync_api import expect

from missions.models import Review
from missions.proposals import launching, releases
from prove2me.moderation.records import page_of
from tests.browser import log_in
from tests.documents import Document
from tests.factories import UserFactory
from tests.missions.factories import make_mission, make_submitted, send_back
from tests.moderators import Desk, refusal
from tests.theorems.factories import make_theorem
from theorems.models import Audit


def test_the_queue_is_oldest_first_and_has_releases_under_their_present_name(api, user, desk):
    mission = make_mission(user, private=True, name="Never submitted")
    make_submitted(name="First")
    api(user).patch(f"/missions/{mission.pk}", {"name": "Second"})
    releases.request(user, mission)
    queue, page = desk.client.get("/admin/missions/proposal/").text, desk.client.get(page_of(mission.proposal)).text
    assert queue.index(">First<") < queue.index(">Second<")
    assert "Never submitted" not in queue + page
    assert desk.decide(mission.proposal).status_code == 302
    assert api(UserFactory()).get(f"/missions/{mission.pk}").json()["visibility"] == "public"


def test_a_refusal_keeps_what_was_typed_and_saves_nothing(desk):
    goal = make_theorem()
    proposal, remark = make_submitted(goal=goal), {f"comment_{goal.pk}": "Is it vacuous?"}
    reply = desk.decide(proposal, report="Nearly.", **remark)
    assert "confirm or flag" in refusal(reply)
    assert "Nearly." in reply.text
    assert "Is it vacuous?" in reply.text
    assert "needs a report" in refusal(desk.decide(proposal, "request_changes", **{f"opinion_{goal.pk}": "flag"}))
    assert "your own" in refusal(desk.decide(make_submitted(desk.user)))
    assert not Audit.objects.exists()
    assert not Review.objects.exists()


def test_the_slower_moderator_decides_nothing_and_gets_their_report_back(desk):
    proposal = make_submitted()
    late = Document(desk.client.get(page_of(proposal)).text).hidden_fields | {
        "decision": "approve",
        "report": "Splendid.",
    }
    send_back(proposal)
    assert "Splendid." in desk.client.post(page_of(proposal), late, follow=True).text
    launching.submit(proposal)
    reply = desk.client.post(page_of(proposal), late)
    assert "changed since you read it" in refusal(reply)
    assert "Splendid." in reply.text
    assert [review.decision for review in Review.objects.all()] == ["request_changes"]
    assert Desk(UserFactory(moderator=True)).decide(proposal).status_code == 302


def test_send_back_correction_and_approval_in_a_browser(browser, live):
    captain, name = live.client(), f"squares_{uuid.uuid4().hex}"

    def post(path, **body):
        return captain.post(path, json=body).raise_for_status().json()

    def submit(theorem, claim):
        text = {"natural_language_statement": "Every $n$ has $n \\le n^2$.", "readback_model": "a-model"}
        text |= {"theorem_name": theorem, "formal_statement": f"theorem {theorem} {claim} := by sorry"}
        item = post(f"{path}/items", kind="theorem", readback="It bounds $n$.", **text)
        captain.patch(path, json={"main_item_id": item["id"]}).raise_for_status()
        post(f"{path}/items/{item['id']}/confirm")
        post(f"{path}/submit")
        assert captain.get(f"{path}?wait=60").json()["status"] == "In review"
        page.goto("/admin/")
        page.get_by_role("link", name="Open the review queue").click()
        page.get_by_role("link", name=name).click()
        return item["id"], page.get_by_role("region", name=theorem)

    field = post("/fields", name=name)
    proposal = post("/mission-proposals", name=name, mission_type="Textbook", field_ids=[field["id"]])
    path = f"/mission-proposals/{proposal['id']}"
    page = log_in(browser(), live.client("--moderator"))

    first, statement = submit(f"{name}_a", "(n : Fin 1) : n ≤ n * n")
    expect(statement).to_contain_text("∀ (n : Fin (1 : Nat)), n ≤ n * n")
    expect(statement.locator("math")).to_have_count(3)
    statement.get_by_label("Flag").check()
    statement.get_by_label("Comment").fill("This is about one number.")
    page.get_by_label("Report").fill("State it for all natural numbers.")
    page.get_by_role("button", name="Send back").click()
    expect(page.locator(".messagelist")).to_contain_text("Sent back")
    returned = captain.get(path).json()
    assert (returned["status"], returned["reviews"][0]["report"]) == (
        "Changes requested",
        "State it for all natural numbers.",
    )
    assert returned["items"][0]["flags"][0]["comment"] == "This is about one number."

    captain.delete(f"{path}/items/{first}").raise_for_status()
    _, statement = submit(f"{name}_b", "(n : Nat) : n ≤ n * n")
    expect(page.locator(".round").first).to_contain_text("State it for all natural numbers.")
    statement.get_by_label("Confirm").check()
    page.get_by_role("button", name="Approve").click()
    expect(page.locator(".messagelist")).to_contain_text("Approved")
    mission = live.client().get(f"/missions/{captain.get(path).json()['mission_id']}").json()
    assert mission["main_theorem"]["theorem_name"] == f"{name}_b"
