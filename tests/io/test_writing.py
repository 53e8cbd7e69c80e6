import csv
import datetime

import polars as pl
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from infodemic import InputError
from infodemic.io.formats import read_table
from infodemic.io.options import ReadOptions
from infodemic.io.table import Table, as_text
from infodemic.io.writing import write_table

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
    with pytest.raises(ValueError, match="zip"):
        write_table(Table(["a", "b"], [[1, 2], [1]]), path)
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("a.csv", "old")]
