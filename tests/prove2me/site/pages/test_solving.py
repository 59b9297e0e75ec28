"""A solver in a real browser, with real Lean."""

import uuid
from urllib.parse import urlsplit

from playwright.sync_api import expect

from tests.browser import log_in

PHONE = {"width": 360, "height": 740}


def publish(client, claim):
    name = f"claim_{uuid.uuid4().hex}"
    problem = {"theorem_name": name, "formal_statement": f"theorem {name} {claim} := by sorry"}
    queued = client.post("/submit-problem", json={"problems": [problem | {"natural_language_statement": "It holds."}]})
    job = client.get(f"/publish-jobs/{queued.raise_for_status().json()['jobs'][0]['job_id']}?wait=60").json()
    assert job["status"] == "PUBLISHED", job
    return name, job["theorem_id"]


def test_try_a_proof_see_its_goal_submit_it_and_download_the_certificate(browser, live):
    client = live.client()
    _, theorem_id = publish(client, "(n : Nat) : n + 0 = n")
    page = log_in(browser(viewport=PHONE), client)
    page.goto(f"/theorems/{theorem_id}")
    page.get_by_role("button", name="Check").click()
    editor = page.get_by_label("Lean", exact=True)
    page.wait_for_url("**/prove?check=*")
    # While Lean is at work, or just after: the result must not replace it.
    proof = editor.input_value().replace("by sorry", "rfl")
    editor.fill(proof)
    expect(page.locator("#result .goal")).to_contain_text("⊢ n + 0 = n")
    expect(editor).to_have_value(proof)
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    page.get_by_role("button", name="Check").click()
    expect(page.locator("#result")).to_contain_text("It would be accepted.")
    page.get_by_role("button", name="Submit").click()
    expect(page.locator("#verdict")).to_contain_text("Accepted.")
    page.goto(f"/theorems/{theorem_id}")
    with page.expect_download() as download:
        page.get_by_role("link", name="Certificate").click()
    assert download.value.suggested_filename.endswith(".zip")


def test_zoom_drag_find_and_trace_in_a_graph(browser, live):
    client = live.client()
    (lemma, lemma_id), (_, goal_id) = publish(client, ": True"), publish(client, ": True ∧ True")
    code = f"import Theorems.Thm_{lemma}\ntheorem solution : True ∧ True := ⟨{lemma}, {lemma}⟩"
    sent = client.post("/verify", json={"theorem_id": goal_id, "code": code}).json()
    assert client.get(f"/verify?submission_id={sent['submission_id']}&wait=60").json()["status"] == "SKETCH_ACCEPTED"
    page = browser(viewport=PHONE)
    page.goto(f"/theorems/{goal_id}")
    svg, frame, box = page.locator(".graph svg"), page.locator(".graph .scroll"), page.locator(".graph a.ready")
    page.get_by_label("Find a lemma").fill(lemma)
    expect(box).to_contain_class("found")
    fitted = svg.bounding_box()["width"]
    page.get_by_label("Zoom in").click()
    assert svg.bounding_box()["width"] > 1.5 * fitted
    box.hover()
    expect(page.locator(".graph .lit")).to_have_count(1)
    before, place = frame.evaluate("frame => frame.scrollLeft"), frame.bounding_box()
    page.mouse.down()
    page.mouse.move(place["x"] + place["width"] - 20, box.bounding_box()["y"] + 20, steps=4)
    page.mouse.up()
    assert frame.evaluate("frame => frame.scrollLeft") < before
    page.get_by_role("button", name="Fit").click()
    box.press("Enter")
    page.wait_for_url(f"**/theorems/{lemma_id}")
    expect(page.locator("#users a")).to_have_attribute("href", f"/theorems/{goal_id}")


def test_a_pending_page_gets_its_verdict_across_a_restart_of_the_server(browser, live):
    client, page = live.client(), browser()
    _, theorem_id = publish(client, ": 1 = 1")
    port = str(urlsplit(live.url).port)
    try:
        live.stop()
        live.start("--port", port, "--workers", "0")
        sent = client.post("/verify", json={"theorem_id": theorem_id, "code": "theorem solution : 1 = 1 := rfl"}).json()
        page.goto(f"/submissions/{sent['submission_id']}")
        expect(page.locator("#verdict")).to_contain_text("Pending.")
        with page.expect_event("requestfailed"):
            live.stop()
        expect(page.locator("#verdict")).to_contain_text("Pending.")
    finally:
        live.stop()
        live.start("--port", port)
    # Only the page's own script fills this in, so there was no reload.
    expect(page.locator("#announcer")).to_contain_text("Accepted.")
