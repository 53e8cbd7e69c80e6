import os
import shutil

import pytest
from planted import texts, topic
from playwright.sync_api import expect, sync_playwright
from servers import ask, running

import infodemic
from infodemic.desk.store import LabelStore

SCRIPT = '<img src=x onerror="document.title=1"><script>document.title=2</script> poison'
QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture
def page():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not chromium:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        expect.set_options(timeout=30_000)
        yield browser.new_page()
        browser.close()


def press(page, key):
    """Press a key once the page is ready for one, and return the post that was showing."""
    expect(page.locator("body")).to_have_attribute("aria-busy", "false")
    shown = page.locator("#text").text_content()
    page.keyboard.press(key)
    expect(page.locator("body")).to_have_attribute("aria-busy", "false")
    return shown


def test_keyboard_labels_survive_a_killed_server(page, encoder, tmp_path):
    infodemic.adapt([*texts(topic("new", 80)), SCRIPT], out=tmp_path, encoder=encoder)
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    with running("review", tmp_path, "--reviewer", "tester") as (server, port):
        page.goto(url := f"http://127.0.0.1:{port}/")
        answered = [press(page, key) for key in "mfu"]
        expect(page.locator("#reason")).to_contain_text("random")
        expect(page.locator("#score")).to_be_hidden()
        answered.append(press(page, "m"))
        press(page, "z")
        expect(page.locator("#text")).to_have_text(answered[-1])
        press(page, "f")

        page.keyboard.press("/")
        page.keyboard.type("document")  # holds m and u, which must label nothing
        expect(page.locator("#queue li")).to_have_count(1)
        page.locator("#queue button").click()
        expect(page.locator("#text")).to_have_text(SCRIPT)
        assert page.title() == "infodemic review" and page.locator("main img, main script").count() == 0

        search = {"tab": "t", "reviewer": "r", "target": ask(port, "/api/status")[1]["target"]}
        assert ask(port, "/api/queue", search)[0] == 200
        assert ask(port, "/api/queue", search, Origin="http://other.example")[0] == 403
        assert ask(port, "/api/labels.csv", Host="other.example")[0] == 403
        assert (
            ask(port, "/api/answer", search | {"target": "old", "row": 0, "request": "x", "verdict": "unsure"})[0]
            == 409
        )
        server.kill()
        assert "poison" not in "".join(server.communicate())

    press(page, "m")
    expect(page.locator("#problem")).to_contain_text("does not answer")
    expect(page.locator("#text")).to_have_text(SCRIPT)
    with running("review", tmp_path, port=port):
        press(page, "m")
        page.reload()
        expect(page.locator("#counts")).to_have_text("2 misinformation, 2 fine, 1 unsure")
        with page.expect_download() as download:
            page.locator("#export").click()
        assert len(download.value.path().read_text().splitlines()) == 6

    assert [(a.text, a.verdict, bool(a.undone), a.reviewer) for a in LabelStore(tmp_path).history()] == [
        (answered[0], "misinformation", False, "tester"),
        (answered[1], "reliable", False, "tester"),
        (answered[2], "unsure", False, "tester"),
        (answered[3], "misinformation", True, "tester"),
        (answered[3], "reliable", False, "tester"),
        (SCRIPT, "misinformation", False, "tester"),
    ]
    assert all(address.startswith(url) for address in requested)
