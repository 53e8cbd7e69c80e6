import csv
import datetime
import errno
import json
import uuid
from pathlib import Path

import polars as pl
import pyarrow as pa
import pytest
import xlsxwriter
from hypothesis import assume, given
from hypothesis import strategies as st
from pyarrow import parquet

from infodemic import InputError
from infodemic.records.cells import as_text
from infodemic.records.table import Table
from infodemic.sources.files.formats import read_table
from infodemic.sources.files.parquet import write_parquet
from infodemic.sources.files.writing import write_table
from infodemic.sources.options import ReadOptions

FORMATS = ["csv", "tsv", "json", "jsonl", "parquet", "xlsx"]
CELL = st.text(st.sampled_from(list("ab1 ,;\t\"\né😀=+-@'")), min_size=1).filter(str.strip)


@pytest.mark.parametrize("suffix", FORMATS)
@given(posts=st.lists(CELL, min_size=1, max_size=5))
def test_what_is_written_reads_back(tmp_path_factory, suffix, posts):
    # Such a cell can look just like two rows with a stray quote each, which is how a TSV is then read.
    assume(suffix != "tsv" or not any("\t" in post and "\n" in post for post in posts))
    path = tmp_path_factory.getbasetemp() / f"round.{suffix}"
    write_table(Table(["id", "text"], [[1344795424855642113] * len(posts), posts]), path)
    rows = [tuple(map(as_text, row)) for row in read_table(path, ReadOptions()).rows()]
    assert rows == [("1344795424855642113", post) for post in posts]


def test_formulas_stay_text_and_numbers_stay_numbers(tmp_path):
    write_table(Table(["=name"], [["=1+1", "@you", " -x", "-5.5", "plain"]]), path := tmp_path / "a.csv")
    assert [row[0] for row in csv.reader(path.open())] == ["'=name", "'=1+1", "'@you", "' -x", "-5.5", "plain"]


def test_parquet_keeps_its_types(tmp_path):
    frame = pl.DataFrame({"text": ["a"], "day": [datetime.date(2020, 1, 2)], "n": pl.Series([3], dtype=pl.UInt8)})
    write_table(Table.from_frame(frame), tmp_path / "a.parquet")
    assert pl.read_parquet(tmp_path / "a.parquet").schema == frame.schema


def test_a_workbook_does_not_cut_a_long_post(tmp_path):
    with pytest.raises(InputError, match="32,767"):
        write_table(Table(["text"], [["x" * 40_000]]), tmp_path / "a.xlsx")


def test_a_failed_write_leaves_the_old_file(tmp_path):
    (path := tmp_path / "a.csv").write_text("old")
    with pytest.raises(pl.exceptions.ShapeError):
        write_table(Table(["a", "b"], [[1, 2], [1]]), path)
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("a.csv", "old")]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_is_named_as_one():
    with Path("/dev/full").open("wb", buffering=0) as full, pytest.raises(OSError) as fault:
        write_parquet([pl.DataFrame({"text": ["a"]})], {"text": pl.String}, full, 1)
    assert fault.value.errno == errno.ENOSPC


UUID = "123e4567-e89b-42d3-a456-426614174000"
UNUSUAL = {
    UUID: pa.array([uuid.UUID(UUID).bytes], pa.uuid()),
    "+10183-09-21": pa.array([3_000_000], pa.date32()),
    '[{"day": "+10183-09-21"}]': pa.array([[{"day": 3_000_000}]], pa.list_(pa.struct([("day", pa.date32())]))),
    "infinity": pa.array([2**63 - 1], pa.timestamp("us")),
    "2020-09-13 12:26:40.123456789+00:00": pa.array([1600000000123456789], pa.timestamp("ns", "UTC")),
    "2020-09-13 12:26:40+00:00": pa.array([1600000000000], pa.timestamp("ms", "+05:30")),
    "0.1": pa.array([0.1], pa.float32()),
    "0.0000000100": pa.array(["0.00000001"]).cast(pa.decimal128(20, 10)),
    "ff00": pa.array([b"\xff\x00"]),
}


@pytest.mark.parametrize("suffix", FORMATS)
def test_unusual_parquet_columns_pass_through(tmp_path, suffix):
    columns = {"text": ["a"]} | {f"c{i}": column for i, column in enumerate(UNUSUAL.values())}
    parquet.write_table(pa.table(columns), tmp_path / "a.parquet")
    write_table(read_table(tmp_path / "a.parquet", ReadOptions()), out := tmp_path / f"b.{suffix}")
    assert [list(map(as_text, row)) for row in read_table(out, ReadOptions()).rows()] == [["a", *UNUSUAL]]


def test_a_workbooks_numbers_and_dates_pass_through(tmp_path):
    row = ["a", 0.1234567890123, 1e-12, 12, "007", True, datetime.datetime(2024, 3, 5, 10), datetime.date(2024, 3, 5)]
    with xlsxwriter.Workbook(tmp_path / "a.xlsx", {"default_date_format": "dd/mm/yyyy"}) as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_row(0, 0, ["text", *"bcdefgh"])
        sheet.write_row(1, 0, row)
    for suffix in FORMATS:
        write_table(read_table(tmp_path / "a.xlsx", ReadOptions()), tmp_path / f"b.{suffix}")
    assert list(read_table(tmp_path / "b.xlsx", ReadOptions()).rows()) == [tuple(row)]
    assert list(csv.reader((tmp_path / "b.csv").open()))[1] == list(map(str, row))
    assert list(json.loads((tmp_path / "b.jsonl").read_text()).values())[:6] == row[:6]
