"""Two reviewers in Chromium, through two days and a killed server."""

from desks import tally
from playwright.sync_api import expect
from reviewers import adapt_day
from servers import ask, port_of, serving

from infodemic.text.repeats import post_key

RUMOUR, NOTICE = "the harbour was poisoned", "the ferry runs as usual"
VIRAL = [f"RT @user{i}: secret plot hoax chip" for i in range(60)]


def test_two_reviewers_through_two_days(reviewer, encoder, tmp_path):
    folder = adapt_day(tmp_path / "run", encoder, [RUMOUR, NOTICE, *VIRAL])
    with serving("review", folder) as (server, link):
        ana, ben = reviewer(link, "Ana"), reviewer(link, "Ben")
        disagree_and_settle(ana, ben, folder)
        export_marks_inherited_labels(ana)
        adapt_day(folder, encoder, day=2)
        correct_yesterdays_label(ana, ben, folder)
        server.kill()
        assert "poison" not in "".join(server.communicate())

    ben.page.close()
    unsaved = ana.press("m")
    ana.sees("#problem", "does not answer")
    ana.sees("#saved", "not saved")
    with serving("review", folder, port=port_of(link)) as (_, second_link):
        old_token = link.partition("#token=")[2]
        assert second_link != link and ask(port_of(link), "/api/status", Authorization=f"Bearer {old_token}")[0] == 401
        expect(ana.page.locator("#problem")).to_be_hidden()
        assert ana.press("m") == unsaved
        ana.page.reload()
        ana.sees("#name", "80 posts")
    assert tally(folder).answers[post_key(unsaved)]["Ana"].verdict == "misinformation"


def disagree_and_settle(ana, ben, folder):
    for one, words, key in ((ana, "harbour", "m"), (ana, "ferry", "m"), (ben, "harbour", "f")):
        one.open(words)
        one.press(key)
    ana.page.click("[data-list=disputed]")
    expect(ana.rows).to_contain_text(["Ana: misinformation · Ben: fine"])
    ana.rows.click()
    expect(ana.page.locator("#settle")).to_be_checked()
    ana.press("m")
    ana.sees("#total", "disagree on nothing")
    ana.sees("#agreement", "0 of 1")
    assert tally(folder).verdicts[post_key(RUMOUR)] == "misinformation"
    ana.page.click("[data-list=queue]")


def export_marks_inherited_labels(ana):
    ana.ask_me("measure")
    answered = {post_key(text) for text in [RUMOUR, NOTICE, *(ana.press("f") for _ in range(8))]}
    rows = ana.export()
    inherited = [row for row in rows if row["how"] == "inherited"]
    assert len(rows) - len(inherited) == len(answered)
    assert inherited and not any(row["reviewers"] for row in inherited)


def correct_yesterdays_label(ana, ben, folder):
    ana.sees("#news", "A new run has come in, with 80 posts")
    ana.page.fill("#reviewer", "ana")
    ana.open("d1-1 ferry")
    ana.sees("#label", "Misinformation")
    ana.press("f")
    assert [(name, a.verdict) for name, a in tally(folder).answers[post_key(NOTICE)].items()] == [("Ana", "reliable")]
    assert ("d1-1", "reliable") in [(row["id"], row["label"]) for row in ana.export()]

    ben.search("")
    ben.page.select_option("#by", "Ben")
    expect(ben.rows).to_have_count(1)
    expect(ben.rows).to_contain_text(RUMOUR)
    ben.page.select_option("#day", "2024-03-02")
    ben.sees("#total", "No post fits")
