"""The posts of a long input, chunk by chunk."""

import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from infodemic.errors import InputError
from infodemic.records.posts import Posts
from infodemic.records.table import Chunks, Table
from infodemic.sources.texts import TextSource, read_texts

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class PostStream:
    outline: Table
    """Rows that between them have every column, and every type of cell."""
    rows: int
    suffix: str
    chunks: Callable[[], Iterator[Posts]]

    def numbered(self) -> Iterator[tuple[slice, Posts]]:
        """Each chunk, with its place among the rows."""
        start = 0
        for chunk in self.chunks():
            yield slice(start, start := start + len(chunk.texts)), chunk


@dataclass
class ChunkReader:
    """Reads each chunk in the way that was chosen for the whole input."""

    chunks: Chunks
    outline: Table
    rows: int
    source: TextSource
    origin: str
    _has_reported: bool = False

    def __call__(self) -> Iterator[Posts]:
        done = empty = 0
        for chunk in self.chunks():
            if (done := done + len(chunk)) > self.rows or not set(chunk.names) <= set(self.outline.names):
                raise self._changed()
            table = chunk.with_names(self.outline.names)
            texts = read_texts(self.source, table, self.origin)
            empty += texts.count("")
            yield Posts(self.origin, table, texts)
        if done != self.rows:
            raise self._changed()
        if not self._has_reported:
            log.info("%s: rows with no text: %s.", self.origin, f"{empty:,}")
            self._has_reported = True

    def _changed(self) -> InputError:
        return InputError(f"{self.origin} changed while it was being read. Let it finish, or score a copy.")
