"""Two people in real browsers: one at a desk, and one on a phone."""

from playwright.sync_api import expect

from tests.browser import log_in
from tests.lean import unique
from tests.prove2me.site.pages.test_journey import PHONE
from tests.verdict_steps import publish


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def row_of(page, name):
    return page.locator(".members > li", has_text=name)


def assert_fits(page):
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_from_an_invitation_to_leaving(live, browser):
    ada_client, bob_client, names = live.client(), live.client(), [unique("Ada")[:20], unique("Bob")[:20]]
    for client, name in zip((ada_client, bob_client), names, strict=True):
        client.patch("/me", json={"username": name}).raise_for_status()
    ada, bob = log_in(browser(), ada_client), log_in(browser(viewport=PHONE), bob_client)

    ada.locator(".menu summary").click()
    ada.get_by_role("link", name="Teams").click()
    ada.get_by_label("Name of a new team").fill("<b>Primes</b> & gaps")
    press(ada, "Create the team")
    expect(ada.get_by_role("heading", level=1)).to_have_text("<b>Primes</b> & gaps")
    name = unique("gap")
    problem = {"theorem_name": name, "formal_statement": f"theorem {name} : 2 < 3 := by sorry"}
    problem |= {"natural_language_statement": "Two is less.", "team_id": ada.locator("#team-id").inner_text()}
    theorem = f"/theorems/{publish(ada_client, '/submit-problem', problem)['theorem_id']}"
    ada.get_by_label("Username to invite").fill(names[1].lower())
    press(ada, "Find")
    assert_fits(ada)
    press(ada, "Invite")
    expect(row_of(ada, names[1])).to_contain_text("Invited")

    assert bob.goto(theorem).status == 404
    bob.goto("/")
    assert_fits(bob)
    bob.get_by_role("link", name="See the invitation").click()
    assert_fits(bob)
    bob.get_by_role("link", name="Primes").click()
    expect(bob.locator("main")).not_to_contain_text(name)
    assert_fits(bob)
    press(bob, "Accept")
    bob.get_by_role("link", name="What is open").click()
    assert_fits(bob)
    bob.get_by_role("link", name=name).click()
    bob.get_by_label("Lean").fill("theorem solution : 2 < 3 := by decide")
    press(bob, "Submit")
    expect(bob.locator("#verdict")).to_contain_text("Accepted")
    assert_fits(bob)
    bob.get_by_role("link", name="Primes").click()

    row_of(ada, names[0]).get_by_text("Leave…").click()
    press(ada, "Leave the team")
    expect(ada.get_by_role("alert")).to_contain_text("A team needs an owner")
    press(row_of(ada, names[1]), "Make owner")
    expect(ada.locator("#theorems")).to_contain_text("Proved")
    assert_fits(ada)
    bob.reload()
    row_of(bob, names[0]).get_by_text("Remove…").click()
    assert_fits(bob)
    press(bob, "Remove from the team")
    expect(row_of(bob, names[0])).to_have_count(0)
    assert [ada.reload().status, ada.goto(theorem).status] == [404, 404]
