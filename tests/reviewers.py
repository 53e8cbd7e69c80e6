"""A day's posts for the review page, and a reviewer at a browser."""

import sqlite3
from contextlib import closing

from planted import texts, topic, write_csv
from playwright.sync_api import expect

import infodemic
from infodemic.text.repeats import post_key


def adapt_day(folder, encoder, extra=(), day=1, **options):
    """Run `adapt` on 80 planted posts and the extra ones. Ids are `d1-0` and up, the extra posts first."""
    rows = [
        (f"d{day}-{i}", text, f"2024-03-{day:02}") for i, text in enumerate([*extra, *texts(topic("new", 80, day))])
    ]
    posts = write_csv(folder.with_name(f"day{day}.csv"), rows, ["id", "text", "date"])
    infodemic.adapt(posts, out=folder, encoder=encoder, **options)
    return folder


def plant_claims(folder, *claims):
    """Replace the claims that the tiny encoder found. Each is its posts, those against it, and a fact-check or None."""
    with closing(sqlite3.connect(folder / "posts.sqlite")) as database, database:
        database.execute("DELETE FROM claims")
        database.execute("UPDATE posts SET claim = NULL, stance = NULL")
        for number, (making, against, check) in enumerate(claims, 1):
            key = check and post_key(check["claim"])
            database.execute(
                "INSERT INTO claims (id, wording, first_run, last_run, fact_check, fact_check_stance) "
                "VALUES (?, ?, 1, 1, ?, ?)",
                (number, making[0], key, "repeats"),
            )
            if check:
                row = (key, check["claim"], check["url"])
                database.execute("INSERT INTO fact_checks VALUES (?, 'checks.csv', '1', ?, '', ?, 'debunked', '')", row)
            database.executemany(
                "UPDATE posts SET claim = ?, stance = ? WHERE text = ?",
                [(number, "disputes" if text in against else "repeats", text) for text in making + against],
            )


class Reviewer:
    def __init__(self, page, link, name, at="label.html"):
        self.page, self.rows = page, page.locator("#queue button")
        page.goto(link.replace("#", f"{at or ''}#"))
        self.call_me(name)
        if at is not None:  # or the link leads on to a page that is never busy
            self.wait()

    def call_me(self, name):
        self.page.fill("#reviewer", name)
        self.page.keyboard.press("Enter")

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
        expect(self.page.locator("#queue")).to_have_attribute("aria-busy", "false")
        self.page.locator("#search").blur()

    def open(self, words):
        """Open the one post that has these words."""
        if self.page.locator("#why").is_hidden():  # the post being asked blind might be this one
            self.rows.filter(has_not_text="being asked").first.click()
            self.wait()
        self.page.fill("#search", words)
        self.page.keyboard.press("Enter")
        self.wait()
        expect(self.rows).to_have_count(1)

    def sees(self, selector, words):
        expect(self.page.locator(selector)).to_contain_text(words)
