"""From a file of any supported format to a table."""

import codecs
import gzip
import io
import logging
import zipfile
import zlib
from pathlib import Path

import chardet
import fastexcel
import polars as pl

from infodemic.data.delimited import parse_csv, parse_tsv, parse_txt
from infodemic.data.headers import header_row, table_from_grid
from infodemic.data.json_files import parse_json
from infodemic.data.options import ReadOptions
from infodemic.data.table import Table
from infodemic.errors import InputError, listing

log = logging.getLogger(__name__)

MAX_UNPACKED_BYTES = 1 << 30

_TEXT_PARSERS = {
    ".csv": parse_csv,
    ".tsv": parse_tsv,
    ".txt": parse_txt,
    ".json": parse_json,
    ".jsonl": parse_json,
    ".ndjson": parse_json,
}
FORMATS = (*_TEXT_PARSERS, ".parquet", ".xlsx")
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]


def read_table(path: Path, options: ReadOptions) -> Table:
    origin = str(path)
    packed = path.suffix.lower() == ".gz"
    suffix = (path.with_suffix("") if packed else path).suffix.lower()
    if suffix not in FORMATS:
        raise InputError(
            f"{origin}: expected a file ending in {', '.join(FORMATS)}, but found {suffix or 'no extension'}. "
            "Save it in one of those formats."
        )
    try:
        data = _unpack(path) if packed else path.read_bytes()
        if suffix == ".parquet":
            return Table.from_frame(pl.read_parquet(data))
        if suffix == ".xlsx":
            return _read_workbook(data, options, origin)
    except (
        OSError,
        EOFError,
        zlib.error,
        zipfile.BadZipFile,
        pl.exceptions.PolarsError,
        fastexcel.FastExcelError,
    ) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"{origin} cannot be read as a {suffix} file ({cause}). Export it again.") from None

    encoding = (
        options.encoding or chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)["encoding"]
    )
    try:
        text = data.decode(encoding or "utf-8").removeprefix("\ufeff")
    except (UnicodeError, LookupError) as error:
        raise InputError(
            f"{origin} is damaged, or in an unusual encoding ({error}). Save it again, or give --encoding."
        ) from None
    if not options.encoding and codecs.lookup(encoding or "utf-8").name == "cp1252" and not data.isascii():
        log.warning("%s is not UTF-8, so it is read as Windows-1252. If that is wrong, give --encoding.", origin)
    table = _TEXT_PARSERS[suffix](text, options, origin)
    by_excel = table.from_spreadsheet or (encoding or "").lower() not in ("utf-8", "ascii")
    return Table(table.names, table.columns, by_excel and not data.isascii())


def _unpack(path: Path) -> bytes:
    with gzip.open(path) as stream:
        _check_unpacked_size(stream.seek(MAX_UNPACKED_BYTES + 1), str(path))  # counts without keeping
        stream.seek(0)
        return stream.read()


def _check_unpacked_size(size: int, origin: str) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise InputError(f"{origin} unpacks to over {MAX_UNPACKED_BYTES >> 20:,} MB, the limit. Split the file.")


def _read_workbook(data: bytes, options: ReadOptions, origin: str) -> Table:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        _check_unpacked_size(sum(part.file_size for part in archive.infolist()), origin)
    workbook = fastexcel.read_excel(data)
    names = workbook.sheet_names
    if options.sheet is not None:
        names = [name for name in names if name.strip().casefold() == options.sheet.strip().casefold()]
        if not names:
            raise InputError(f"{origin} has no sheet {options.sheet!r}. It has {listing(workbook.sheet_names)}.")
    sheets = {}
    for name in names:
        frame = workbook.load_sheet(name, header_row=None, dtypes="string").to_polars()
        if len(frame):
            sheets[name] = [[cell or "" for cell in row] for row in frame.iter_rows()]
    sheets = {name: grid for name, grid in sheets.items() if header_row(grid, options) is not None} or sheets
    if len(sheets) > 1:
        raise InputError(f"{origin}: expected one sheet of posts, but found {listing(sheets)}. Choose with --sheet.")
    return table_from_grid(next(iter(sheets.values()), []), options, origin, from_spreadsheet=True)
