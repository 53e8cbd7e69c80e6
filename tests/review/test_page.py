"""One reviewer in Chromium. The tests share a server, so each has its own name and posts."""

import re

import pytest
from desks import tally
from playwright.sync_api import expect
from reviewers import adapt_day
from servers import ask, behind_nginx, port_of, serving

from infodemic.store.labels import LabelStore
from infodemic.text.repeats import post_key

SCRIPT = '<img src=x onerror="document.title=1"><script>document.title=2</script> poison'
GROUP = [f"RT @user{i}: the reservoir was drained at night" for i in range(6)]
MANY = [f"@fan{i} the mayor left by helicopter" for i in range(25)]
LONG = "fish &amp; chips\n" + "and more words " * 300 + "the very end"
OTHERS = ["the pipes glow green", "the dam will burst"]
KEEP_NOTICES = "told = []; new MutationObserver(() => told.push(saved.textContent)).observe(saved, {childList: true})"


@pytest.fixture(scope="module")
def folder(tmp_path_factory, encoder):
    return adapt_day(tmp_path_factory.mktemp("page") / "run", encoder, [SCRIPT, LONG, *GROUP, *MANY, *OTHERS])


@pytest.fixture(scope="module")
def link(folder):
    with serving("review", folder) as (_, link):
        yield link


def answers_of(folder, name):
    return [answer for answer in LabelStore(folder).history() if answer.reviewer == name]


def decide(one, key):
    if one.page.is_visible("#settle"):  # another test's reviewer was asked this post
        one.page.check("#settle")
    one.press(key)


def test_keys_answer_and_undo_and_posts_stay_text(reviewer, link, folder):
    kim, requested = reviewer(link, "Kim"), []
    page = kim.page
    page.on("request", lambda request: requested.append(request.url))
    page.evaluate(KEEP_NOTICES)
    answered = [kim.press(key) for key in "mfu"]
    assert page.evaluate("told")[0].startswith(f"Last post saved as misinformation: “{answered[0][:10]}")
    kim.sees("#reason", "random")
    expect(page.locator("#why")).to_be_hidden()
    answered.append(kim.press("m"))
    kim.press("z")
    assert kim.press("f") == answered[-1]
    page.keyboard.press("/")
    page.keyboard.type("document")  # holds m and u, which must label nothing
    kim.open("document")
    assert page.text_content("#text") == SCRIPT
    assert page.title() == "Label posts · infodemic" and page.locator("main img, main script").count() == 0
    assert [(a.verdict, bool(a.undone)) for a in answers_of(folder, "Kim")] == [
        ("misinformation", False), ("reliable", False), ("unsure", False),
        ("misinformation", True), ("reliable", False),
    ]  # fmt: skip
    assert all(address.startswith(link.partition("#")[0]) for address in requested)


def test_answering_one_variant_changes_its_group_and_all_variants_can_be_seen(reviewer, link, folder):
    gil = reviewer(link, "Gil")
    gil.open("reservoir drained")
    decide(gil, "m")
    gil.open("user3")
    gil.sees("#label", "Misinformation")
    assert gil.press("f") == GROUP[3]
    assert tally(folder).verdicts[post_key(GROUP[0])] == "reliable"

    gil.open("helicopter")
    gil.page.click("#copies summary")
    gil.page.click("#more-variants:has-text('5 wordings left')")
    expect(gil.page.locator("#variants li")).to_have_count(25)


def test_the_last_answer_is_stored_when_the_next_post_fails(reviewer, link, folder):
    noa = reviewer(link, "Noa")
    noa.page.route("**/api/next", lambda route: route.fulfill(status=500))
    assert len({noa.press(key) for key in "mfm"}) == 1
    noa.sees("#problem", "failed")
    key = answers_of(folder, "Noa")[-1].key
    assert tally(folder).answers[key]["Noa"].verdict == "misinformation"


def test_a_key_counts_while_the_status_is_slow(reviewer, link, folder):
    sam, held = reviewer(link, "Sam"), []
    sam.page.route("**/api/progress", lambda route: held.append(route))
    sam.press("f")
    sam.press("m")
    assert held and [answer.verdict for answer in answers_of(folder, "Sam")] == ["reliable", "misinformation"]
    for route in held:
        route.abort()


