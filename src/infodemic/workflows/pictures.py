"""Adding what their pictures say to posts."""

import base64
import hashlib
import json
import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import numpy as np

from infodemic.encoders.cache import EmbeddingCache
from infodemic.errors import InputError, counted, listing
from infodemic.extras import install_command
from infodemic.progress import Advance, progress
from infodemic.records.posts import IMAGE_TEXT, Posts, with_image_text
from infodemic.sharing import shared
from infodemic.sources.images import reading
from infodemic.sources.images.finding import UnreadImage, content_of, files_in
from infodemic.sources.images.reading import Picture
from infodemic.sources.images.tying import tied
from infodemic.sources.streams import PostStream
from infodemic.text.links import WEB_ADDRESS
from infodemic.workflows.streaming import with_columns

log = logging.getLogger(__name__)

_File = tuple[Path, str]
"""A folder or zip archive, and a name in it."""
_NOT_INSTALLED, _INSTALL = "not installed", install_command("images")
_PICTURES_AT_ONCE, _BYTES_AT_ONCE = 256, 64 << 20
"""Held in memory, for workers to share. Set by eye."""


class Pictures:
    """Reads the pictures of one command's posts, each once."""

    def __init__(self) -> None:
        self._checksums: dict[_File, str] = {}
        self._read: dict[str, Picture] = {}
        self._unread: dict[_File, str] = {}

    @property
    def thumbnails(self) -> dict[str, bytes]:
        return {checksum: picture.thumbnail for checksum, picture in self._read.items()}

    def added_to(self, files: Sequence[Posts]) -> list[Posts]:
        """Return the posts with their pictures' words after their own, and say which pictures went unread."""
        self._read_all(files)
        firsts = tied(self._read) if self._read else {}
        return [self._with_pictures(posts, firsts) for posts in files]

    def added_to_stream(self, stream: PostStream) -> PostStream:
        """Likewise, and if any picture is read, the rows gain the column `image_text`."""
        if stream.may_have_images:
            self._read_all(stream.chunks())
        if not self._read:
            return stream

        def chunks() -> Iterator[Posts]:
            for chunk in stream.chunks():
                posts = self._with_pictures(chunk, {})
                yield replace(posts, table=with_columns(posts.table, {IMAGE_TEXT: posts.image_texts}))

        longest = max((picture.words for picture in self._read.values()), key=len)
        outline = with_columns(stream.outline, {IMAGE_TEXT: [longest] * len(stream.outline)})
        return replace(stream, outline=outline, chunks=chunks)

    def require_text(self, files: Sequence[Posts]) -> None:
        if any(any(posts.texts) for posts in files):
            return
        cause = "no words could be read from a picture. Check the images, or name the right --text-column"
        if _NOT_INSTALLED in self._unread.values():
            cause = f"pictures are read only with an extra. Run {_INSTALL}"
        raise InputError(f"{files[0].origin}: no post has text, and {cause}.")

    def _read_all(self, files: Iterable[Posts]) -> None:
        if not (new := list(dict.fromkeys(one for posts in files for one in _files_of(posts)))):
            return
        cache = _Cache() if reading.is_installed() else None
        with ExitStack() as stack, progress("Reading pictures", len(new)) as advance:
            finders = {place: stack.enter_context(files_in(place)) for place in {place for place, _ in new}}
            waiting: dict[str, tuple[bytes, list[_File]]] = {}
            for place, name in new:
                try:
                    opener = finders[place](name)
                    if cache is None:
                        raise UnreadImage(_NOT_INSTALLED)
                    content = content_of(opener)
                except UnreadImage as reason:
                    self._unread[place, name] = str(reason)
                    advance(1)
                    continue
                checksum = hashlib.blake2b(content, digest_size=12).hexdigest()
                waiting.setdefault(checksum, (content, []))[1].append((place, name))
                if len(waiting) >= _PICTURES_AT_ONCE or sum(len(one) for one, _ in waiting.values()) > _BYTES_AT_ONCE:
                    self._read_some(waiting, cache, advance)
                    waiting = {}
            if cache:
                self._read_some(waiting, cache, advance)
        self._unread = {file: self._unread[file] for file in new if file in self._unread} | self._unread  # in order
        self._report()

    def _read_some(self, images: dict[str, tuple[bytes, list[_File]]], cache: "_Cache", advance: Advance) -> None:
        """`images` has, by its checksum, each one's content and files."""
        kept = {checksum: self._read.get(checksum) or cache.get(content) for checksum, (content, _) in images.items()}
        readings = shared(_picture_or_reason, [images[checksum][0] for checksum, known in kept.items() if not known])
        for checksum, (content, files) in images.items():
            if isinstance(picture := kept[checksum] or next(readings), str):
                self._unread |= dict.fromkeys(files, picture)
            else:
                if not kept[checksum]:
                    cache.put(content, picture)
                self._read[checksum] = picture
                self._checksums |= dict.fromkeys(files, checksum)
            advance(len(files))

    def _report(self) -> None:
        names = defaultdict(list)
        for (_, name), reason in self._unread.items():
            names[reason].append(name)
        if waiting := names.pop(_NOT_INSTALLED, None):
            log.warning("%s went unread. To read them, run %s.", counted(len(waiting), "image"), _INSTALL)
        for reason, some in names.items():
            log.warning("Images that are %s, and so not read: %s.", reason, f"{len(some):,}")
            # A file's name may be a person's. The report gets passed around, and a run's warnings outlive its posts.
            ends = listing((name.replace("\\", "/").rpartition("/")[2] for name in some), 3)
            log.warning("Their names: %s.", ends, extra={"for_editors": False})
        if self._read:
            wordless = sum(not picture.words for picture in self._read.values())
            log.info("Read %s. With no words: %s.", counted(len(self._read), "different picture"), f"{wordless:,}")

    def _with_pictures(self, posts: Posts, firsts: dict[str, str]) -> Posts:
        if not (place := posts.image_place):
            return posts
        each = [
            tuple(dict.fromkeys(filter(None, (self._checksums.get((place, name)) for name in names))))
            for names in posts.images
        ]
        said = ["\n".join(dict.fromkeys(filter(None, (self._read[one].words for one in own)))) for own in each]
        return replace(
            posts,
            texts=list(map(with_image_text, posts.texts, said)),
            captions=[text if own else "" for text, own in zip(posts.texts, each, strict=True)],
            image_texts=said,
            image_checksums=each,
            image_sets=[tuple(dict.fromkeys(firsts.get(one, one) for one in own)) for own in each],
        )


