"""From a file of any supported format to its rows, a few megabytes at a time."""

import codecs
import gzip
import io
import logging
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO, Any

import chardet
import fastexcel
import polars as pl

from infodemic.errors import InputError
from infodemic.io import limits
from infodemic.io.delimited import parse_csv, parse_tsv, parse_txt
from infodemic.io.json_files import parse_json
from infodemic.io.options import ReadOptions
from infodemic.io.table import CHUNK_SIZE, Chunks, Table
from infodemic.io.workbooks import read_workbook

log = logging.getLogger(__name__)

_TEXT_PARSERS = {
    ".csv": parse_csv,
    ".tsv": parse_tsv,
    ".txt": parse_txt,
    ".json": parse_json,
    ".jsonl": parse_json,
    ".ndjson": parse_json,
    ".jsonld": parse_json,
}
FORMATS = (*_TEXT_PARSERS, ".parquet", ".xlsx")
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
_PARQUET_ROWS = 4096


def read_table(path: Path, options: ReadOptions) -> Table:
    with path.open("rb") as stream:
        return Table.joined(list(chunks_of(stream, path.name, options, str(path))()))


def format_of(name: str) -> str:
    """The extension that says a file's format, with any .gz taken off."""
    return Path(name.lower().removesuffix(".gz")).suffix


def chunks_of(stream: IO[bytes], name: str, options: ReadOptions, origin: str) -> Chunks:
    """`name` says the format. The stream must be able to go back to its start, and must stay open."""
    suffix = format_of(name)
    if suffix not in FORMATS:
        raise InputError(
            f"{origin}: expected a file ending in {', '.join(FORMATS)}, but found {suffix or 'no extension'}. "
            "Save it in one of those formats."
        )
    with _explained(origin, suffix):
        if name.lower().endswith(".gz"):
            stream = _unpacked(stream, origin)
        if suffix == ".xlsx":
            return read_workbook(stream, options, origin)
        read = partial(_parquet, stream) if suffix == ".parquet" else _text(stream, suffix, options, origin)

    def chunks() -> Iterator[Table]:
        with _explained(origin, suffix):
            yield from read()

    return chunks


@contextmanager
def _explained(origin: str, suffix: str) -> Iterator[None]:
    try:
        yield
    except UnicodeError as error:
        raise InputError(
            f"{origin} is damaged, or in an unusual encoding ({error}). Save it again, or give --encoding."
        ) from None
    except (OSError, EOFError, zlib.error, zipfile.BadZipFile, fastexcel.FastExcelError) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"{origin} cannot be read as a {suffix} file ({cause}). Export it again.") from None


def _unpacked(packed: IO[bytes], origin: str) -> IO[bytes]:
    most = max(limits.MAX_UNPACKED_BYTES, limits.MAX_GZIP_RATIO * packed.seek(0, io.SEEK_END))
    packed.seek(0)
    stream = gzip.GzipFile(fileobj=packed, mode="rb")
    if stream.seek(most + 1) > most:  # counts without keeping
        raise InputError(f"{origin} unpacks to over {most >> 20:,} MB, the limit for its size. Unpack or split it.")
    return stream  # type: ignore[return-value]


def _parquet(stream: IO[bytes]) -> Iterator[Table]:
    import pyarrow
    from pyarrow import parquet

    try:
        file = parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
        size = sum(file.metadata.row_group(i).total_byte_size for i in range(file.num_row_groups))
        rows = max(1, min(_PARQUET_ROWS, CHUNK_SIZE * file.metadata.num_rows // max(size, 1)))
        schema = pyarrow.schema([field.with_type(_held_by_polars(field.type)) for field in file.schema_arrow])
        for batch in file.iter_batches(rows, use_threads=False):
            yield Table.from_frame(pl.DataFrame(batch.cast(schema)))
    except (pyarrow.ArrowException, pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise OSError(str(error)) from None


def _held_by_polars(kind: Any) -> Any:
    """polars has no 256-bit decimals, and no time zones that are bare offsets."""
    import pyarrow

    if pyarrow.types.is_timestamp(kind) and (kind.tz or "").startswith(("+", "-")):
        return pyarrow.timestamp(kind.unit, "UTC")
    return pyarrow.string() if pyarrow.types.is_decimal256(kind) else kind


def _text(stream: IO[bytes], suffix: str, options: ReadOptions, origin: str) -> Chunks:
    # Only bytes outside ASCII tell one encoding from another, and the first of them may come late.
    stream.seek(0)
    pieces = iter(partial(stream.read, CHUNK_SIZE), b"")
    sample = next(pieces, b"")
    if sample.isascii():
        sample += next((piece for piece in pieces if not piece.isascii()), b"")
    size, sample = len(sample) + 8, sample + stream.read(16)  # or it could end inside that first character
    detected = chardet.detect(sample, max_bytes=size, include_encodings=_ENCODINGS)["encoding"]
    encoding = codecs.lookup(options.encoding or detected or "utf-8").name
    if not options.encoding and encoding == "cp1252" and not sample.isascii():
        _check_not_damaged_utf8(sample, origin)
        log.warning("%s is not UTF-8, so it is read as Windows-1252. If that is wrong, give --encoding.", origin)
    is_json = _TEXT_PARSERS[suffix] is parse_json

    def blocks() -> Iterator[str]:
        stream.seek(0)
        text, start = io.TextIOWrapper(stream, encoding, newline=""), "\ufeff"
        longest = limits.MAX_JSON_CHARACTERS if is_json else limits.MAX_LINE_CHARACTERS
        try:
            while block := text.read(CHUNK_SIZE):
                if len(rest := text.readline(longest)) == longest:
                    raise InputError(f"{origin}: a line may hold {longest:,} characters, and one has more. Split it.")
                yield (block + rest).removeprefix(start)
                start = ""
        finally:
            if not stream.closed:
                text.detach()  # or it would close the stream when it is collected

    parsed, plain = _TEXT_PARSERS[suffix](blocks, options, origin), sample.isascii()
    by_excel = encoding not in ("utf-8", "ascii")
    return lambda: (replace(t, from_spreadsheet=(t.from_spreadsheet or by_excel) and not plain) for t in parsed())


def _check_not_damaged_utf8(sample: bytes, origin: str) -> None:
    """Read as Windows-1252, UTF-8 with a stray byte would have every one of its sound characters garbled."""
    text = sample.decode("utf-8", "replace")
    if len(text) - len(text.encode("ascii", "ignore")) >= 2 * text.count("\ufffd"):
        before = text[: text.find("\ufffd")][-30:]
        raise InputError(
            f"{origin} is mostly UTF-8, but has bytes that are not, first after {before!r}. Mend them, or give "
            "--encoding cp1252 if it is really Windows-1252."
        )
