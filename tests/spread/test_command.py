"""`spread`, from a file to its pairs."""

from xml.etree import ElementTree

import pytest
from planted import DATA, needs_corpora, write_csv

import infodemic

HEADER = ("account", "object", "time")
ROWS = [
    ("ann", "x", "2024-03-05 00:00:00"),
    ("b<o>&", "x", "2024-03-05 00:01:00"),
    ("cy", "x", "2024-03-05 00:02:01"),
    ("ann", "y", "2024-03-06 10:00:00"),
    ("b<o>&", "y", "2024-03-06 10:00:30"),
    ("cy", "z", "2024-03-07 10:00:00"),
    ("di", "z", "2024-03-07 10:00:00"),
    ("", "z", "2024-03-07 10:00:00"),
    ("ed", "w", "2024-03-08"),
    ("flo", "w", "2024-03-08"),
    ("ed", "NA", "2024-03-09 10:00:00"),
    ("flo", "NA", "2024-03-09 10:00:00"),
]


@pytest.fixture
def file(tmp_path):
    return write_csv(tmp_path / "shares.csv", ROWS, HEADER)


def test_a_table_of_pairs(cli, file, tmp_path):
    code, _, notes = cli("spread", file, "--min-shares", 1, "--out", out := tmp_path / "pairs.csv")
    assert code == 0
    assert out.read_text().split() == ["account_a,account_b,shares,group", "ann,b<o>&,2,1", "cy,di,1,2"]
    assert "no author or no time of day: 3 rows" in notes
    assert "Group 1: These 2 accounts shared the same 2 items within a minute of each other." in notes
    assert cli("spread", file, "--min-shares", 1, "--out", "-")[1].split() == out.read_text().split()


def test_no_pairs_still_give_a_header(cli, file, tmp_path):
    assert cli("spread", file, "--out", out := tmp_path / "pairs.csv")[0] == 0
    assert out.read_text().split() == ["account_a,account_b,shares,group"]


def test_a_graph(file, tmp_path):
    infodemic.spread(file, out := tmp_path / "pairs.graphml", min_shares=2)
    graph = ElementTree.parse(out).find("{*}graph")
    nodes = {node.get("id"): [data.text for data in node] for node in graph.findall("{*}node")}
    (edge,) = graph.findall("{*}edge")
    assert (nodes[edge.get("source")], nodes[edge.get("target")], edge[0].text) == (["ann", "1"], ["b<o>&", "1"], "2")


def test_columns_with_other_names(tmp_path):
    file = write_csv(tmp_path / "shares.csv", ROWS, ("who", "what", "when"))
    pairs = infodemic.spread(file, min_shares=2, author_column="who", object_column="what", date_column="when")
    assert pairs.rows() == [("ann", "b<o>&", 2, 1)]


def test_posts_share_wording_and_links():
    texts = [
        "The dam above the town has burst https://t.co/a",
        "RT @ann: The dam above the town has burst https://t.co/a",
        "Look at this https://t.co/a",
        "The market opens as usual on Friday",
    ]
    posts = {"text": texts, "author": ["ann", "bo", "cy", "di"], "date": ["2024-03-05 10:00:07"] * 4}
    assert infodemic.spread(posts, min_shares=1).rows() == [
        ("ann", "bo", 1, 1),
        ("ann", "cy", 1, 1),
        ("bo", "cy", 1, 1),
    ]


@pytest.mark.parametrize(
    ("header", "rows", "options", "message"),
    [
        (("who", "object", "time"), ROWS, [], "Name it with --author-column"),
        (("account", "what", "time"), ROWS, [], "--object-column"),
        (("account", "object", "when"), ROWS, [], "Name it with --date-column"),
        (HEADER, [(a, b, time[:10]) for a, b, time in ROWS], ["--min-shares", 1], "no time of day"),
        (HEADER, ROWS, ["--object-column", "link"], "--object-column names 'link'"),
        (HEADER, ROWS, ["--window", -1], "--window"),
        (HEADER, ROWS, ["--min-shares", 0], "--min-shares"),
        (HEADER, [], [], "found none"),
    ],
)
def test_a_refusal_names_its_cause(cli, tmp_path, header, rows, options, message):
    file = write_csv(tmp_path / "shares.csv", rows, header)
    code, _, notes = cli("spread", file, *options, "--out", out := tmp_path / "pairs.csv")
    assert code == 2 and message in notes.splitlines()[-1] and not out.exists()


def test_the_input_is_not_overwritten(cli, file):
    before = file.read_bytes()
    assert cli("spread", file, "--out", file)[0] == 2 and file.read_bytes() == before


@needs_corpora
@pytest.mark.parametrize(
    ("name", "window", "counts"), [("russian_retweets", 60, [6206, 32]), ("german_shares", 30, [2879, 1176])]
)
def test_the_counts_of_a_plain_loop_on_real_files(name, window, counts):
    file = DATA / "coordination" / f"{name}.csv"
    assert [len(infodemic.spread(file, window=window, min_shares=least)) for least in (1, 2)] == counts
