import csv
import re
from dataclasses import replace
from html import unescape

import numpy as np
import pytest
from desks import add_run, answer
from planted import NAMES, texts, topic, truth

import infodemic
from infodemic.claims.matching import Match
from infodemic.detect.evaluation.intervals import Estimate
from infodemic.detect.evaluation.metrics import HeldOut
from infodemic.records.fact_checks import FactCheck
from infodemic.report.rendering import Report, render
from infodemic.report.workload import workload
from infodemic.store.labels import LabelStore
from infodemic.store.run_folder import open_run
from infodemic.store.shares import Measured
from infodemic.text.display import readable

SCRIPT = '<script>alert(1)</script><img src="x" onerror="alert(2)"> poison chip glow hoax'
RUMOUR = "The dam &amp; the weir\nwill burst tonight, itâ€™s certain"


def words(page):
    return " ".join(unescape(re.sub(r"<style>.*</style>|<[^>]*>", " ", page, flags=re.S)).split())


POSTS = [RUMOUR] * 4 + [f"lone{i} a{i} b{i}" for i in range(40)]


@pytest.fixture
def made_up(finished_run, tmp_path_factory):
    """A run with one claim, which four of its 44 posts make."""

    def run(posts=POSTS, labels=(), **columns):
        folder, detector = tmp_path_factory.mktemp("made-up"), infodemic.load(finished_run)
        add_run(folder, posts, scores=np.linspace(0.9, 0.1, len(posts)), **columns)
        for text, verdict in labels:
            answer(LabelStore(folder), text, verdict)
        with open_run(folder).snapshot() as snapshot:
            return Report.of(snapshot, snapshot.register(snapshot.queue), detector.card, detector.threshold)

    return run


def test_it_stands_alone_shows_posts_as_text_and_hides_paths(encoder, tmp_path):
    posts = topic("new", 200)
    infodemic.adapt(texts(posts) + [SCRIPT] * 30, labels=posts[:100], labels_random=True, out=tmp_path, encoder=encoder)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "&lt;script&gt;" in page and "<script" not in page and encoder not in page
    assert not re.findall(r'(?:src|href)="[^#]', page)
    assert re.search(r"about \d+% are misinformation .* it misses about [\d.]+%", words(page))
    assert not re.search("boilerplate|held.out|seed|both classes|balanced|precision", words(page), re.I)


def test_without_random_labels_it_says_what_is_missing(finished_run):
    page = (finished_run / "report.html").read_text(encoding="utf-8")
    assert "<title>What is going round in posts.csv</title>" in page and "likely between" not in page
    assert "not a count of misinformation" in page and "no random posts are labelled yet" in page


def test_claims_come_first_repaired_with_warnings_and_no_empty_section(made_up):
    run = made_up()
    page = render(replace(run, figures=run.figures | {"warnings": ["Most posts are not in English."]}))
    assert re.findall("<h2>(.*)</h2>", page) == [
        "In short",
        "Take note",
        "Claims to check first",
        "Other posts to read first",
        "How far to trust the detector",
        "How this was made",
    ]
    assert "The dam &amp; the weir\nwill burst tonight, it’s certain" in page and "not in English" in page


def test_labels_are_marked_as_peoples_and_only_web_links_are_links(made_up):
    check = FactCheck("1", "The dam will burst", "It is sound", "https://example.com/dam", "debunked", "False")
    matches = [Match(check, 0.9, "repeats")] * 4 + [None] * 40
    page = render(made_up(labels=[(RUMOUR, "misinformation")], matches=matches, links=["javascript:alert(1)"] * 44))
    assert "People labelled 4 misinformation and 0 fine" in page and "Seems to match a debunked claim" in page
    assert set(re.findall(r'href="([^#"]+)"', page)) == {check.url}


def test_lone_posts_that_repeat_a_debunked_claim_are_counted(made_up):
    check = FactCheck("1", "A mast did it", "", "", "debunked", "False")
    confirmed = replace(check, id="2", claim="A mast fell", verdict="confirmed")
    lone = [Match(check, similarity, "repeats") for similarity in (0.6, 0.9, 1.0)]
    matches = [None] * 39 + [Match(check, 1.0, "disputes"), Match(confirmed, 1.0, "repeats"), *lone]
    page = words(render(made_up(matches=matches, labels=[(POSTS[-1], "reliable")])))
    assert "2 posts seem to repeat 1 debunked claim" in page
    assert "2 posts : “A mast did it” , rated False . lone38 " in page
    assert "No post was found to repeat" in words(render(made_up(matches=[None] * 44)))


def test_a_claim_has_as_many_posts_as_in_claims_csv(made_up):
    run = made_up()
    claims = replace(run.claims, ranked=[replace(run.claims.ranked[0], disputing=1)])
    assert "4 posts , 1 may dispute it" in words(render(replace(run, claims=claims)))


def test_a_long_post_is_whole_on_request(made_up):
    page = render(made_up(["start " + "many words " * 80 + "the very end"] * 44))
    assert re.search(r"<summary>.*start many.* …</span>.*</summary>.*the very end</div></details>", page)


def test_a_replys_handles_are_folded():
    assert readable("@a @b, @c @d it is :clown_face: @e") == "@a (and 3 others) it is 🤡 @e"


