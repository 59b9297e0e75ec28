"""The system's Chromium, driven by Playwright against the `live` server."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.factories import PASSWORD

NAMES = ["chromium", "chromium-browser", "google-chrome"]
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
PATIENCE_MILLISECONDS = 90_000


def find_chromium():
    return next(filter(None, map(shutil.which, NAMES)), None)


@pytest.fixture
def browser(live):
    with chromium_at(live.url) as open_page:
        yield open_page


@contextmanager
def chromium_at(url):
    """Opens pages, each with cookies of its own: `browser()`, or with Playwright's options for a context.

    The test fails if a script throws or the content security policy blocks something. Playwright's event loop keeps
    Django's ORM from running in the same thread, so it lasts for one test only.
    """
    if not (program := find_chromium()):
        pytest.fail("The browser tests need Chromium on PATH: run 'sudo apt install chromium'.", pytrace=False)
    expect.set_options(timeout=PATIENCE_MILLISECONDS)
    faults = []

    def open_page(**options):
        page = chromium.new_context(base_url=url, **options).new_page()
        page.set_default_timeout(PATIENCE_MILLISECONDS)
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda note: "Content Security Policy" in note.text and faults.append(note.text))
        return page

    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=program, args=[*QUIET, "--no-proxy-server"])
        yield open_page
        chromium.close()
    assert not faults


def log_in(page, client):
    """As the account of a `live.client()`."""
    page.goto("/login")
    page.get_by_label("Email").fill(client.get("/me").json()["email"])
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Log in").click()
    page.wait_for_url("/")
    return page
