"""How large an input may be. Each limit is set by eye, far above real use, and checked before the memory is spent."""

from infodemic.errors import InputError

MAX_POST_CHARACTERS = 5_000_000
MAX_LINE_CHARACTERS = 4 * MAX_POST_CHARACTERS
MAX_JSON_CHARACTERS = 500_000_000
"""In one JSON value, which has to be read whole."""
MAX_NESTING = 100
MAX_HTML_TAGS = 10_000
"""A post is read up to this many. The time to parse tags that are nested grows with the square of their number."""
MAX_COLUMNS = 10_000
MAX_PARQUET_RARE_FIELDS, MAX_PARQUET_GAPS = 1_000, 10_000_000
"""Parquet is not written past both. polars took 1.7 GB to write 9,000 rows that each had a field of their own."""
MAX_UNPACKED_BYTES = 1 << 30
MAX_SHEET_CELLS = 30_000_000
"""From the first cell of a sheet to its last, empty ones included."""
MAX_IMAGE_BYTES, MAX_IMAGE_PIXELS = 50 << 20, 65_000_000
"""A phone's photo of 64 megapixels fits."""
MAX_PACKING_RATIO = 50
"""A .gz, .zst or .zip file may unpack to more than `MAX_UNPACKED_BYTES`, up to this many times its own size."""


def too_long(where: str) -> InputError:
    return InputError(
        f"{where}: a post or cell may hold {MAX_POST_CHARACTERS:,} characters, and this one holds more. "
        "Shorten it, or look for a double quote that never closes."
    )
