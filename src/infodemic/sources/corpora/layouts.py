"""Each public corpus, read from its publisher's layout and reduced to two classes as the papers do."""

import json
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from infodemic.records.labelled import stratified_split
from infodemic.sources.files.formats import read_table
from infodemic.sources.options import ReadOptions
from infodemic.text.cleaning import text_key


class Row(NamedTuple):
    id: str
    text: str
    is_misinfo: bool


Splits = dict[str, list[Row]]
STANDARD = ("train", "validation", "test")
_SPLIT_SEED = 0
"""Arbitrary, but every reported figure rests on the splits that it draws."""
_BLOCK_PAGE_COPIES = 5
"""Set by eye, on CoAID's most repeated texts."""


def liar(folder: Path) -> Splits:
    def read(name: str) -> list[Row]:
        # The files use no quoting, and hold unbalanced quotes.
        lines = [line.split("\t") for line in (folder / name).read_text("utf-8").split("\n") if line]
        return [Row(cells[0], cells[2], cells[1] in ("pants-fire", "false", "barely-true")) for cells in lines]

    return _three(read, "train.tsv", "valid.tsv", "test.tsv")


def pheme(folder: Path) -> Splits:
    events: Splits = {}
    # The 9-event release adds a folder on top, and names things "EVENT-all-rnr-threads" and "source-tweets".
    for path in _existing(folder, "**/source-tweet*/[0-9]*.json"):
        event, label = path.parts[-5].removesuffix("-all-rnr-threads"), path.parts[-4]
        events.setdefault(event, []).append(Row(path.stem, json.loads(path.read_bytes())["text"], label == "rumours"))
    return _split(row for rows in events.values() for row in rows) | events


def fever(folder: Path) -> Splits:
    def read(name: str) -> list[Row]:
        claims = [row for row in _records(folder / name) if row["label"] != "NOT ENOUGH INFO"]
        return [Row(str(row["id"]), row["claim"], row["label"] == "REFUTES") for row in claims]

    names = ("train.jsonl", "paper_dev.jsonl", "paper_test.jsonl")
    present = [name for name in names if (folder / name).exists()] or names
    return _three(read, *names) if len(present) == 3 else _split(row for name in present for row in read(name))


def gossipcop(folder: Path) -> Splits:
    rows = []
    for label in ("fake", "real"):
        articles = sorted(folder.glob(f"gossipcop/{label}/*/news content.json"))
        articles = articles or sorted(folder.glob(f"{label}/*/news content.json"))
        rows += [Row(p.parent.name, json.loads(p.read_bytes()).get("text", ""), label == "fake") for p in articles]
    if not rows:
        for label in ("fake", "real"):
            records = enumerate(_records(folder / f"gossipcop_{label}.csv"), 1)
            rows += [Row(row.get("id", f"{label}-{i}"), row["title"], label == "fake") for i, row in records]
    return _split(rows)


def gettingreal(folder: Path) -> Splits:
    kinds = ("bias", "conspiracy", "fake", "hate")
    return _split(Row(row["uuid"], row["text"], row["type"] in kinds) for row in _records(folder / "fake.csv"))


def constraint(folder: Path) -> Splits:
    names = ("Constraint_Train.csv", "Constraint_Val.csv", "english_test_with_labels.csv")
    splits = _three(lambda name: _tweets(folder / name), *names)
    return splits | _split(splits["train"], {"train90": 0.9, "train10": 0.1})


def coaid(folder: Path) -> Splits:
    rows = []
    for path in _existing(folder, "*/*COVID-19.csv"):
        column = "content" if path.name.startswith("News") else "title"
        prefix = f"{path.parent.name}/{path.stem}"
        rows += [Row(f"{prefix}/{i}", row[column], "Fake" in path.name) for i, row in enumerate(_records(path), 1)]
    keys = [text_key(row.text) for row in rows]
    copies = Counter(keys)
    # The texts that come this often are all block pages, login walls and site banners.
    unique = {key: row for key, row in zip(keys, rows, strict=True) if copies[key] < _BLOCK_PAGE_COPIES}
    return _split(rows) | {f"unique-{name}": part for name, part in _split(unique.values()).items()}


def antivax(folder: Path) -> Splits:
    records = enumerate(_records(folder / "hydrated.csv"), 1)
    return _split(Row(row.get("id", str(i)), row["text"], row["is_misinfo"] == "1") for i, row in records)


def tweets19(folder: Path) -> Splits:
    return {
        "validation": _tweets(folder / "processed_valid_data.tsv"),
        "test": _tweets(folder / "processed_test_data.tsv"),
    }


def _tweets(path: Path) -> list[Row]:
    return [Row(row["id"], row["tweet"], row["label"] == "fake") for row in _records(path)]


def _records(path: Path) -> list[dict[str, str]]:
    if not path.is_file():
        raise FileNotFoundError(path.name)
    return list(read_table(path, ReadOptions(encoding="utf-8")).records())


def _existing(folder: Path, pattern: str) -> list[Path]:
    if not (paths := sorted(folder.glob(pattern))):
        raise FileNotFoundError(pattern)
    return paths


def _three(read: Callable[[str], list[Row]], *names: str) -> Splits:
    return {split: read(name) for split, name in zip(STANDARD, names, strict=True)}


def _split(rows: Iterable[Row], shares: dict[str, float] | None = None) -> Splits:
    shares = shares or dict(zip(STANDARD, (0.7, 0.1, 0.2), strict=True))
    kept = [row for row in rows if row.text]
    parts = stratified_split(np.array([row.is_misinfo for row in kept]), list(shares.values()), _SPLIT_SEED)
    return {name: [kept[i] for i in part] for name, part in zip(shares, parts, strict=True)}
