"""From a file of any supported format to its rows, a few megabytes at a time."""

import codecs
import io
import logging
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO

from ftfy.badness import is_bad
from python_calamine import CalamineError

from infodemic.errors import InputError
from infodemic.records import limits
from infodemic.records.table import CHUNK_SIZE, Chunks, Table
from infodemic.sources.files.delimited import parse_csv, parse_tsv, parse_txt
from infodemic.sources.files.json_files import parse_json
from infodemic.sources.files.packing import DAMAGE, PACKINGS, unpacked_stream, zipped_posts
from infodemic.sources.files.parquet import read_parquet
from infodemic.sources.files.telegram_html import parse_html
from infodemic.sources.files.workbooks import read_workbook
from infodemic.sources.options import ReadOptions

log = logging.getLogger(__name__)

STANDARD_STREAM = "-"
_TEXT_PARSERS = {
    ".csv": parse_csv,
    ".tsv": parse_tsv,
    ".txt": parse_txt,
    ".json": parse_json,
    ".jsonl": parse_json,
    ".ndjson": parse_json,
    ".jsonld": parse_json,
    ".js": parse_json,
    ".html": parse_html,
    ".htm": parse_html,
}
READABLE = (*_TEXT_PARSERS, ".parquet", ".xlsx")
FORMATS = tuple(suffix for suffix in READABLE if suffix not in (".html", ".htm"))
"""The extensions that suggest posts. A web page or a zip archive is read only when it is asked for by name."""
_UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"]
_CODE_PAGES = [*(f"cp{page}" for page in (*range(1250, 1258), 874, 932, 949)), "gb18030", "mac-roman"]
"""What Excel's plain "CSV" is, by the computer's language."""
_LEAST_CONFIDENCE, _LEAST_LEAD = 0.03, 1.7
"""chardet's confidence in another code page, and its ratio to that in Windows-1252. Above that confidence, the ratio
was at most 1.3 on about 480 samples of Windows-1252, mostly English, and at least 2.2 on six in other code pages."""
_CHARACTERS_FOR_LINES = 8192
"""After the first block, which shows the dialect. Set by eye, so that a block stays in the processor's cache."""
_WRITTEN_AS = {".jsonld": ".json", ".js": ".json", ".txt": ".csv"}
_OPENINGS = {"jsonl": (b"{", b"[", b"window.YTD"), "parquet": (b"PAR1",)}
_PACKED_OPENINGS = (b"\x1f\x8b", b"\x28\xb5\x2f\xfd")
"""Of gzip (RFC 1952) and Zstandard (RFC 8878)."""
_FENCE_OPENS = re.compile(r"\s*```[a-z]* *\r?\n")
_FENCE_CLOSES = re.compile(r"^```\s*+\Z", re.MULTILINE)


def read_table(path: Path, options: ReadOptions) -> Table:
    with path.open("rb") as stream:
        return Table.joined(list(chunks_of(stream, path.name, options, str(path))()))


@contextmanager
def standard_input(named_format: str | None) -> Iterator[tuple[IO[bytes], str]]:
    """Yield a copy that can be read twice, in a file with no name, and the extension of its format."""
    with tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(sys.stdin.buffer, copy)
        copy.seek(0)
        start = copy.read(1024).removeprefix(codecs.BOM_UTF8).lstrip()
        if start.startswith(_PACKED_OPENINGS) and not (named_format or "").endswith(("gz", "zst")):
            raise InputError(
                "Standard input is packed. Unpack it, or give its format, as in --input-format csv.gz or jsonl.zst."
            )
        evident = next((name for name, openings in _OPENINGS.items() if start.startswith(openings)), "csv")
        yield copy, "." + (named_format or evident).lower().lstrip(".")


def format_of(name: str) -> str:
    """The extension that says a file's format, with any .gz or .zst taken off."""
    path = Path(name.lower())
    if path.suffix not in PACKINGS:
        return path.suffix
    inner = path.with_suffix("").suffix
    return ".jsonl" if path.suffix == ".zst" and inner not in FORMATS else inner  # Reddit's dumps name none


def output_name(name: Path) -> Path:
    """Return the nearest name to an input's that can be written."""
    suffix, bare = format_of(name.name), name.with_suffix("") if name.suffix.lower() in PACKINGS else name
    if bare.suffix.lower() != suffix:
        return bare.with_name(bare.name + suffix)
    return bare.with_suffix(_WRITTEN_AS.get(suffix, bare.suffix))


