"""Two people in Chromium, from a new folder to a corrected register. Ben has a dark phone."""

import csv
import io
import re
import signal

from desks import tally
from PIL import Image
from playwright.sync_api import expect
from reviewers import adapt_day, plant_claims
from servers import serving

from infodemic.store.run_folder import open_run
from infodemic.text.repeats import post_key

SCRIPT = '<img src=x onerror="document.title=1"><script>document.title=2</script>'
DAM = [f"the dam will burst {when}" for when in ("tonight", "at dawn", "this week", "its budget", SCRIPT)]
DENIAL, PIPES, STRAY = "no the dam will not burst", ["the pipes glow green", "the pipes glow blue"], "the ferry sank"
CHECK = {"claim": "The dam is failing", "url": "https://checks.example/dam"}
UNSAFE = {"claim": "The pipes glow", "url": "javascript:alert(1)"}


def test_two_people_correct_the_register(reviewer, encoder, tmp_path):
    folder = tmp_path / "run"
    with serving("review", folder) as (server, link):
        ana = reviewer(link, "Ana", at=None)
        expect(ana.page).to_have_url(re.compile("add.html"))
        ana.page.close()
        adapt_day(folder, encoder, [*DAM, DENIAL, *PIPES, STRAY])
        plant_claims(folder, (DAM, [DENIAL], CHECK), (PIPES, [], UNSAFE))
        plant_group(folder)
        plant_picture(folder, STRAY)
        ana = reviewer(link, "Ana", at="")
        ben = reviewer(link, "Ben", at="", viewport={"width": 375, "height": 700}, color_scheme="dark")
        for step in (find_a_claim_by_keyboard, edit_one_claim_together, correct_its_posts, watch_and_look_round):
            step(ana, ben)
        assert ben.page.evaluate("document.documentElement.scrollWidth") == 375
        server.send_signal(signal.SIGINT)
        server.wait()
    with (folder / "claims.csv").open(encoding="utf-8-sig") as stream:
        rows = {row["claim_id"]: (row["claim"], row["verdict"], row["note"]) for row in csv.DictReader(stream)}
    assert rows["1"] == (SCRIPT, "misinformation", "Rang the mayor. No reply")
    assert tally(folder).verdicts == {post_key(DAM[0]): "misinformation"} and not tally(folder).read


def plant_group(folder):
    with open_run(folder).posts(writing=True) as store:
        store.select(
            "UPDATE posts SET author = CASE WHEN id % 2 THEN ? ELSE 'gull/?#' END WHERE claim NOT NULL", SCRIPT
        )
        store.select("INSERT INTO account_groups VALUES (1, 'These 2 accounts shared the same 3 links.')")
        store.select("INSERT INTO ties VALUES (1, ?, 'gull/?#', 3)", SCRIPT)
        store.select("INSERT INTO group_posts SELECT 1, id FROM posts WHERE claim = 2")


def plant_picture(folder, text):
    Image.new("RGB", (40, 30), "red").save(jpeg := io.BytesIO(), "JPEG")
    with open_run(folder).posts(writing=True) as store:
        store.select("INSERT INTO thumbnails VALUES ('red', ?)", jpeg.getvalue())
        store.select("UPDATE posts SET image_checksums = ? WHERE text = ?", ["red"], text)


def sees_red(one):
    red, green, *_ = one.page.locator("canvas").evaluate(
        "one => [...one.getContext('2d').getImageData(9, 9, 1, 1).data]"
    )
    assert red > 240 and green < 15


def click(one, name, role="button"):
    one.page.get_by_role(role, name=name, exact=True).last.click()
    one.wait()


def tick(one, *texts):
    for text in texts:
        one.page.get_by_label(text, exact=True).check()


def find_a_claim_by_keyboard(ana, ben):
    page, rows = ana.page, ana.page.locator("#register tbody tr")
    expect(rows).to_have_count(2)
    page.keyboard.press("/")
    page.keyboard.type("burst")
    expect(rows).to_have_count(1)
    while page.evaluate("document.activeElement.hash") != "#claim/1":
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    ana.sees("#posts", SCRIPT)
    page.go_back()
    expect(page.get_by_role("searchbox")).to_have_value("burst")
    page.go_forward()
    page.reload()
    expect(page.locator("#check a")).to_have_attribute("href", CHECK["url"])
    assert ben.page.evaluate("document.documentElement.scrollWidth") == 375
    click(ben, DAM[0], "link")


