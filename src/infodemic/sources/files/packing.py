"""Files packed with gzip or Zstandard."""

import gzip
import io
import sys
import zlib
from typing import IO, cast

from infodemic.errors import InputError
from infodemic.records import limits

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd  # unlike the zstandard package, it notices a file that is cut short

PACKINGS = (".gz", ".zst")
DAMAGE = (EOFError, zlib.error, zstd.ZstdError)
_WINDOW_BITS = 31
"""Reddit's dumps are packed with a window of 2 GB, which Zstandard refuses by default."""


def unpacked_stream(packed: IO[bytes], packing: str, origin: str) -> IO[bytes]:
    most = max(limits.MAX_UNPACKED_BYTES, limits.MAX_PACKING_RATIO * packed.seek(0, io.SEEK_END))
    packed.seek(0)
    stream = (
        gzip.GzipFile(fileobj=packed, mode="rb")
        if packing == ".gz"
        else zstd.ZstdFile(packed, options={zstd.DecompressionParameter.window_log_max: _WINDOW_BITS})
    )
    if stream.seek(most + 1) > most:  # counts without keeping
        raise InputError(f"{origin} unpacks to over {most >> 20:,} MB, the limit for its size. Unpack or split it.")
    stream.seek(0)
    return cast(IO[bytes], stream)