def chunks_of(stream: IO[bytes], name: str, options: ReadOptions, origin: str) -> Chunks:
    """`name` says the format. The stream must be able to go back to its start, and must stay open."""
    suffix = format_of(name)
    packing = Path(name.lower()).suffix
    if suffix not in READABLE and packing != ".zip":
        raise InputError(
            f"{origin}: expected a file ending in {', '.join(FORMATS)} or .zip, but found {suffix or 'no extension'}. "
            "Save it in one of those formats."
        )
    with _explained(origin, suffix):
        if packing == ".zip":
            stream, name = zipped_posts(stream, READABLE, origin)
            suffix = format_of(name)
        elif packing in PACKINGS:
            stream = unpacked_stream(stream, packing, origin)
        if suffix == ".xlsx":
            return read_workbook(stream, options, origin)
        read = partial(read_parquet, stream) if suffix == ".parquet" else _text(stream, suffix, options, origin)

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
    except (OSError, *DAMAGE, CalamineError) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"{origin} cannot be read as a {suffix} file ({cause}). Export it again.") from None


def _text(stream: IO[bytes], suffix: str, options: ReadOptions, origin: str) -> Chunks:
    encoding, is_ascii = _encoding(stream, options.encoding, origin)
    parse = _TEXT_PARSERS[suffix]
    longest = limits.MAX_JSON_CHARACTERS if parse is parse_json else limits.MAX_LINE_CHARACTERS
    later = CHUNK_SIZE if parse in (parse_json, parse_html) else min(CHUNK_SIZE, _CHARACTERS_FOR_LINES)

    def blocks() -> Iterator[str]:
        stream.seek(0)
        text, start = io.TextIOWrapper(stream, encoding, newline=""), "\ufeff"
        try:
            while block := text.read(CHUNK_SIZE if start else later):
                if len(rest := text.readline(longest)) == longest:
                    raise InputError(f"{origin}: a line may hold {longest:,} characters, and one has more. Split it.")
                yield (block + rest).removeprefix(start)
                start = ""
        finally:
            if not stream.closed:
                text.detach()  # or it would close the stream when it is collected

    parsed = parse(lambda: _unfenced(blocks()), options, origin)
    by_excel = encoding not in ("utf-8", "ascii")
    return lambda: (replace(t, from_spreadsheet=(t.from_spreadsheet or by_excel) and not is_ascii) for t in parsed())


def _unfenced(blocks: Iterator[str]) -> Iterator[str]:
    """Text copied from a chatbot or a notebook keeps Markdown's fence around it."""
    first = next(blocks, "")
    if (opening := _FENCE_OPENS.match(first)) is None:
        yield from chain([first], blocks)
        return
    last = first[opening.end() :]
    for block in blocks:
        if block.isspace():
            last += block
        else:
            yield last
            last = block
    yield _FENCE_CLOSES.sub("", last)


def _encoding(stream: IO[bytes], named: str | None, origin: str) -> tuple[str, bool]:
    """Return the text's encoding, and whether all its bytes are ASCII."""
    import chardet  # slow to import

    # Only bytes outside ASCII tell one encoding from another, and the first of them may come late.
    stream.seek(0)
    pieces = iter(partial(stream.read, CHUNK_SIZE), b"")
    sample = next(pieces, b"")
    if sample.isascii():
        sample += next((piece for piece in pieces if not piece.isascii()), b"")
    size, sample = len(sample) + 8, sample + stream.read(16)  # or it could end inside that first character
    if named:
        return codecs.lookup(named).name, sample.isascii()
    guess = chardet.detect(sample, max_bytes=size, include_encodings=[*_UNICODE, *_CODE_PAGES])
    encoding = codecs.lookup(guess["encoding"] or "utf-8").name
    if encoding in _UNICODE or sample.isascii():
        return encoding if encoding in _UNICODE else "utf-8", sample.isascii()
    # Almost any bytes can be read as Windows-1252, which garbles other scripts and UTF-8 with one stray byte.
    text = sample.decode("cp1252", "replace")
    usual = chardet.detect(sample, max_bytes=size, include_encodings=["cp1252"])["confidence"]
    is_other = (
        guess["confidence"] >= max(_LEAST_CONFIDENCE, _LEAST_LEAD * usual)
        and sample.decode(encoding, "replace") != text
    )
    if is_other or is_bad(text):
        before = sample.decode("utf-8", "replace").partition("\ufffd")[0][-30:]
        raise InputError(
            f"{origin}: expected UTF-8 or Windows-1252, but found a byte after {before!r} that is not UTF-8, and text "
            "that Windows-1252 would garble. Save it as UTF-8, mend that byte, or name the file's --encoding, "
            + (f"which is probably {encoding}." if is_other else "such as gb18030 or cp1252.")
        )
    log.warning("%s is not UTF-8, so it is read as Windows-1252. If that is wrong, give --encoding.", origin)
    return "cp1252", False
