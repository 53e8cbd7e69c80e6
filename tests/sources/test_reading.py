import csv
import gzip
import io
import json

import pandas as pd
import polars as pl
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from infodemic import InputError
from infodemic.records import limits
from infodemic.sources.files.packing import zstd
from infodemic.sources.options import ReadKeywords, ReadOptions
from infodemic.sources.reader import Reader

ROWS = [
    ("1344795424855642113", "Café “closed”, they say; really", "fake"),
    ("2", "NA", "real"),
    ("3", "two\nlines", "fake"),
]
RECORDS = [dict(zip(("id", "text", "label"), row, strict=True)) for row in ROWS]


def read(source, use="labels", **options):
    return Reader(ReadOptions(**options)).read(source, use)


def saved(tmp_path, name, content):
    (path := tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def delimited(rows=ROWS, header=("id", "text", "label"), **dialect):
    csv.writer(stream := io.StringIO(), **dialect).writerows([header, *rows])
    return stream.getvalue()


def workbook(**sheets):
    with xlsxwriter.Workbook(stream := io.BytesIO()) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for i, row in enumerate(rows):
                sheet.write_row(i, 0, row)
    return stream.getvalue()


SAVED_AS = {
    "plain.csv": delimited(),
    "bom.csv": delimited().encode("utf-8-sig"),
    "windows.csv": delimited(delimiter=";").encode("cp1252"),
    "excel.txt": delimited(delimiter="\t").encode("utf-16"),
    "quoted.tsv": delimited(delimiter="\t"),
    "commas.tsv": delimited(),
    "typed.csv": delimited([(f"{i}.0", text, f"{label}.") for i, text, label in ROWS]),
    "title.csv": "Posts\n\n" + delimited(),
    "notes.csv": "Exported by,the desk,today\n\n" + delimited(),
    "envelope.json": json.dumps({"message": "success", "columns": ["id", "text"], "data": RECORDS}),
    "index.json": pd.DataFrame(RECORDS).to_json(orient="index"),
    "split.json": pd.DataFrame(RECORDS).to_json(orient="split"),
    "extended.jsonl": "\n".join(
        json.dumps(r | ({"text": "cut…", "extended_tweet": {"full_text": r["text"]}} if i else {}))
        for i, r in enumerate(RECORDS)
    ),
    "empty-rows.csv": delimited([ROWS[0], ("", "", ""), (), *ROWS[1:], ()]),
    "fenced.csv": f"```csv\n{delimited()}```\n",
    "total.csv": delimited([*ROWS, ("Total", "", "3")]),
    "units.csv": delimited([("", "", "-"), *ROWS]),
    "ruled.csv": delimited([("---", "---", ":--"), *ROWS]),
    "footer.csv": delimited([*ROWS, (), ("Exported on 25 March 2024",), ("(3 rows)", "", "")]),
    "comments.csv": delimited([ROWS[0], ("# checked by Ann", "Bo"), *ROWS[1:]]),
    "total.xlsx": workbook(posts=[["id", "text", "label"], *ROWS, ["Grand Total", "", 3], ["Source: the desk"]]),
    "fenced.json": f"```json\n{json.dumps(RECORDS, indent=1)}\n```",
    "typed.json": "// exported today\n"
    + json.dumps(RECORDS, indent=1).replace("\n }", ", // one\n }").replace("\n]", ",\n]"),
    "typed.jsonl": "# exported today\n" + "".join(json.dumps(record)[:-1] + ",},\n" for record in RECORDS),
    "index.csv": delimited([(i, *row) for i, row in enumerate(ROWS)], ("", " ID", "Tweet ", "LABEL")),
    "title-column.csv": delimited([("t", *row) for row in ROWS], ("title", "id", "text", "label")),
    "packed.CSV.gz": gzip.compress(delimited().encode()),
    "list.json": json.dumps(RECORDS),
    "columns.json": pd.DataFrame(RECORDS).to_json(),
    "lines.jsonl": "\n".join(json.dumps(r | {"id": int(r["id"])}) for r in RECORDS),
    "api.json": json.dumps(
        {"data": [{"id": i, "label": k, "legacy": {"full_text": t}, "user": {"id": 7}} for i, t, k in ROWS], "meta": {}}
    ),
    "second-sheet.xlsx": workbook(about=[["Read me"]], posts=[["Export"], [], ["id", "text", "label"], *ROWS]),
}


@pytest.mark.parametrize("name", SAVED_AS)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, name):
    posts = read(saved(tmp_path, name, SAVED_AS[name]))
    assert list(zip(posts.ids, posts.texts, posts.labels, strict=True)) == [
        (i, t, int(k == "fake")) for i, t, k in ROWS
    ]


