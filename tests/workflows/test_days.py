"""One run folder, over several days."""

import json
import logging
from dataclasses import replace

import polars as pl
import pytest
from desks import answer, pool_of, tally
from planted import texts, topic, write_csv

import infodemic
from infodemic.sources.reader import Reader
from infodemic.store.posts import search_query
from infodemic.store.run_folder import open_run
from infodemic.text.repeats import post_key

MONDAY, TUESDAY = topic("new", 80, prevalence=0.2), topic("new", 80, seed=5, prevalence=0.7)
OPPOSITE = {"fake": "real", "real": "fake"}


@pytest.fixture
def out(tmp_path):
    return tmp_path / "run"


@pytest.fixture
def adapt(out, encoder):
    def call(posts, **options):
        return infodemic.adapt(
            {"id": range(len(posts)), "text": texts(posts)}, out=out, encoder=encoder, **options
        ).card

    return call


@pytest.fixture
def by_id(tmp_path):
    def write(name, posts, count=40):
        return write_csv(tmp_path / name, [(i, label) for i, (_, label) in enumerate(posts[:count])], ["id", "label"])

    return write


def labels_in(out):
    return {key: verdict == "misinformation" for key, verdict in tally(out).verdicts.items()}


def hints_in(out):
    with open_run(out).posts() as store:
        return store.hints([])


def as_labels(posts):
    return {post_key(text): label == "fake" for text, label in posts}


def answer_at_random(out, posts, count):
    pool, store, truth = pool_of(out), open_run(out).labels, dict(posts)
    for draw, row in enumerate(pool.order[:count]):
        verdict = "misinformation" if truth[pool.texts[row]] == "fake" else "reliable"
        answer(store, pool.texts[row], verdict, post_id=pool.ids[row], target=pool.target, draw=draw)


def found(out, words):
    with open_run(out).posts() as store:
        query = "SELECT text FROM search JOIN posts ON id = search.rowid WHERE search MATCH ?"
        return [text for (text,) in store.select(query, search_query(words))]


def test_labels_from_files_are_kept_corrected_and_withdrawn(adapt, out, tmp_path):
    first, second = write_csv(tmp_path / "first.csv", MONDAY[:20]), tmp_path / "second.csv"
    adapt(MONDAY, labels=first)
    corrected = [(MONDAY[0][0], OPPOSITE[MONDAY[0][1]]), *MONDAY[2:20]]
    adapt(MONDAY, labels=write_csv(first, [*corrected, (MONDAY[1][0], "")]))
    assert labels_in(out) == as_labels(corrected)

    mistaken = [(text, OPPOSITE[label]) for text, label in MONDAY[15:25]]
    assert adapt(TUESDAY, labels=write_csv(second, mistaken)).label_budget == 24
    assert labels_in(out) == as_labels(corrected + mistaken)
    with pytest.raises(infodemic.InputError, match=r"'first.csv', 'second.csv'"):
        adapt(TUESDAY, withdraw="third.csv")
    stored = len(open_run(out).labels.history())
    assert adapt(TUESDAY, withdraw=second, labels=first).label_budget == 19
    assert labels_in(out) == as_labels(corrected) and len(open_run(out).labels.history()) == stored


def test_a_label_stays_with_its_text_when_tomorrow_reuses_the_ids(adapt, out, by_id):
    assert adapt(MONDAY, labels=by_id("labels.csv", MONDAY), labels_random=True).trust.random_labels == 40
    with pytest.raises(infodemic.InputError, match="different posts on different days"):
        adapt(TUESDAY, labels=by_id("unknown.csv", TUESDAY))
    card = adapt(TUESDAY, labels=by_id("renamed.csv", MONDAY), labels_random=True)
    assert labels_in(out) == as_labels(MONDAY[:40]) and card.trust.random_labels == 0
    assert (
        adapt(TUESDAY, labels=by_id("labels.csv", TUESDAY), labels_random=True, labels_day=2).trust.random_labels == 40
    )
    assert labels_in(out) == as_labels(MONDAY[:40] + TUESDAY[:40])
    assert [day["random_labels"] for day in infodemic.run_summary(out)["days"]] == [40, 40]


