"""Posts from standard input."""

import codecs
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from infodemic.errors import InputError

STANDARD_STREAM = "-"


@contextmanager
def standard_input(named_format: str | None) -> Iterator[tuple[IO[bytes], str]]:
    """Yield a copy that can be read twice, in a file with no name, and the extension of its format."""
    with tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(sys.stdin.buffer, copy)
        copy.seek(0)
        start = copy.read(1024).removeprefix(codecs.BOM_UTF8).lstrip()
        evident = (
            "jsonl"
            if start.startswith((b"{", b"[", b"window.YTD"))
            else "parquet"
            if start.startswith(b"PAR1")
            else "csv"
        )
        if start.startswith((b"\x1f\x8b", b"\x28\xb5\x2f\xfd")) and not (named_format or "").endswith(("gz", "zst")):
            raise InputError(
                "Standard input is packed. Unpack it, or give its format, as in --input-format csv.gz or jsonl.zst."
            )
        yield copy, "." + (named_format or evident).lower().lstrip(".")