@pytest.mark.parametrize("make", [list, pd.DataFrame, pl.DataFrame])
def test_posts_in_memory(make):
    posts = read(make([*RECORDS, {"id": "4", "text": None, "label": None}]))
    assert (posts.texts, posts.labels) == ([*(row[1] for row in ROWS), ""], [1, 0, 1, None])


def test_unbalanced_quotes_do_not_merge_tsv_rows(tmp_path):
    posts = read(saved(tmp_path, "a.tsv", 'text\tlabel\n"He said\tfake\nplain\treal\nthe end"\tfake\n'))
    assert posts.texts == ['"He said', "plain", 'the end"']


def test_one_column_keeps_its_separators_and_its_empty_posts(tmp_path):
    posts = read(saved(tmp_path, "a.csv", 'text\na, b; c\n\n"d,\ne"\n"f" g, h\n'), "posts")
    assert posts.texts == ["a, b; c", "", "d,\ne", '"f" g, h']


@pytest.mark.parametrize(
    ("name", "content", "posts"),
    [
        ("a.csv", "text,views,date\na,12,today\nb,30,today\nTotal,42,\n", ["a", "b"]),
        ("a.csv", 'id,text,views\n1,a,1200\n2,b,30\n,Total:,"1,230"\n', ["a", "b"]),
        ("a.csv", "```\ntext\na\nb\n```\n", ["a", "b"]),
        ("a.txt", "```text\na\nb\n```\n", ["a", "b"]),
        ("a.txt", "a\nb\n  \n", ["a", "b"]),
    ],
)
def test_a_total_or_a_fence_in_the_text_column_is_no_post(tmp_path, name, content, posts):
    assert read(saved(tmp_path, name, content), "posts").texts == posts


@pytest.mark.parametrize(
    ("name", "content", "last"),
    [
        ("a.csv", "text,views\na,12\nb,30\nTotal,5\n", "Total"),
        ("a.csv", "text,id\na,1\nb,2\nTotal,3\n", "Total"),
        ("a.csv", "author,text\nann,a\nbo,b\nTotal,Our prices\n", "Our prices"),
        ("a.csv", "text,views\na,1\nb,2\n# a post that was added by hand\n", "# a post that was added by hand"),
        ("a.csv", "text,views\na,1\nb,2\n---,\n", "---"),
        ("a.csv", "id,text\n1,a\n2,b\n#3,c\n", "c"),
        ("a.csv", "id,text\n1,a\n2,b\n3,\n", ""),
        ("a.csv", "author,text\nAnn Lee,a\nBo Wu,b\nCy Ng,\n", ""),
        ("a.txt", "a\nb\n```\n", "```"),
        ("a.json", '["a", "b", "see https://example.org/#c ,] \\" // d",]', 'see https://example.org/#c ,] " // d'),
    ],
)
def test_a_post_that_looks_like_a_total_or_a_note_is_kept(tmp_path, name, content, last):
    assert read(saved(tmp_path, name, content), "posts").texts == ["a", "b", last]


def test_no_header_needs_saying(tmp_path):
    path = saved(tmp_path, "a.csv", "1,hello there,fake\n2,good day,real\n")
    with pytest.raises(InputError, match=r"no.header"):
        read(path, "posts")
    assert read(path, no_header=True, text_column="2", label_column="3").texts == ["hello there", "good day"]


