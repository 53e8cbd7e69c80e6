"""A day's posts for the review page, and a reviewer at a browser."""

import csv
import io
import json
import sqlite3
from contextlib import closing

from planted import texts, topic, write_csv
from playwright.sync_api import expect

import infodemic
from infodemic.claims.records import CLAIM_COLUMNS
from infodemic.store.labels import LabelStore
from infodemic.store.tally import Tally


def adapt_day(folder, encoder, extra=(), day=1, **options):
    """Run `adapt` on 80 planted posts and the extra ones. Ids are `d1-0` and up, the extra posts first."""
    rows = [
        (f"d{day}-{i}", text, f"2024-03-{day:02}") for i, text in enumerate([*extra, *texts(topic("new", 80, day))])
    ]
    posts = write_csv(folder.with_name(f"day{day}.csv"), rows, ["id", "text", "date"])
    infodemic.adapt(posts, out=folder, encoder=encoder, **options)
    return folder


def plant_claims(folder, *claims):
    """Replace the claims that the tiny encoder found. Each is its posts, those against it, and cells of its row."""
    with closing(sqlite3.connect(folder / "posts.sqlite")) as database, database:
        (day,) = database.execute("SELECT max(id) FROM days").fetchone()
        database.execute("DELETE FROM claims")
        database.execute("UPDATE posts SET claim_id = NULL, disputes = 0")
        for number, (making, against, cells) in enumerate(claims, 1):
            row = {"claim": making[0], "posts": len(making + against), "disputing": len(against), "score": 0.9}
            details = json.dumps(dict.fromkeys(CLAIM_COLUMNS) | row | cells)
            database.execute("INSERT INTO claims VALUES (?, ?, ?, ?)", (day, str(number), number, details))
            database.executemany(
                "UPDATE posts SET claim_id = ?, disputes = ? WHERE text = ?",
                [(str(number), text in against, text) for text in making + against],
            )


def tally(folder):
    return Tally(LabelStore(folder).history())


class Reviewer:
    def __init__(self, page, link, name):
        self.page, self.rows = page, page.locator("#queue button")
        page.goto(link)
        self.wait()
        page.fill("#reviewer", name)
        page.keyboard.press("Enter")

    def wait(self):
        expect(self.page.locator("body")).to_have_attribute("aria-busy", "false")

    def press(self, key):
        """Press a key once the page is ready for one, and return the post that was showing."""
        self.wait()
        shown = self.page.text_content("#text")
        self.page.keyboard.press(key)
        self.wait()
        return shown

    def ask_me(self, mode):
        self.page.select_option("#mode", mode)
        self.wait()

    def search(self, words):
        """Return once the list is that of these words."""
        self.page.fill("#search", words)
        self.page.keyboard.press("Enter")
        expect(self.page.locator("#queue")).to_have_attribute("aria-busy", "false")

    def open(self, words):
        """Open the one post that has these words."""
        if self.page.locator("#why").is_hidden():  # the post being asked blind might be this one
            self.rows.filter(has_not_text="being asked").first.click()
            self.wait()
        self.search(words)
        expect(self.rows).to_have_count(1)
        self.rows.click()
        self.wait()

    def export(self):
        with self.page.expect_download() as download:
            self.page.click("#export")
        return list(csv.DictReader(io.StringIO(download.value.path().read_text(encoding="utf-8-sig"))))

    def sees(self, selector, words):
        expect(self.page.locator(selector)).to_contain_text(words)
