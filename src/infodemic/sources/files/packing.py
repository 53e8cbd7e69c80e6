"""Files packed with gzip or Zstandard, and the file of posts in a zip archive."""

import gzip
import io
import logging
import re
import sys
import zipfile
import zlib
from collections.abc import Callable, Collection, Mapping
from pathlib import PurePosixPath
from typing import IO, TypeVar, cast

from infodemic.errors import InputError, listing
from infodemic.records import limits
from infodemic.sources.files.delimited import is_chat

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd  # unlike the zstandard package, it notices a file that is cut short

log = logging.getLogger(__name__)

File = TypeVar("File")

PACKINGS = (".gz", ".zst")
DAMAGE = (EOFError, zlib.error, zstd.ZstdError, zipfile.BadZipFile)
_WINDOW_BITS = 31
"""Reddit's dumps are packed with a window of 2 GB, which Zstandard refuses by default."""
_EXPORTED_POSTS = re.compile(r"_chat\.txt|result\.json|messages\d*\.html|tweets?(?:-part\d+)?\.js|outbox\.json")
"""What WhatsApp on iOS, Telegram, X and Mastodon call the posts, among the other files of their exports."""
_NEVER_POSTS = re.compile(r"\..*|(?:readme|license|licence)\.txt", re.IGNORECASE)
_ENCRYPTED = 0x1
"""The flag's bit, from section 4.4.4 of the zip format's APPNOTE."""
_CHAT_SAMPLE = 1 << 16
"""Bytes enough for the first lines of a chat. Set by eye."""


def unpacked_stream(packed: IO[bytes], packing: str, origin: str) -> IO[bytes]:
    most = _most_unpacked(packed)
    stream = (
        gzip.GzipFile(fileobj=packed, mode="rb")
        if packing == ".gz"
        else zstd.ZstdFile(packed, options={zstd.DecompressionParameter.window_log_max: _WINDOW_BITS})
    )
    if stream.seek(most + 1) > most:  # counts without keeping
        raise _too_large(origin, most)
    stream.seek(0)
    return cast(IO[bytes], stream)


def zipped_posts(packed: IO[bytes], formats: Collection[str], origin: str) -> tuple[IO[bytes], str]:
    """Return the one chat or table in a zip archive, and its name. Nothing is unpacked to disk."""
    most, archive = _most_unpacked(packed), zipfile.ZipFile(packed)
    files = {file: PurePosixPath(file.filename) for file in archive.infolist() if not file.is_dir()}
    readable = [f for f, path in files.items() if may_hold_posts(path, formats)]

    def opened(file: zipfile.ZipInfo) -> IO[bytes]:
        if not is_plainly_packed(file):
            raise InputError(f"{origin} has a password or an unusual packing. Unzip it, and give the file inside.")
        return archive.open(file)

    # People send tables and text files in a chat too, so the chat comes first.
    found = exported_posts({file: files[file].name for file in readable}, opened) or readable
    if len(found) != 1:
        names = listing(file.filename for file in found or files) or "nothing"
        raise InputError(
            f"{origin}: expected one chat or one table of posts in it, but found {names}. "
            "Unzip it, and give the files that hold the posts."
        )
    if found[0].file_size > most:
        raise _too_large(origin, most)
    log.info("%s: %r is read. Other files in it: %s.", origin, found[0].filename, f"{len(files) - 1:,}")
    return opened(found[0]), found[0].filename


def may_hold_posts(path: PurePosixPath, formats: Collection[str]) -> bool:
    return path.suffix.lower() in formats and not _NEVER_POSTS.match(path.name)


def exported_posts(names: Mapping[File, str], opened: Callable[[File], IO[bytes]]) -> list[File]:
    """Return the files that hold an export's posts. `names` are without their folders."""

    def holds_chat(file: File) -> bool:
        with opened(file) as text:
            return is_chat(text.read(_CHAT_SAMPLE).decode(errors="replace").splitlines())

    return [file for file, name in names.items() if _EXPORTED_POSTS.fullmatch(name)] or [
        file for file, name in names.items() if name.lower().endswith(".txt") and holds_chat(file)
    ]


def is_plainly_packed(file: zipfile.ZipInfo) -> bool:
    """zipfile stops at a file's stated size, but unpacks bzip2 and LZMA with no bound on the way there."""
    return not file.flag_bits & _ENCRYPTED and file.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)


def _most_unpacked(packed: IO[bytes]) -> int:
    size = packed.seek(0, io.SEEK_END)
    packed.seek(0)
    return max(limits.MAX_UNPACKED_BYTES, limits.MAX_PACKING_RATIO * size)


def _too_large(origin: str, most: int) -> InputError:
    return InputError(f"{origin} unpacks to over {most >> 20:,} MB, the limit for its size. Unpack or split it.")