def test_a_huge_cell_and_half_an_emoji(tmp_path):
    assert len(read(saved(tmp_path, "a.csv", f'id,text\n1,"{"x " * 250_000}"\n'), "posts").texts[0]) == 500_000
    assert read(saved(tmp_path, "a.json", r'[{"text": "cut \ud83d"}]'), "posts").texts == ["cut \ufffd"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "found none"),
        ("a.csv", "id,text\n", "found none"),
        ("a.csv", "a,b\n1,2\n", "text.column"),
        ("a.csv", "body,claim\nx,y\n", "Choose with .*text.column"),
        ("a.csv", "id,text\n1,a\n2,b, c\n3,d\n", "row 3"),
        ("a.csv", 'id,text\n1,a\n2,"b\n3,c\n', "line 3"),
        ("a.jsonl", '{"text": "a"}\n{"text": \n', "line 3"),
        ("a.json", "[" * 100_000, "nest"),
        ("a.xlsx", "not a workbook", "cannot be read"),
        ("a.parquet", "not parquet", "cannot be read"),
        ("a.xlsx", workbook(a=[["text"], ["x"]], b=[["text"], ["y"]]), "Choose with .*sheet"),
        ("a.docx", "x", "expected a file ending"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_bad_input_names_its_cause(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        read(saved(tmp_path, name, content), "posts")


def test_a_misspelt_column_option_is_not_passed_over():
    with pytest.raises(InputError, match="'txet'"):
        read(RECORDS, text_column="txet")


@pytest.mark.parametrize(("name", "pack"), [("a.txt.gz", gzip.compress), ("a.txt.zst", zstd.compress)])
def test_a_packed_file_is_limited_in_size_and_must_be_whole(tmp_path, monkeypatch, name, pack):
    assert len(read(saved(tmp_path, name, pack(b"x\n" * 2000)), "posts").texts) == 2000
    with pytest.raises(InputError, match="cannot be read"):
        read(saved(tmp_path, name, pack(b"x\n" * 2000)[:-3]), "posts")
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(InputError, match="the limit"):
        read(saved(tmp_path, name, pack(b"x\n" * 2000)), "posts")


def test_a_dump_may_have_a_window_of_2_gb(tmp_path):
    packer = zstd.ZstdCompressor()
    frame = bytearray(packer.compress(b'{"body": "a"}\n') + packer.flush())
    frame[5] = (31 - 10) << 3  # the window descriptor of RFC 8878
    assert read(saved(tmp_path, "RC_2024-03.zst", bytes(frame)), "posts").texts == ["a"]


def test_numbered_pairs_and_no_posts_in_memory():
    assert read([("a", 1), ("b", 0.0), ("c", None)]).labels == [1, 0, None]
    assert read([("a", 1), ("b", 0)], misinfo_value=0).labels == [0, 1]
    assert read([], "posts").texts == []


def test_python_has_a_keyword_for_each_option():
    assert ReadKeywords.__annotations__.keys() == ReadOptions.model_fields.keys()


POST = st.text(st.sampled_from(list("ab ,;\t|\"\n\ré😀=-'")), min_size=1).filter(str.strip)


@given(st.lists(POST.filter(lambda text: text[0] != "'"), min_size=1, max_size=8), st.sampled_from(",;\t"))
def test_any_posts_survive_any_delimiter(tmp_path_factory, posts, delimiter):
    content = delimited([(i, post, "fake") for i, post in enumerate(posts)], delimiter=delimiter)
    assert read(saved(tmp_path_factory.getbasetemp(), "any.csv", content)).texts == posts


@pytest.mark.parametrize(
    ("top", "line", "options"),
    [
        ("text,type,lang\n", "{},tweet,id", {}),
        ("Date,Snippet,Type\n", "today,{},post", {"text_column": "snippet"}),
        ("Posts\nDate,Snippet\n", "today,{}", {"text_column": "2"}),
        ("Tweets\ntext\n", "{}", {}),
        ("", "post,today,{}", {"no_header": True, "text_column": "3"}),
    ],
)
def test_no_data_row_or_title_passes_for_the_header(tmp_path, top, line, options):
    posts = [f"number {i}" for i in range(80)]
    assert read(saved(tmp_path, "a.csv", top + "\n".join(map(line.format, posts))), "posts", **options).texts == posts


@pytest.mark.parametrize(
    ("name", "content", "options", "posts"),
    [
        (
            "a.csv",
            "Well, well, no\nplain\nyes, so",
            {"no_header": True, "text_column": "1"},
            ["Well, well, no", "plain", "yes, so"],
        ),
        ("a.csv", "id;text\n" + "1;a, b, c, d\n" * 9, {}, ["a, b, c, d"] * 9),
        ("a.csv", "id,text\n1,a\0b\n", {}, ["a\0b"]),
        ("a.json", '{"posts": ["a b", "c d"], "count": 2}', {}, ["a b", "c d"]),
    ],
)
def test_posts_stay_whole(tmp_path, name, content, options, posts):
    assert read(saved(tmp_path, name, content), "posts", **options).texts == posts
