import hashlib
import json
import threading
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
from planted import DATA, needs_corpora

from infodemic import InputError, datasets
from infodemic.files import checksum
from infodemic.sources import corpora
from infodemic.sources.corpora import fetching

TOTALS = {
    "liar": (12836, 5669),
    "pheme": (5802, 1972),
    "fever": (6666, 3333),
    "gossipcop": (22140, 5323),
    "gettingreal": (631, 148),
    "constraint": (10700, 5100),
    "coaid": (4958, 444),
    "antivax": (11439, 3756),
    "tweets19": (260, 37),
}
SPLITS = {
    "liar": {"train": 10269, "validation": 1284, "test": 1283},
    "constraint": {"train": 6420, "train90": 5778, "train10": 642, "validation": 2140, "test": 2140},
    "coaid": {"train": 3471, "validation": 495, "test": 992},
    "tweets19": {"validation": 60, "test": 200},
}


@needs_corpora
@pytest.mark.parametrize("name", TOTALS)
def test_counts_and_checksums(name):
    splits = corpora.read_splits(name, DATA)
    assert (len(splits["all"]), sum(row.is_misinfo for row in splits["all"])) == TOTALS[name]
    assert {split: len(splits[split]) for split in SPLITS.get(name, {})} == SPLITS.get(name, {})
    if corpora.CORPORA[name].url:
        assert all(checksum(DATA / name / file) == known for file, known in fetching.known_files(name).items())


def test_gossipcop_articles_come_before_titles(tmp_path):
    for label in ("fake", "real"):
        (folder := tmp_path / "gossipcop" / "gossipcop" / label / f"{label}-1").mkdir(parents=True)
        (folder / "news content.json").write_text(json.dumps({"title": "short", "text": f"a {label} body"}))
    assert datasets.load("gossipcop:all", tmp_path).rows() == [
        ("fake-1", "a fake body", "misinformation"),
        ("real-1", "a real body", "reliable"),
    ]


def test_a_missing_corpus_says_how_to_get_it(tmp_path):
    with pytest.raises(InputError, match="datasets fetch liar"):
        datasets.load("liar", tmp_path)


@pytest.fixture
def publisher(tmp_path, monkeypatch):
    (site := tmp_path / "site").mkdir()
    content = b"1.json\tfalse\tA made-up claim\n"
    known = dict.fromkeys(["train.tsv", "valid.tsv", "test.tsv"], hashlib.sha256(content).hexdigest())
    for name in known:
        (site / name).write_bytes(content)
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=site)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/"
        monkeypatch.setitem(corpora.CORPORA, "liar", replace(corpora.CORPORA["liar"], url=url))
        monkeypatch.setattr(fetching, "known_files", lambda name: known)
        yield site
        server.shutdown()


def test_fetch_keeps_only_whole_files_and_then_finishes(publisher, tmp_path, cli):
    whole = (publisher / "valid.tsv").read_bytes()
    (publisher / "valid.tsv").write_bytes(whole[:10])
    code, _, notes = cli("datasets", "fetch", "liar", "--data-dir", tmp_path)
    assert code == 2 and "checksum" in notes
    assert [file.name for file in (tmp_path / "liar").iterdir()] == ["train.tsv"]

    (publisher / "valid.tsv").write_bytes(whole)
    code, _, notes = cli("datasets", "fetch", "liar", "gettingreal", "--data-dir", tmp_path)
    assert code == 0 and "kaggle.com" in notes
    assert datasets.load("liar:validation", tmp_path)["label"].to_list() == ["misinformation"]