def test_the_focus_stays_while_a_colleague_answers_and_the_mode_outlasts_a_reload(reviewer, link):
    fay, col = reviewer(link, "Fay"), reviewer(link, "Col")
    fay.open("pipes glow green")
    fay.search("fish")
    expect(fay.rows).to_contain_text(["fish & chips"])
    fay.page.focus("#by")
    fay.page.keyboard.press("Tab")
    col.open("fish")
    decide(col, "u")
    fay.sees("#queue", "Unsure")
    expect(fay.rows).to_be_focused()

    fay.page.focus("#mode")
    for _ in range(2):
        fay.page.keyboard.press("ArrowDown")
    fay.sees("#reason", "random")
    expect(fay.page.locator("#mode")).to_be_focused()
    fay.press("ArrowUp")
    fay.page.reload()
    fay.sees("#reason", "The highest score")
    assert fay.page.input_value("#mode") == "highest"


def test_the_post_being_asked_is_found_without_its_score(reviewer, link):
    ida = reviewer(link, "Ida")
    ida.ask_me("measure")
    ida.search(" ".join(ida.page.text_content("#text").split()[:5]))
    expect(ida.rows.first).to_contain_text("You are being asked this one")
    expect(ida.rows.first.locator(".number")).to_have_text("–")


def test_an_answer_goes_only_to_a_post_that_was_seen(reviewer, link, folder):
    dee = reviewer(link, "Dee")
    page, first = dee.page, dee.page.text_content("#text")
    # The second tap comes the moment that the next post shows.
    page.evaluate("addEventListener('shown', () => document.querySelector('[data-key=f]').click(), {once: true})")
    page.click("[data-key=f]")
    dee.wait()
    page.locator("[data-key=f]").dispatch_event("click", {"detail": 2})  # the late half of a double click
    dee.wait()
    assert [answer.text for answer in answers_of(folder, "Dee")] == [first]

    page.keyboard.press("/")
    page.keyboard.type("zzzz")
    dee.press("Enter")
    expect(page.locator("#search")).to_be_focused()
    page.fill("#search", "dam burst")
    dee.press("Enter")
    page.locator("body").dispatch_event("keydown", {"key": "ь", "code": "KeyM"})  # M on a Russian keyboard
    dee.wait()
    assert [(a.text, a.verdict) for a in answers_of(folder, "Dee")][1:] == [(OTHERS[1], "misinformation")]


def test_on_a_dark_phone_a_long_post_is_whole_and_the_buttons_stay(reviewer, link, folder):
    pia = reviewer(link, "Pia", viewport={"width": 375, "height": 700}, color_scheme="dark")
    page, button = pia.page, pia.page.locator("[data-key=m]")
    before = button.bounding_box()
    pia.open("fish")
    page.locator("#total").evaluate("list => list.scrollIntoView()")
    pia.press("m")
    pia.sees("#saved", "out of sight")
    assert not answers_of(folder, "Pia")
    assert page.text_content("#text") == LONG.replace("&amp;", "&") and button.bounding_box() == before
    assert page.locator("#text").evaluate("text => text.scrollHeight <= text.clientHeight")
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    ground = page.evaluate("getComputedStyle(document.body).backgroundColor")
    assert max(map(int, re.findall(r"\d+", ground))) < 50


def test_only_the_printed_link_opens_it_and_a_second_tab_follows(reviewer, browser, link):
    address, port = link.partition("#")[0] + "label.html", port_of(link)
    assert [ask(port, path)[0] for path in ("/api/status", "/api/progress", "/label.html")] == [401, 401, 200]
    assert ask(port, "/api/undo", {"tab": "t", "reviewer": "Kim"})[0] == 401
    stranger = browser.new_page()
    stranger.goto(address)
    expect(stranger.locator("#problem")).to_contain_text("Open the whole link")

    owner = reviewer(link, "Own")
    assert owner.page.url == address
    (second := owner.page.context.new_page()).goto(address)
    expect(second.locator("#name")).to_contain_text("posts")


def test_behind_a_reverse_proxy(reviewer, link, folder, tmp_path):
    token = link.partition("#token=")[2]
    with behind_nginx(port_of(link), tmp_path) as port:
        assert ask(port, "/desk/api/status")[0] == 401
        reviewer(f"http://127.0.0.1:{port}/desk/#token={token}", "Pru").press("m")
    assert len(answers_of(folder, "Pru")) == 1
    log = (tmp_path / "access.log").read_text()
    assert "/desk/api/answer" in log and token not in log
