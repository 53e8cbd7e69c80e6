"""A file read a few rows at a time gives what it gives when read whole."""

import csv
import gzip
import io
import json
from contextlib import contextmanager
from unittest import mock

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from infodemic import InputError
from infodemic.sources.files import formats, rows
from infodemic.sources.files.writing import write_chunks, write_table
from infodemic.sources.options import ReadOptions
from infodemic.sources.reader import Reader

POST = st.text(st.sampled_from('ab é😀,;"\n\r\t\u2028'), max_size=12).map(lambda text: f"x{text}y")
CELL = st.one_of(st.none(), st.booleans(), st.integers(-(2**70), 2**70), st.floats(allow_nan=False), POST)
NESTED = st.fixed_dictionaries({"full_text": POST})
RECORD = st.fixed_dictionaries(
    {}, optional={"text": st.just("") | POST, "title": POST, "n": CELL, "extended_tweet": NESTED}
)


@contextmanager
def small_chunks(size=64):
    with mock.patch.object(formats, "CHUNK_SIZE", size), mock.patch.multiple(rows, CHUNK_SIZE=64, _ROWS_AT_ONCE=2):
        yield


def streamed(path, out=None, size=64):
    with small_chunks(size), Reader(ReadOptions(encoding="utf-8", quotes="enclose")).stream(path) as stream:
        chunks = list(stream.chunks())
        if out:
            write_chunks(stream.outline, [chunk.table for chunk in chunks], out)
    return [text for chunk in chunks for text in chunk.texts], len(chunks)


@given(st.lists(POST, min_size=8, max_size=20), st.sampled_from([",", "\t", "one column"]))
def test_delimited_files(tmp_path_factory, posts, delimiter):
    grid = [["text", "id"], *([post, i] for i, post in enumerate(posts))]
    path, text = tmp_path_factory.mktemp("f") / ("a.tsv" if delimiter == "\t" else "a.csv"), io.StringIO()
    if delimiter == "one column":
        grid, delimiter = [row[:1] for row in grid], ","
    csv.writer(text, delimiter=delimiter).writerows(grid)
    path.write_bytes(text.getvalue().encode())
    found, chunks = streamed(path)
    assert found == posts and chunks > 1


@given(st.lists(RECORD, min_size=2, max_size=20), st.sampled_from([None, 1]), st.sampled_from([".parquet", ".csv"]))
def test_json_whose_rows_differ(tmp_path_factory, records, indent, suffix):
    folder = tmp_path_factory.mktemp("f")
    records = [{"id": i, **record} for i, record in enumerate([*records, {"text": "last"}])]
    (path := folder / "a.jsonl").write_text("\n".join(json.dumps(record, indent=indent) for record in records))
    whole = Reader(ReadOptions()).read(path, "posts")
    write_table(whole.table, folder / f"whole{suffix}")
    assert streamed(path, folder / f"parts{suffix}")[0] == whole.texts
    read = pl.read_parquet if suffix == ".parquet" else lambda file: pl.read_csv(file, infer_schema=False)
    one, other = read(folder / f"whole{suffix}"), read(folder / f"parts{suffix}")
    assert one.schema == other.schema and one.equals(other)


def test_columns_that_differ_only_late_are_still_ambiguous(tmp_path):
    (path := tmp_path / "a.csv").write_text("tweet,content\n" + "same,same\n" * 50 + "one,other\n")
    with pytest.raises(InputError, match=r"text.column"):
        streamed(path)


def test_a_late_fault_is_found_before_any_chunk_is_given_out(tmp_path):
    (path := tmp_path / "a.jsonl.gz").write_bytes(gzip.compress(b'{"text": "a"}\n' * 50 + b'{"text": oops}\n'))
    with small_chunks(), pytest.raises(InputError, match="line 51"), Reader(ReadOptions()).stream(path):
        pytest.fail("the stream was opened")


def test_windows_1252_that_shows_only_late(tmp_path):
    (path := tmp_path / "a.csv").write_bytes(
        ("id,text\n" + "1,plain\n" * 50 + "2,“café” isn’t open\n").encode("cp1252")
    )
    with small_chunks():
        assert Reader(ReadOptions()).read(path, "posts").texts[-1] == "“café” isn’t open"


def test_a_file_that_grows_meanwhile_is_refused(tmp_path):
    (path := tmp_path / "a.csv").write_text("id,text\n" + "1,plain\n" * 50)
    with small_chunks(), Reader(ReadOptions()).stream(path) as stream, pytest.raises(InputError, match="changed"):
        with path.open("a") as file:
            file.write("2,more\n")
        list(stream.chunks())


@given(st.lists(POST, min_size=25, max_size=30), st.sampled_from([1, 4, "\t"]), st.booleans())
def test_an_indented_list_or_telegram_chat_is_read_in_parts(tmp_path_factory, posts, indent, is_chat):
    messages = [{"id": i, "text": post, "text_entities": [{"text": "},"}, {}]} for i, post in enumerate(posts)]
    value = {"name": "a", "id": 1, "messages": messages} if is_chat else messages
    (path := tmp_path_factory.mktemp("f") / "result.json").write_text(json.dumps(value, indent=indent))
    found, chunks = streamed(path, size=500)
    assert found == posts and chunks > 2


def test_a_fault_late_in_a_long_list_is_reported_at_its_line(tmp_path):
    lines = json.dumps([{"text": f"post {i}"} for i in range(50)], indent=1).splitlines()
    lines[122] = '  "text": oops'
    (path := tmp_path / "a.json").write_text("\n".join(lines))
    with pytest.raises(InputError, match="line 123, column 11"):
        streamed(path)
