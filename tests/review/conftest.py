import pytest
from playwright.sync_api import expect, sync_playwright
from reviewers import Reviewer
from servers import program

QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]
PATIENCE_MS = 20_000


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

    def opened(link, name, at="label.html", **options):
        page = browser.new_context(**options).new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", lambda error: errors.append(error))
        return Reviewer(page, link, name, at)

    yield opened
    for context in browser.contexts:
        context.close()
    assert not errors
