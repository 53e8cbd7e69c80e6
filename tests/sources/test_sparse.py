"""Rows that share few of their fields take memory for what they hold, and are written out whole."""

import json
import tracemalloc
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from infodemic.records import table as tables
from infodemic.records.cells import Sparse, texts_of
from infodemic.records.posts import Posts
from infodemic.records.table import Table
from infodemic.sources.files import formats
from infodemic.sources.files.writing import write_chunks, write_table
from infodemic.sources.options import ReadOptions
from infodemic.sources.reader import Reader

N = 2000
MOST_BYTES = 12 << 20
"""A list of N cells for each of N fields takes 32 MB."""
OWN = [{"text": f"post {i}", f"k{i}": f"v{i}"} for i in range(N)]
NESTED = [{"text": f"post {i}", "meta": {f"group{i % 100}": {f"k{i}": i}}} for i in range(N)]
RAGGED = [{"text": f"post {i}", "k0": "v"} for i in range(N)]


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


FILES = {
    "own.jsonl": (lines(OWN), OWN),
    "own.json": (json.dumps(OWN), OWN),
    "columns.json": (
        json.dumps({"text": {i: f"post {i}" for i in range(N)}} | {f"k{i}": {i: f"v{i}"} for i in range(N)}),
        OWN,
    ),
    "nested.jsonl": (lines(NESTED), NESTED),
    "ragged.csv": (
        ",".join(["text", *(f"k{i}" for i in range(N))]) + "".join(f"\npost {i},v" for i in range(N)),
        RAGGED,
    ),
}


@pytest.fixture
def little_memory(tmp_path):
    (path := tmp_path / "first.csv").write_text("text\na")
    Reader(ReadOptions()).read(path, "target")  # so that imports are not counted
    tracemalloc.start()
    yield lambda: tracemalloc.get_traced_memory()[1] < MOST_BYTES
    tracemalloc.stop()


def written(path):
    rows = map(json.loads, path.read_text().splitlines())
    return [{name: cell for name, cell in row.items() if cell is not None} for row in rows]


@pytest.mark.parametrize("name", FILES)
def test_a_file(tmp_path, little_memory, name):
    (path := tmp_path / name).write_text(FILES[name][0])
    posts = Reader(ReadOptions()).read(path, "target")
    write_table(posts.table.take(list(range(N))[::-1]), out := tmp_path / "out.jsonl")
    assert little_memory() and written(out) == FILES[name][1][::-1]


def test_a_stream(tmp_path, little_memory):
    (path := tmp_path / "a.jsonl").write_text(lines(OWN))
    with mock.patch.object(formats, "CHUNK_SIZE", 20_000), Reader(ReadOptions()).stream(path) as stream:
        write_chunks(stream.outline, (chunk.table for chunk in stream.chunks()), out := tmp_path / "out.jsonl")
    assert little_memory() and written(out) == OWN


@pytest.mark.parametrize("rows", [N, 20])
def test_lists_of_dicts_one_after_another(tmp_path, little_memory, rows):
    posts = Posts.joined([Reader(ReadOptions()).read(OWN[i : i + rows], "target") for i in range(0, N, rows)])
    write_table(posts.table, out := tmp_path / "out.jsonl")
    assert little_memory() and written(out) == OWN


@pytest.mark.parametrize("suffix", ["csv", "tsv", "json", "parquet", "xlsx"])
def test_every_format_holds_every_field(tmp_path, suffix):
    table = Table.from_records([row | {f"n{i % 50}": i, f"f{i}": "=1"} for i, row in enumerate(OWN[:120])])
    write_table(table, out := tmp_path / f"a.{suffix}")
    again = formats.read_table(out, ReadOptions())
    assert isinstance(table.columns[1], Sparse) and again.names == table.names
    assert list(map(texts_of, again.columns)) == list(map(texts_of, table.columns))


CELL = st.integers(0, 9) | st.dictionaries(st.sampled_from("xy"), st.integers(0, 9))
RECORDS = st.lists(st.dictionaries(st.sampled_from("abcdef"), CELL, min_size=1, max_size=2), min_size=1, max_size=12)


@given(RECORDS, RECORDS, st.data())
def test_sparse_columns_act_like_full_ones(first, second, data):
    rows = data.draw(st.lists(st.integers(0, len(first) + len(second) - 1)))
    cut = data.draw(st.slices(len(first) + len(second)))

    def seen():
        table = Table.joined([Table.from_records(first), Table.from_records(second)])
        fields = [
            (name, list(column), list(column[cut]), column[-1], texts_of(column)) for name, column in table.fields()
        ]
        return fields, list(table.take(rows).rows()), [list(part.rows()) for part in table.slices(5)]

    full = seen()
    with mock.patch.multiple(tables, WIDE=0, _RARE=0.6):
        assert seen() == full
