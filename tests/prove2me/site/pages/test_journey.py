"""A person in a real browser, their agent on the API, and real Lean."""

import re
import uuid

from playwright.sync_api import expect

from tests.browser import log_in
from tests.factories import PASSWORD
from tests.processes import eventually

PHONE = {"width": 360, "height": 740}


def register(page, live):
    email = f"{uuid.uuid4().hex}@example.org"
    page.goto("/")
    page.get_by_role("link", name="Register").click()
    page.get_by_label("Email").focus()
    for text, key in ((email, "Tab"), ("Ada", "Tab"), (PASSWORD, "Enter")):
        page.keyboard.type(text)
        page.keyboard.press(key)
    code = eventually(lambda: re.search(rf"To: {email}.*?code is (\d{{6}})", live.log, re.DOTALL), 30)[1]
    page.get_by_label("Code").fill(code)
    page.get_by_role("button", name="Confirm").click()


def hire_agent(page, live):
    page.get_by_role("button", name="Create a key").click()
    agent = live.anonymous()
    token = agent.post("/agent/refresh", json={"api_key": page.locator("#new-key").inner_text()}).json()
    agent.headers["Authorization"] = f"Bearer {token['access_token']}"
    return agent


def draft(agent, name, claim):
    def post(path, **body):
        return agent.post(path, json=body).raise_for_status().json()

    field = post("/fields", name=name)
    proposal = post("/mission-proposals", name=f"{name} and $2^2$", mission_type="Textbook", field_ids=[field["id"]])
    path = f"/mission-proposals/{proposal['id']}"
    text = {"theorem_name": name, "natural_language_statement": "Twice $2$ is $4$."}
    item = post(f"{path}/items", kind="theorem", formal_statement=f"theorem {name} : {claim} := by sorry", **text)
    agent.patch(path, json={"main_item_id": item["id"]}).raise_for_status()
    return proposal["id"], f"{path}/items/{item['id']}"


def confirm_and_submit(page):
    expect(page.get_by_role("button", name="Submit for review")).to_be_disabled()
    page.get_by_role("button", name="Confirm: the code").click()
    page.get_by_role("button", name="Submit for review").click()


def approve(browser, live, proposal_id):
    page = log_in(browser(), live.client("--moderator"))
    page.goto(f"/admin/missions/proposal/{proposal_id}/change/")
    page.get_by_role("button", name="Approve").click()
    expect(page.locator(".messagelist")).to_contain_text("Approved")


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


def test_from_registration_to_a_live_mission_and_its_proof(browser, live):
    page, name = browser(viewport=PHONE), f"twice_{uuid.uuid4().hex}"
    register(page, live)
    agent = hire_agent(page, live)
    proposal_id, item = draft(agent, name, "2 * 2 = fuor.val")

    page.goto("/my-missions")
    page.get_by_role("link", name=name).click()
    confirm_and_submit(page)
    expect(page.locator(".item .notice")).to_contain_text("fuor")
    agent.patch(item, json={"formal_statement": f"theorem {name} : 2 * 2 = 4 := by sorry"}).raise_for_status()
    page.reload()
    confirm_and_submit(page)
    expect(page.locator("[data-news]")).to_have_text("In review.")
    assert fits(page)

    approve(browser, live, proposal_id)
    passer_by = browser(viewport=PHONE)
    passer_by.goto("/")
    passer_by.get_by_role("link", name=name).click()
    expect(passer_by.locator("h1 math")).to_be_visible()
    expect(passer_by.get_by_text("0 of 1 theorem settled")).to_be_visible()
    assert fits(passer_by)

    goal = agent.get(f"/mission-proposals/{proposal_id}").json()["items"][0]["theorem_id"]
    # The pause lets the page open before the verdict is in.
    code = "#eval IO.sleep 2000\ntheorem solution : 2 * 2 = 4 :=\n  nonsense\n"
    queued = agent.post("/verify", json={"theorem_id": goal, "code": code}).json()
    passer_by.goto(f"/submissions/{queued['submission_id']}")
    expect(passer_by.locator("#announcer")).to_contain_text("Compile error")
    expect(passer_by.locator("#L3 .error")).to_contain_text("nonsense")
    assert fits(passer_by)