def _picture_or_reason(content: bytes) -> Picture | str:
    try:
        return reading.read_picture(content)
    except UnreadImage as reason:
        return str(reason)


def _files_of(posts: Posts) -> Iterator[_File]:
    if place := posts.image_place:
        yield from ((place, name) for names in posts.images for name in names if not WEB_ADDRESS.fullmatch(name))


class _Cache:
    """Readings are kept among the embeddings, under the same cap, so that `cache clear` removes them too.

    That cache must not quote posts. Each reading is therefore masked with a stream of bytes that is derived from its
    image, and is of use only to someone who has that image.
    """

    def __init__(self) -> None:
        self._cache, self._reader = EmbeddingCache(), reading.reader_name().encode()

    def get(self, content: bytes) -> Picture | None:
        secret, key = self._secret_and_key(content)
        if (stored := self._cache.read([key]).get(key)) is None:
            return None
        words, *rest = json.loads(_masked(stored.tobytes(), secret))
        return Picture(words, *map(base64.b64decode, rest))

    def put(self, content: bytes, picture: Picture) -> None:
        secret, key = self._secret_and_key(content)
        record = json.dumps([picture.words, *(base64.b64encode(b).decode() for b in (picture.hash, picture.thumbnail))])
        padded = record.encode() + b" " * (-len(record) % 4)  # the cache holds arrays of four-byte numbers
        self._cache.write({key: np.frombuffer(_masked(padded, secret), "<f4")})

    def _secret_and_key(self, content: bytes) -> tuple[bytes, bytes]:
        secret = hashlib.sha256(self._reader + content).digest()
        return secret, hashlib.sha256(secret).digest()


def _masked(record: bytes, secret: bytes) -> bytes:
    """It is its own inverse."""
    mask = hashlib.shake_256(secret).digest(len(record))
    return (np.frombuffer(record, np.uint8) ^ np.frombuffer(mask, np.uint8)).tobytes()