def edit_one_claim_together(ana, ben):
    ben.page.get_by_label("Notes").fill("No reply")
    ana.page.get_by_label("Notes").fill("Rang the mayor.")
    click(ana, "Save")
    ana.page.get_by_role("button", name="Misinformation").dblclick()
    expect(ana.page.get_by_role("button", name="Misinformation", exact=True)).to_be_focused()
    ben.sees("#posts", "Misinformation, inherited")
    expect(ben.page.get_by_label("Notes")).to_have_value("No reply")
    click(ben, "Save")
    ben.sees("#decision", "a colleague changed this to “Rang the mayor.”")
    ben.page.get_by_label("Notes").fill("Rang the mayor. No reply")
    click(ben, "Save")
    click(ben, "Take it")
    expect(ana.page.get_by_label("Notes")).to_have_value("Rang the mayor. No reply")
    expect(ana.page.get_by_label("Owner", exact=True)).to_have_value("Ben")
    expect(ana.page.locator("#log li")).to_have_count(4)

    click(ana, "It matches")
    click(ana, "Reword")
    ana.page.get_by_label("in one sentence").fill(SCRIPT)
    click(ana, "Save")
    ben.sees("h1", SCRIPT)
    assert ben.page.title() == "Claim 1 · infodemic" and not ben.page.locator("main img, main script").count()


def correct_its_posts(ana, ben):
    tick(ana, DAM[1])
    click(ana, "Disputes it")
    tick(ana, DAM[2])
    click(ana, "Take out")
    ana.sees("#posts nav", "Repeats 3Disputes 2")
    click(ana, "Undo")
    tick(ana, DAM[0])
    click(ana, "Label…")
    click(ana, "Label")
    tick(ana, DAM[3])
    click(ana, "Split off")
    ana.sees("#log", "Ana split 1 post off claim 1, as claim 3")

    click(ben, "Merge")
    ben.page.get_by_role("radio", name="pipes").check()
    click(ben, "Merge")
    ben.sees("#posts", PIPES[1])
    ana.page.evaluate("location.hash = 'claim/2'")
    expect(ana.page).to_have_url(re.compile("#claim/1$"))
    click(ana, "Undo: merged claim 2 into 1")
    ben.sees("#posts nav", "Repeats 3Disputes 2")
    ben.sees("#log", "undone by Ana")


def watch_and_look_round(ana, ben):
    ana.page.evaluate("location.hash = 'search?q=ferry'")
    tick(ana, STRAY)
    click(ana, "Make a claim of them…")
    click(ana, "Make the claim")
    ana.sees("#claim", "Claim 4")
    sees_red(ana)
    ana.page.get_by_label("Notes").fill("Left by a link")
    click(ana, "Claims", "link")
    ana.page.go_back()
    expect(ana.page.get_by_label("Notes")).to_have_value("Left by a link")
    ana.page.get_by_label("Notes").fill("Left by Back")
    ana.page.go_back()
    ana.sees("h1", "Posts")
    ana.page.go_forward()
    expect(ana.page.get_by_label("Notes")).to_have_value("Left by Back")
    click(ana, "Attach one")
    ana.page.get_by_label("Its address").fill("ftp://checks.example/ferry")
    click(ana, "Attach")
    ana.sees("dialog.asking", "http or https")
    ana.page.get_by_label("Its address").fill("https://checks.example/ferry")
    click(ana, "Attach")
    click(ana, "Fact-checks", "link")
    click(ana, CHECK["claim"], "link")
    expect(ana.page.locator(".posts > li")).to_have_count(3)
    ana.page.go_back()
    click(ana, UNSAFE["claim"], "link")
    ana.sees("h1", UNSAFE["claim"])
    assert not ana.page.get_by_role("link", name="Read it").count()

    click(ben, "Accounts", "link")
    expect(ben.page.get_by_role("link", name="Downloads")).to_be_in_viewport(ratio=1)
    click(ben, "Group 1", "link")
    expect(ben.page.locator(".graph circle")).to_have_count(2)
    click(ben, "gull/?#", "link")
    ben.sees("h1", "gull/?#")
    ben.page.evaluate("location.hash = 'claim/4'")
    ben.sees("#posts", STRAY)
    click(ben, "Label", "link")
    ben.sees("#text", STRAY)
    sees_red(ben)

    ana.page.evaluate("location.hash = 'claim/4'")
    click(ana, "Undo: made claim 4 of 1 post")
    ana.sees("#problem", "It was undone")
    expect(ana.page.locator("#decision")).to_have_count(0)
