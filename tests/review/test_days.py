"""Two reviewers in Chromium, through two days and a killed server."""

from desks import tally
from playwright.sync_api import expect
from reviewers import adapt_day
from servers import ask, port_of, serving

import infodemic
from infodemic.records.judgements import Answer
from infodemic.store.labels import LabelStore
from infodemic.text.repeats import post_key

RUMOUR, NOTICE = "the harbour was poisoned", "the ferry runs as usual"
VIRAL = [f"RT @user{i}: secret plot hoax chip" for i in range(60)]


def test_two_reviewers_through_two_days(reviewer, encoder, tmp_path):
    folder = adapt_day(tmp_path / "run", encoder, [RUMOUR, NOTICE, *VIRAL])
    with serving("review", folder) as (server, link):
        ana, ben = reviewer(link, "Ana"), reviewer(link, "Ben")
        disagree_and_settle(ana, ben, folder)
        undo_asks_blind_again(ana, ben, folder)
        export_marks_inherited_labels(ana, folder)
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
    for one, key in ((ana, "m"), (ben, "f")):
        one.open("harbour")
        one.press(key)
    for one in (ana, ben):
        one.page.click("[data-list=disputed]")
        expect(one.rows).to_contain_text(["Ana: misinformation · Ben: fine"])
        one.rows.click()
        expect(one.page.locator("#settle")).to_be_checked()
    ana.press("m")
    ana.sees("#total", "disagree on nothing")
    expect(ana.page.locator("#search")).not_to_be_focused()
    ben.press("f")
    ben.sees("#saved", "Not saved: a colleague answered first")
    ben.sees("#settling", "Ana has settled this")
    expect(ben.page.locator("#settle")).not_to_be_checked()
    ana.sees("#agreement", "0 of 1")
    assert tally(folder).verdicts[post_key(RUMOUR)] == "misinformation"

    LabelStore(folder).add([Answer("reliable", NOTICE, kind="file", origin="old.csv", file=98)])
    LabelStore(folder).add([Answer("misinformation", NOTICE, kind="file", origin="new.csv", file=99)])
    expect(ana.rows).to_contain_text(["The file old.csv: fine · The file new.csv: misinformation"])
    ana.rows.click()
    ana.press("m")
    ana.sees("#counts", "Labels: 2 different posts (2 misinformation and 0 fine)")
    assert not tally(folder).conflicts
    for one in (ana, ben):
        one.page.click("[data-list=queue]")


def undo_asks_blind_again(ana, ben, folder):
    """Ben's fifth question is a second opinion on a post of Ana's."""
    ana.press("u")
    ben.page.click("#back")
    for _ in range(3):
        ben.press("u")
    ben.sees("#reason", "A second opinion")
    asked = ben.press("f")
    ben.press("z")
    ben.sees("#text", asked)
    expect(ben.page.locator("#why, #history li").locator("visible=true")).to_have_count(0)
    expect(ben.page.get_by_text(asked, exact=True).locator("visible=true")).to_have_count(1)


def export_marks_inherited_labels(ana, folder):
    ana.ask_me("measure")
    for _ in range(3):
        ana.press("f")
    rows = infodemic.open(folder).labels().to_dicts()
    inherited = [row for row in rows if row["how"] == "inherited"]
    assert len(rows) - len(inherited) == len(tally(folder).verdicts)
    assert inherited and not any(row["reviewers"] for row in inherited)


def correct_yesterdays_label(ana, ben, folder):
    ana.sees("#news", "A new run has come in, with 80 posts")
    ana.page.click("#who")
    ana.call_me("ana")
    ana.open("d1-1 ferry")
    ana.sees("#label", "Misinformation")
    ana.press("f")
    assert [(name, a.verdict) for name, a in tally(folder).answers[post_key(NOTICE)].items()] == [("Ana", "reliable")]
    assert ("d1-1", "reliable") in infodemic.open(folder).labels().select("id", "label").rows()

    ben.page.select_option("#by", "Ben")
    ben.search("harbour")
    expect(ben.rows).to_have_count(1)
    expect(ben.rows).to_contain_text(RUMOUR)
    ben.page.select_option("#day", "2024-03-02")
    ben.sees("#total", "No post fits")