def test_yesterdays_file_of_ids_never_labels_todays_posts_however_it_has_changed(adapt, out, by_id):
    def cleared(count):
        wrong = [post for post in MONDAY[:30] if post[1] == "fake"][:count]
        return [(post[0], "real") if post in wrong else post for post in MONDAY]

    adapt(MONDAY, labels=by_id("labels.csv", MONDAY, 30))
    adapt(TUESDAY)
    fakes = [label for _, label in MONDAY[:30]].count("fake")
    for posts, count, withdrawn in [
        (MONDAY, 32, []),
        (MONDAY, 80, []),
        (cleared(fakes // 2), 30, []),
        (MONDAY, 30, ["labels.csv"]),
    ]:
        with pytest.raises(infodemic.InputError, match="labels_day"):
            adapt(TUESDAY, labels=by_id("labels.csv", posts, count), withdraw=withdrawn)
    adapt(MONDAY, labels=by_id("labels.csv", MONDAY, 80), labels_day="1")
    assert labels_in(out) == as_labels(MONDAY)


def test_todays_file_of_ids_is_not_taken_for_one_that_it_matches_by_chance(adapt, by_id):
    adapt(MONDAY, labels=by_id("monday.csv", [("", "real")] * 20))
    with pytest.raises(infodemic.InputError, match="labels_day"):
        adapt(TUESDAY, labels=by_id("tuesday.csv", [("", "real")] * 18 + [("", "fake")] * 2))


def test_yesterdays_sample_does_not_measure_a_file_that_has_grown(adapt, caplog):
    adapt(MONDAY, labels=MONDAY[:30], labels_random=True)
    grown = MONDAY + topic("new", 80, seed=7, prevalence=0.2)
    assert adapt(grown, labels=MONDAY[:30], labels_random=True).trust.random_labels == 0
    assert "drawn from other posts" in caplog.text and "drifted" not in caplog.text


def test_each_day_has_its_share_and_an_export_counts_once(adapt, out, tmp_path, cli, encoder, caplog):
    adapt(MONDAY)
    answer_at_random(out, MONDAY, 40)  # and Monday's is never run again
    assert adapt(TUESDAY).trust.random_labels == 0
    answer_at_random(out, TUESDAY, 40)
    infodemic.export_labels(out, export := tmp_path / "export.csv")
    assert pl.read_csv(export)["id"].null_count() == 0

    target = write_csv(tmp_path / "tuesday.csv", texts(TUESDAY)[::-1], ["text"])
    code, output, _ = cli("adapt", "--target", target, "--labels", export, "--encoder", encoder, "--out", out, "--json")
    run = json.loads(output)
    assert (code, run["run"], run["label_budget"], run["random_labels"], run["change"]) == (0, 3, 80, 40, "up")
    for day, truth in zip(run["days"], (0.2, 0.7), strict=True):
        assert day["share"]["low"] < truth < day["share"]["high"]
    assert run["read_first"][0]["text"] == pl.read_csv(out / "queue.csv")["text"][0]

    caplog.clear()
    adapt(topic("old", 80))
    assert "drifted" in caplog.text and "drifted" in (out / "report.html").read_text(encoding="utf-8")


def test_days_are_in_the_order_of_their_dates_whenever_they_were_run(out, encoder):
    def run(posts, date, **options):
        dates = ["2099-01-01", *[date] * (len(posts) - 1)]
        infodemic.adapt({"text": texts(posts), "date": dates}, out=out, encoder=encoder, **options)
        summary = infodemic.run_summary(out)
        return [day["date"] for day in summary["days"]], summary["change"]

    run(TUESDAY, "2024-03-05", labels=TUESDAY[:40], labels_random=True)
    assert run(MONDAY, "2024-03-04", labels=MONDAY[:40], labels_random=True) == (["2024-03-04"], None)
    assert run(TUESDAY, "2024-03-05") == (["2024-03-04", "2024-03-05"], "up")


def test_a_purge_leaves_no_word_of_a_post_and_loses_no_label(adapt, out):
    rumour = [(f"zebrafish poison chip glow hoax plot secret n{i}", "fake") for i in range(6)]
    adapt([*MONDAY, *rumour, ("水是蓝色的", "real")], labels=MONDAY[:20], hints={"text": ["zebrafish"], "hint": [1]})
    adapt(TUESDAY)
    assert len(found(out, "ZEBRA hoax")) == 6 and found(out, '蓝色 "') == ["水是蓝色的"]
    assert not found(out, "ze")
    assert adapt(TUESDAY, keep_days=1).label_budget == 20
    assert not [path for path in out.rglob("*") if path.is_file() and b"zebrafish" in path.read_bytes()]
    assert infodemic.open(out).days()["purged"].to_list() == [True, False] and found(out, TUESDAY[0][0])


def test_a_claim_keeps_its_posts_and_id_as_labels_come_and_on_the_next_day(adapt, out, monkeypatch):
    # The tiny encoder cannot tell a claim from chatter, so the posts are grouped by their words.
    monkeypatch.setattr("infodemic.workflows.queueing._sentence_embedder", lambda *_: None)

    def the_claim():
        queue = pl.read_csv(out / "queue.csv").filter(pl.col("text").is_in(texts(rumour)))
        (claim_id,) = queue["claim_id"].unique()
        return pl.read_csv(out / "claims.csv").row(by_predicate=pl.col("claim_id") == claim_id, named=True)

    rumour = [
        (f"RT @user{i}: the council puts poison and a chip in the water, and it is a secret plot", "fake")
        for i in range(9)
    ]
    adapt(MONDAY + rumour, describe_misinfo="secret plot")
    first = the_claim()
    with open_run(out).posts() as store:
        assert store.settings()["describe_misinfo"] == ["secret plot"]
    adapt(MONDAY + rumour, labels=rumour[:1])
    again = the_claim()
    assert (again["claim_id"], again["posts"], again["labelled_misinformation"]) == (
        first["claim_id"],
        first["posts"],
        9,
    )
    adapt(TUESDAY + rumour)
    assert the_claim()["claim_id"] == first["claim_id"] and infodemic.run_summary(out)["run"] == 3


def test_hints_and_fact_checks_are_kept_and_used(adapt, out, tmp_path, caplog):
    hints = write_csv(tmp_path / "hints.csv", [(i, label) for i, (_, label) in enumerate(MONDAY[:30])], ["id", "hint"])
    checks = write_csv(tmp_path / "checks.csv", [(TUESDAY[0][0], "https://example.org/1")], ["claim", "url"])
    adapt(MONDAY, hints=hints, fact_checks=checks)
    card = adapt(TUESDAY)
    assert card.label_budget == 0 and {"hints", "fact_checks"} <= card.input_checksums.keys()
    assert list(hints_in(out)) == sorted(texts(MONDAY[:30]))
    row = pl.read_csv(out / "queue.csv").row(by_predicate=pl.col("id") == 0, named=True)
    assert (row["fact_check"], row["fact_check_url"]) == (1, "https://example.org/1")

    adapt(TUESDAY, source=topic("old", 40), method="source-only")
    assert "does not learn from hints" in caplog.text
    assert adapt(TUESDAY, withdraw=["hints.csv", checks]).input_checksums.keys() == {"target"}
    assert not hints_in(out) and "fact_check" not in pl.read_csv(out / "queue.csv").columns


def test_labels_follow_a_post_that_is_now_read_differently(adapt, out, monkeypatch):
    stubs = [(f"RT @a: {text[:-2]}…", label) for text, label in MONDAY]
    adapt(stubs, labels=stubs[:20])
    read = Reader.read
    monkeypatch.setattr(Reader, "read", lambda *given: replace(read(*given), earlier_texts=texts(stubs)))
    adapt(MONDAY)
    assert labels_in(out) == as_labels(MONDAY[:20])


def test_several_targets_and_label_files_are_all_read(out, tmp_path, cli, encoder):
    targets = [write_csv(tmp_path / "a.csv", MONDAY), tmp_path / "b.parquet"]
    pl.DataFrame({"tweet": texts(TUESDAY), "likes": range(80)}).write_parquet(targets[1])
    labels = [write_csv(tmp_path / f"{i}.csv", posts[:15]) for i, posts in enumerate((MONDAY, TUESDAY))]
    card = infodemic.adapt(list(map(str, targets)), labels=labels, encoder=encoder).card
    assert (card.target_posts, card.label_budget) == (160, 30)
    with pytest.raises(infodemic.InputError, match="found nothing"):
        infodemic.adapt([str(targets[0]), "misspelt.csv"], encoder=encoder)

    targets[0].write_bytes(targets[0].read_bytes().replace(b"text,label", "text,label,année".encode("cp1252"), 1))
    options = [
        word for pair in zip(targets, labels, strict=True) for word in ("--target", pair[0], "--labels", pair[1])
    ]
    code, output, _ = cli("adapt", *options, "--encoder", encoder, "--out", out)
    queue, report = pl.read_csv(out / "queue.csv"), (out / "report.html").read_text(encoding="utf-8")
    assert (
        code == 0
        and "Labels: 30 different posts" in output
        and (len(queue), queue["likes"].sum()) == (160, sum(range(80)))
    )
    assert "a.csv is not UTF-8" in report and "label column" not in report and str(tmp_path) not in report


def test_collecting_warnings_does_not_hide_them_from_a_script(encoder, monkeypatch, capsys):
    monkeypatch.setattr(logging.getLogger("infodemic"), "propagate", False)
    infodemic.adapt(MONDAY, encoder=encoder)
    assert "never read" in capsys.readouterr().err


def test_train_says_that_its_second_argument_is_not_the_labels():
    with pytest.raises(infodemic.InputError, match=r"MisinfoClassifier\(\)\.fit\(X, y\)"):
        infodemic.train(texts(MONDAY), [1, 0] * 40)
