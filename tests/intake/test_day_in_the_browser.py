"""A desk's first day, from an empty folder, with nothing but the page."""

import csv
import json
import re
import zipfile
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright
from servers import program, serving

import infodemic

EXAMPLES = Path(__file__).parents[2] / "examples"
MARKUP = "<img src=x onerror=alert(1)>"
DROPPED = "([name, text]) => { const d = new DataTransfer(); d.items.add(new File([text], name)); return d; }"
PATIENCE_MS = 90_000


@pytest.fixture
def page():
    """No script on the page may fail."""
    errors, chromium = [], program("chromium", "chromium-browser", "google-chrome")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-background-networking"])
        page = browser.new_page(
            viewport={"width": 390, "height": 800}, permissions=["clipboard-read", "clipboard-write"]
        )
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", lambda error: errors.append(error))
        yield page
    assert not errors


def press(page, name):
    button = page.get_by_role("button", name=name, exact=True)
    expect(button).to_be_enabled()
    button.press("Enter")


def downloaded(page, name):
    with page.expect_download() as download:
        press(page, name)
    return download.value.path().read_text(encoding="utf-8-sig")


def test_files_are_corrected_run_hinted_and_downloaded(page, tmp_path, real_encoder):
    with (EXAMPLES / "posts.csv").open(encoding="utf-8") as stream:
        rows = [(one["id"], one["text"], "05/03/2025", f"user{i % 7}") for i, one in enumerate(csv.DictReader(stream))]
    rows = [("p000", f"The water is blue {MARKUP}", "06/03/2025", "user0"), *rows[:60]]
    with (tmp_path / "posts.csv").open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows([("id", "wording", "date", "who"), *rows])
    with zipfile.ZipFile(export := tmp_path / "export.zip", "w") as archive:
        archive.write(tmp_path / "posts.csv", "posts.csv")
        archive.writestr("photo.jpg", bytes(1 << 20))  # so that it comes in two pieces
    (labels := tmp_path / "labels.csv").write_text("id,label\np001,green\np002,green\np000,red\np003,amber\n")
    with (huge := tmp_path / "huge.csv").open("wb") as stream:
        stream.truncate(501 << 20)

    with serving("review", folder := tmp_path / "desk") as (_, link):
        page.goto(link)
        page.get_by_label("What is your name?").fill("Ana")
        page.keyboard.press("Enter")
        with page.expect_file_chooser() as chooser:
            press(page, "Choose files")
        chooser.value.set_files([export, labels, EXAMPLES / "fact-checks.csv", huge])
        expect(page.locator("#not-added")).to_contain_text("huge.csv is over 500 MB")

        posts, marks = (page.get_by_role("region", name=name) for name in ("export.zip", "labels.csv"))
        expect(posts).to_contain_text("Name one with “Text”.")
        expect(page.locator("#run")).to_be_disabled()
        posts.get_by_label("Text", exact=True).select_option("wording")
        posts.get_by_label("Author", exact=True).select_option("who")
        for word, meaning in (("green", "Fine"), ("red", "Misinformation"), ("amber", "Leave out")):
            marks.get_by_label(f"“{word}”").select_option(label=meaning)
        expect(posts).to_contain_text("Say which comes first with “Date order”.")
        posts.get_by_label("Date order").focus()
        posts.get_by_label("Date order").select_option("day-first")
        expect(posts.locator("tbody tr").first).to_have_text(f"The water is blue {MARKUP}p0002025-03-06 00:00user0")
        expect(posts.get_by_label("Date order")).to_be_focused()
        expect(page.locator("#plan")).to_contain_text("Ready to add 61 posts, 3 labels and 6 fact-checks.")
        assert page.evaluate("document.documentElement.scrollWidth") == 390

        press(page, "Run")
        expect(page.locator("#outcome")).to_contain_text("Done. 61 posts, of which 61 new.")
        press(page, "Write prompts")
        press(page, "Copy")
        expect(page.locator("#reply")).to_be_focused()
        numbers = re.findall(r"\b\d{6}\b", page.evaluate("navigator.clipboard.readText()"))
        page.keyboard.insert_text("I cannot help with that.")
        press(page, "Save the reply")
        expect(page.locator("#chat-note")).to_contain_text("answers none of these prompts")
        page.locator("#reply").fill(json.dumps([[int(one), 0.9, "repeats", "The water kills."] for one in numbers[:5]]))
        press(page, "Save the reply")
        expect(page.locator("#plan")).to_contain_text("Ready to add 5 chatbot answers.")
        dropped = page.evaluate_handle(DROPPED, ["late.txt", "The taps run blue again\nIs the library open today?\n"])
        page.dispatch_event("#drop", "drop", {"dataTransfer": dropped})
        page.get_by_label("run them together").check()
        press(page, "Run again")
        expect(page.locator("#outcome")).to_contain_text("Done. 63 posts, of which 2 new.")
        expect(page.locator("#kept")).to_contain_text("chatbot.csv5 hints")

        press(page, "Verdicts")
        expect(page.locator("#download-note")).to_have_text("No claim has a verdict yet.")
        workspace = infodemic.open(folder)
        workspace.watch("The water kills.", rows[0][1])
        workspace.set(workspace.claims()["claim_id"].max(), verdict="false")
        assert json.loads(downloaded(page, "Verdicts"))["@graph"][0]["claimReviewed"] == "The water kills."
        assert "The water kills." in downloaded(page, "Claims")
        assert "user0" in downloaded(page, "Accounts")
        assert "user0" in downloaded(page, "Report") and "user0" not in downloaded(page, "Report with pseudonyms")
        assert downloaded(page, "Queue") == (folder / "queue.csv").read_text(encoding="utf-8-sig")
        given = {row["id"]: row["label"] for row in csv.DictReader(downloaded(page, "Labels").splitlines())}
        assert given == {"p000": "misinformation", "p001": "reliable", "p002": "reliable"}
