"""What only a browser shows: real double clicks, reloads and Back, on a desktop and on a phone. It needs no Lean."""

import pytest
from playwright.sync_api import expect

from discussions import comments
from missions import resources
from missions.models import Review
from missions.proposals import items, launching
from prove2me.accounts.models import ApiKey
from prove2me.moderation.records import page_of
from tests.browser import chromium_at
from tests.factories import PASSWORD, UserFactory
from tests.missions.factories import make_mission, make_submitted, send_back
from tests.theorems.factories import make_definition, make_pending, make_theorem
from theorems.curation import editing

SIZES = [{"width": 1280, "height": 800}, {"width": 360, "height": 740}]


def press(page, label):
    page.get_by_role("button", name=label, exact=True).first.click()


def press_twice(page, label):
    """The second press comes while the server works on the first."""
    button = page.get_by_role("button", name=label, exact=True)
    button.evaluate("button => { button.click(); setTimeout(() => button.click(), 5) }")


def log_in(page, user):
    page.get_by_label("Email").fill(user.email)
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Log in")
    expect(page.locator(".menu")).to_be_visible()


def assert_fits(page):
    page.wait_for_load_state()
    for size in SIZES:
        page.set_viewport_size(size)
        assert page.evaluate("document.documentElement.scrollWidth") <= size["width"], page.url


def discuss(page, user, mission):
    page.goto(f"/missions/{mission.pk}/discussion")
    box = page.get_by_label("Comment", exact=True)
    box.fill("Try induction on $n$.")
    page.reload()
    page.get_by_role("link", name="Resources").click()
    page.go_back()
    expect(box).to_have_value("Try induction on $n$.")
    page.get_by_text("Tags").click()
    page.get_by_label("missing hypothesis").check()
    press_twice(page, "Post")
    expect(page.locator(".remark")).to_have_count(2)
    expect(box).to_have_value("")
    assert_fits(page)

    page.get_by_role("link", name="Reply", exact=True).last.click()
    page.get_by_label("Reply").fill("It fails at zero.")
    page.context.clear_cookies(name="sessionid")
    press(page, "Post")
    expect(page.locator(".typed")).to_contain_text("It fails at zero.")
    assert_fits(page)
    log_in(page, user)
    assert_fits(page)
    press(page, "Send it now")
    page.get_by_role("link", name="Edit").click()
    page.get_by_label("Comment", exact=True).fill("It fails at one.")
    assert_fits(page)
    press(page, "Save")
    page.get_by_text("Delete…").click()
    assert_fits(page)
    press(page, "Delete for good")
    expect(page.locator(".remark")).to_have_count(2)


def vote_and_edit_the_profile(page, mission):
    for path in (f"/theorems/{mission.goal_id}", f"/missions/{mission.pk}/resources"):
        page.goto(path)
        press_twice(page, "Vote up")
        expect(page.locator(".vote")).to_contain_text("1 vote")
        assert_fits(page)
    page.goto("/profile")
    page.get_by_label("Affiliation").fill("The Analytical Society")
    assert_fits(page)
    press(page, "Save")
    expect(page.locator(".heading")).to_contain_text("The Analytical Society")
    page.goto("/keys")
    press_twice(page, "Create a key")
    expect(page.locator("#new-key")).to_contain_text("p2m_")
    page.reload()


def review(page, user, proposal, goal):
    page.goto(page_of(proposal))
    page.get_by_label("Report").fill("Still too weak.")
    page.reload()
    assert_fits(page)
    slower = page.context.new_page()
    slower.goto(page_of(proposal))
    press_twice(page, "Send back")
    expect(page.locator(".messagelist")).to_contain_text("Sent back")
    slower.get_by_role("region", name=goal.name).get_by_label("Comment").fill("Is it vacuous?")
    press(slower, "Approve")
    expect(slower.locator(".typed")).to_contain_text("Is it vacuous?")
    assert_fits(slower)
    for path in ("/admin/admin/logentry/", "/admin/theorems/job/", page_of(user)):
        page.goto(path)
        assert_fits(page)


@pytest.mark.django_db(transaction=True)
def test_writing_and_reviewing(live_server):
    user = UserFactory(username="Ada", admin=True)
    mission = make_mission(name="Sums of squares")
    comments.post(UserFactory(), mission, "Does it hold for $n = 0$?", tags=["proof_gap"])
    resources.add(user, mission, title="A survey", url="https://example.org/survey", type="paper")
    goal = make_theorem(creator=user, description="For some $n$.", imports=[make_definition()])
    proposal = make_submitted(user, goal=goal)
    send_back(proposal, "Say which $n$.")
    editing.edit_description(user, goal, "For all $n$.")
    items.confirm(proposal, {proposal.goal_id: None})
    launching.submit(proposal)
    make_pending(goal)

    with chromium_at(live_server.url) as browser:
        page = browser()
        page.goto("/login")
        log_in(page, user)
        discuss(page, user, mission)
        vote_and_edit_the_profile(page, mission)
        review(page, user, proposal, goal)
        page.goto(f"/proposals/{proposal.pk}")
        press(page, "Undo the confirmation")
        expect(page.get_by_text("1 of 1 left to confirm")).to_be_visible()
        assert_fits(page)

    assert ApiKey.objects.count() == 1
    assert Review.objects.get(proposal=proposal, round=2).report == "Still too weak."
