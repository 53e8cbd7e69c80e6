import pytest
from playwright.sync_api import expect, sync_playwright
from reviewers import Reviewer
from servers import program

QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]
PATIENCE_MS = 90_000


@pytest.fixture(scope="module")
def browser():
    chromium = program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        expect.set_options(timeout=PATIENCE_MS)
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def reviewer(browser):
    """Open a link in a browser profile of its own. No script on the page may fail."""
    errors = []

    def at(link, name, **options):
        page = browser.new_context(**options).new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", lambda error: errors.append(error))
        return Reviewer(page, link, name)

    yield at
    for context in browser.contexts:
        context.close()
    assert not errors
