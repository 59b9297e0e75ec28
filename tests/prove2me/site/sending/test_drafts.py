"""drafts.js, in a real browser."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connections
from playwright.sync_api import expect

from prove2me.moderation.records import page_of
from tests.browser import chromium_at
from tests.factories import PASSWORD, UserFactory
from tests.missions.factories import make_mission
from tests.prove2me.site.sending.test_in_a_browser import log_in, press
from tests.theorems.factories import make_theorem
from theorems.curation import editing


def stored(page):
    return page.evaluate("JSON.stringify(sessionStorage)")


def never_a_secret(page):
    for path, label, secret in (("/register", "Password", PASSWORD), ("/confirm", "Code", "731942")):
        page.goto(path)
        page.get_by_label("Email").fill("ada@example.org")
        page.get_by_label(label).fill(secret)
        assert secret not in stored(page)
        page.reload()
        expect(page.get_by_label("Email")).to_have_value("ada@example.org")
        expect(page.get_by_label(label)).to_have_value("")


def every_kind_of_field(page, mission):
    page.goto("/profile")
    page.get_by_label("Affiliation").fill("The Analytical Society")
    (age,) = page.get_by_label("Age group").select_option(index=2)
    page.get_by_label("Show my email").check()
    page.reload()
    expect(page.get_by_label("Affiliation")).to_have_value("The Analytical Society")
    expect(page.get_by_label("Age group")).to_have_value(age)
    expect(page.get_by_label("Show my email")).to_be_checked()
    press(page, "Save")
    expect(page.locator(".heading")).to_contain_text("The Analytical Society")
    assert "Analytical" not in stored(page)

    page.goto(f"/missions/{mission.pk}/discussion")
    page.get_by_text("Tags").click()
    page.get_by_label("missing hypothesis").check()
    page.reload()
    expect(page.locator("[name=tags]:checked")).to_have_value("missing_hypothesis")
    expect(page.get_by_label("missing hypothesis")).to_be_visible()


def choose_confirm(page, theorem):
    page.goto(page_of(theorem).replace("change/", "do/audit/"))
    page.get_by_role("radio", name="Confirm").check()
    page.locator("[name=reason]").fill("It is faithful.")
    page.reload()
    expect(page.get_by_role("radio", name="Confirm")).to_be_checked()


@pytest.mark.django_db(transaction=True)
def test_a_reload_keeps_all_but_secrets_and_choices_about_an_older_text(live_server):
    user, mission = UserFactory(moderator=True), make_mission()
    theorem = make_theorem(creator=user)
    with chromium_at(live_server.url) as browser, ThreadPoolExecutor(1) as apart:
        page = browser()
        never_a_secret(page)
        page.goto("/login")
        log_in(page, user)
        every_kind_of_field(page, mission)
        choose_confirm(page, theorem)
        # The ORM cannot run in Playwright's thread.
        apart.submit(editing.edit_description, user, theorem, "It says something else.").result()
        apart.submit(connections.close_all).result()
        page.reload()
        expect(page.locator("[name=reason]")).to_have_value("It is faithful.")
        expect(page.get_by_role("radio", name="Confirm")).not_to_be_checked()
