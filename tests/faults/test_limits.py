"""Past a limit, the refusal is clear, and comes under a cap on memory and processor time."""

import csv
import gzip
import json
import zipfile

import polars as pl
import pytest
import xlsxwriter
from mishaps import attempt
from planted import texts, topic, write_csv

MEGABYTE = 1 << 20


def long_post(path):
    post = "a " * 3_000_000
    if path.suffix == ".parquet":
        pl.DataFrame({"text": [post]}).write_parquet(path)
    else:
        path.write_text(json.dumps({"text": post}) if path.suffix == ".jsonl" else f"id,text\n1,{post}\n")


def gzip_bomb(path):
    path.write_bytes(gzip.compress(b"text\n") + gzip.compress(b"a" * MEGABYTE) * 3000)


def endless_line(path):
    path.write_bytes(gzip.compress(b"text\n") + gzip.compress(b"a" * MEGABYTE) * 900)


def workbook_bomb(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("xl/sharedStrings.xml", "a")
        archive.filelist[0].file_size = 2000 * MEGABYTE


def far_corner(path):
    with xlsxwriter.Workbook(path) as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_column(0, 0, ["text", "a post"])
        sheet.write("XFD1048576", "stray")


CASES = [
    ("a.csv", long_post, "5,000,000 characters"),
    ("a.jsonl", long_post, "5,000,000 characters"),
    ("a.parquet", long_post, "5,000,000 characters"),
    ("a.csv.gz", gzip_bomb, "unpacks to over"),
    ("b.csv.gz", endless_line, "a line may hold"),
    ("a.xlsx", workbook_bomb, "unpacks to over"),
    ("b.xlsx", far_corner, "XFD1048576"),
    ("a.json", lambda path: path.write_text("[" * 1_000_000), "100 levels"),
    ("b.jsonl", lambda path: path.write_text("".join(f'{{"text": "a", "{i}": 1}}\n' for i in range(50_000))), "fields"),
]


@pytest.mark.parametrize(("name", "make", "cause"), CASES, ids=[case[0] for case in CASES])
def test_the_refusal(finished_run, tmp_path, name, make, cause):
    make(path := tmp_path / name)
    out = tmp_path / "out" / "scored.csv"
    code, notes = attempt(["score", finished_run, path, "--out", out], out.parent, more_memory=600 * MEGABYTE)
    assert code == 2 and cause in notes and not out.exists()


ROWS = 6000
"""A cell for each field in each row would take 288 MB, and every copy of the table as much again."""


def own_fields(path):
    posts = texts(topic("new", 120))
    rows = [{"text": posts[i % 120], f"k{i}": f"v{i}"} for i in range(ROWS)]
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return rows


@pytest.mark.parametrize("command", ["score", "adapt"])
def test_a_field_of_its_own_in_each_row_takes_little_memory(finished_run, encoder, tmp_path, command):
    rows, out = own_fields(path := tmp_path / "a.jsonl"), tmp_path / "out" / "queue.csv"
    labels = write_csv(tmp_path / "labels.csv", topic("new", 30, seed=1), ["text", "is_misinfo"])
    arguments = {
        "score": [finished_run, path, "--out", out],
        "adapt": ["--target", path, "--labels", labels, "--encoder", encoder, "--out", out.parent],
    }
    code, notes = attempt([command, *arguments[command]], out.parent, more_memory=600 * MEGABYTE)
    assert code == 0, notes
    with out.open(newline="") as file:
        names = next(written := csv.reader(file))
        own = slice(names.index("k0"), names.index("k0") + ROWS)
        filled = [("".join(row[own]), row[own].index("".join(row[own])), row[names.index("text")]) for row in written]
    assert names[own] == [f"k{i}" for i in range(ROWS)]
    assert sorted(filled) == sorted((f"v{i}", i, row["text"]) for i, row in enumerate(rows))


def test_parquet_is_refused_for_such_rows(finished_run, tmp_path):
    own_fields(path := tmp_path / "a.jsonl")
    out = tmp_path / "out" / "scored.parquet"
    code, notes = attempt(["score", finished_run, path, "--out", out], out.parent, more_memory=600 * MEGABYTE)
    assert code == 2 and "few of them share" in " ".join(notes.split())