def test_the_share_by_day(made_up):
    shares = [
        Measured("2025-03-03", "2025-03-03", "a.csv", 500, 100, Estimate(0.1, 0.05, 0.15)),
        Measured("2025-03-04", "2025-03-04", "b.csv", 500, 4),
        Measured("2025-03-05", "2025-03-05", "c.csv", 500, 100, Estimate(0.3, 0.2, 0.4), "up", 0.001),
    ]
    page = render(replace(made_up(), shares=shares))
    assert "About 30% of the posts are misinformation (likely between 20% and 40%)" in words(page)
    assert "Rose, past chance" in page and "Not measured: 4 random labels" in page
    # The axis runs from 0 at y = 150 to 40% at y = 10.
    assert re.findall(r'<circle[^>]*,([\d.]+)\)"', page) == ["115.0", "45.0"]


def test_the_reading_estimate_holds_when_labelled_posts_crowd_the_ends_of_the_queue():
    rng = np.random.default_rng(0)
    labels = (rng.random(1500) < 0.15).astype(int)
    honest = 1 / (1 + np.exp(2.5 - 1.5 * (1.5 * labels + rng.normal(size=1500))))
    labelled = np.arange(1500) < 400
    scores = np.where(labelled, 0.01 + 0.98 * labels, honest)
    flags = scores >= 0.4
    found = workload(scores, flags, np.where(labelled, labels, np.nan), HeldOut(honest[:400], labels[:400]))
    real = labels[np.argsort(-scores, kind="stable")].cumsum()
    assert np.abs(found.found / found.found[-1] - real / real[-1]).max() < 0.08
    assert found.right.low < labels[flags & ~labelled].mean() < found.right.high
    assert found.missed.low < 1 - flags[(labels == 1) & ~labelled].mean() < found.missed.high


def test_how_much_to_review_agrees_with_the_queue_and_the_truth(encoder, tmp_path):
    posts = topic("new", 800, prevalence=0.2)
    noisy = truth(posts) ^ (np.random.default_rng(0).random(len(posts)) < 0.08)
    answers = {f"{text} x{row}": label for row, (text, label) in enumerate(zip(texts(posts), noisy, strict=True))}
    labels = [(text, NAMES[label]) for text, label in list(answers.items())[:400]]
    infodemic.adapt(list(answers), labels=labels, labels_random=True, out=tmp_path, encoder=encoder)
    with (tmp_path / "queue.csv").open(encoding="utf-8-sig", newline="") as file:
        found = np.cumsum([answers[row["text"]] for row in csv.DictReader(file)])
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    rows = re.findall(r"<tr><td>(\d+)</td><td>about (\d+)</td><td>(\d+)%</td>", page)
    assert [int(read) for read, _, _ in rows] == [25, 50, 100, 250, 500]
    for read, count, share in rows:
        assert int(count) == pytest.approx(found[int(read) - 1], rel=0.15)
        assert int(share) / 100 == pytest.approx(found[int(read) - 1] / found[-1], abs=0.06)


def test_the_brief_sets_the_desks_decisions_apart_from_guesses(finished_run, tmp_path):
    claims = [RUMOUR, "phone masts killed every starling here", "agents poured blue powder into wells", "a cat can fly"]
    add_run(
        tmp_path, [f"RT @u{i}: {text}" for text in claims for i in range(4)] + POSTS[4:], scores=[0.9] * 16 + [0.1] * 40
    )
    desk, detector = infodemic.Workspace(tmp_path, "Ana", refresh=False), infodemic.load(finished_run)
    desk.set(1, verdict="false")
    desk.set(2, owner="Ben")
    desk.set(3, status="ignored")
    with open_run(tmp_path).snapshot() as snapshot:
        page = render(Report.of(snapshot, snapshot.register(snapshot.queue), detector.card, detector.threshold))
    sections = {
        name: re.findall(r"Claim (\d)", body)
        for name, body in re.findall(r'<section id="(\w+)">(.*?)</section>', page, re.S)
    }
    assert [sections[name] for name in ("decided", "checking", "claims")] == [["1"], ["2"], ["4"]]
    assert "Claim 3" not in page and "1 claim that the desk has found to be misinformation is among" in words(page)


def test_a_report_for_outside_names_no_account(encoder, tmp_path, cli):
    ring = [
        (
            f"poison chip glow hoax n{i} n{i + 1} @victim ask Carla Diaz https://t.example/ringleader/{i}",
            name,
            f"2024-03-01 {i:02}:10:{j:02}",
        )
        for i in range(1, 13)
        for j, name in enumerate(["ringleader", "Carla Diaz"])
    ]
    others = [
        (text, f"user{i % 40}", f"2024-03-01 {i % 24:02}:{20 + i % 39}:00")
        for i, text in enumerate(texts(topic("new", 200)))
    ]
    rows = [
        {"text": text, "author": name, "date": date, "url": f"https://x.example/{name[:4]}/{i}"}
        for i, (text, name, date) in enumerate(ring + others)
    ]
    infodemic.adapt(rows, out=tmp_path / "run", encoder=encoder)
    assert "ringleader" in (tmp_path / "run" / "report.html").read_text(encoding="utf-8").partition('id="groups"')[2]
    with (tmp_path / "run" / "accounts.csv").open(encoding="utf-8-sig") as file:
        assert {row["author"] for row in csv.DictReader(file) if row["group"]} == {"ringleader", "Carla Diaz"}
    assert cli("report", tmp_path / "run", "--pseudonyms", "--out", tmp_path / "outside.html")[0] == 0
    page = (tmp_path / "outside.html").read_text(encoding="utf-8")
    assert "Account 2" in page and not re.search(r"ringleader|Carla|victim|user\d|[tx]\.example", page)
