"""Posts' pictures in the workspace: their thumbnails, and knowing a post again whether or not they were read."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from infodemic.records.judgements import Answer
from infodemic.records.posts import Posts, with_image_text
from infodemic.store.database import AMONG
from infodemic.store.decisions import Decisions
from infodemic.store.posts import PostStore, cells_of
from infodemic.text.repeats import post_key


def thumbnails(store: PostStore, post: int) -> list[bytes]:
    """Return a JPEG for each of a post's pictures that was read."""
    query = "SELECT jpeg FROM posts, json_each(image_checksums) JOIN thumbnails ON checksum = value WHERE posts.id = ?"
    return [jpeg for (jpeg,) in store.select(f"{query} ORDER BY json_each.key", int(post))]


def thumbnails_by_checksum(store: PostStore, posts: Posts) -> dict[str, bytes]:
    return dict(store.select(f"SELECT * FROM thumbnails WHERE checksum {AMONG}", list(_checksums(posts))))


def add_thumbnails(store: PostStore, posts: Posts, jpegs: Mapping[str, bytes]) -> None:
    rows = ((checksum, jpegs[checksum]) for checksum in sorted(_checksums(posts) & jpegs.keys()))
    store.database.executemany("REPLACE INTO thumbnails VALUES (?, ?)", rows)


def _checksums(posts: Posts) -> set[str]:
    return set(chain.from_iterable(posts.image_checksums))


class _Reading(NamedTuple):
    """A post's text, and what was read of its pictures. The fields are those of `Posts`, in the singular."""

    text: str
    caption: str
    image_text: str
    image_checksums: tuple[str, ...] = ()
    image_sets: tuple[str, ...] = ()


_FIELDS = ("texts", "captions", "image_texts", "image_checksums", "image_sets")


class EarlierReadings:
    """A post is known by its text, which gains or lacks its pictures' words as they can be read from run to run.

    So a row is looked for under the text that it may have been stored with. If it is found, it keeps what was read
    before. It gains words only if nobody has judged it, since labels and corrections go with the text.
    """

    def __init__(self, given: Posts, store: PostStore) -> None:
        self._given, self._earlier = given, dict[int, _Reading]()
        self.texts = list(given.texts)
        """For each row, the text to look for."""
        if not any(given.images):
            return
        stored = _stored_readings(store)
        for row, date in enumerate(cells_of(given.dates)) if stored else ():
            if given.images[row]:
                now = _reading(given, row)
                marks = _marks(now, given.images[row], given.ids[row] or None, given.authors[row] or None, date)
                found = (one for mark in marks for one in stored.get(mark, ()) if _has_same_pictures(one, now))
                if earlier := next(found, None):
                    self._earlier[row], self.texts[row] = earlier, earlier.text

    def settled(self, numbers: np.ndarray, judged: Collection[str]) -> Posts:
        """Return the rows as they are to be stored. A row that was found has a number above 0."""
        if not self._earlier:
            return self._given
        columns: dict[str, Any] = {name: list(getattr(self._given, name)) for name in _FIELDS}
        for row, earlier in self._earlier.items():
            if numbers[row] > 0:
                now = _reading(self._given, row)
                if set(now.image_checksums) < set(earlier.image_checksums):
                    now = earlier
                elif post_key(earlier.text) in judged:
                    now = now._replace(text=earlier.text)
                for name, cell in zip(_FIELDS, now, strict=True):
                    columns[name][row] = cell
        return replace(self._given, **columns)


def judged_keys(store: PostStore, history: Sequence[Answer], decisions: Decisions) -> set[str]:
    """Return the keys of the posts with a label or a correction, and of those with images in a judged claim."""
    in_claims = store.select(f"SELECT key FROM posts WHERE claim {AMONG} AND images NOT NULL", list(decisions.judged))
    return {answer.key for answer in history if not answer.undone}.union(decisions.corrected, *in_claims)


def with_posts_texts(rows: Posts, given: Posts, store: PostStore, judged: Collection[str]) -> Posts:
    """Give rows of labels or hints the texts of the posts with pictures that they quote, in part or with more."""
    known = [(_reading(given, row), given.ids[row]) for row, read in enumerate(given.image_checksums) if read]
    query = "SELECT ifnull(post_id, ''), text, ifnull(caption, ''), image_text FROM posts WHERE image_text NOT NULL"
    known += [(_Reading(*cells), post_id) for post_id, *cells in store.select(query)]
    if not known:
        return rows
    meant: dict[str, set[tuple[str, str]]] = defaultdict(set)
    for one, post_id in known:
        for quoted in filter(None, (one.caption, with_image_text(one.caption, one.image_text))):
            meant[quoted].add((post_id, one.text))
    whole = set(given.texts)

    def text_of(post_id: str, text: str) -> str:
        posts = meant.get(text, set())
        found = {now for own, now in posts if own == post_id != ""}
        if not found and text not in whole and post_key(text) not in judged:
            found = {now for _, now in posts}
        return found.pop() if len(found) == 1 else text

    return replace(rows, texts=list(map(text_of, rows.ids, rows.texts)))


def _reading(posts: Posts, row: int) -> _Reading:
    return _Reading(*(getattr(posts, name)[row] for name in _FIELDS))


def _stored_readings(store: PostStore) -> dict[tuple[object, ...], list[_Reading]]:
    """The newest first. Posts whose images are all links have nothing to read, and may be millions."""
    found = defaultdict(list)
    rows = store.select(
        "SELECT text, ifnull(caption, ''), ifnull(image_text, ''), image_checksums, image_sets, images, post_id, "
        "author, date FROM posts "
        "WHERE images NOT NULL AND (image_checksums NOT NULL OR images NOT LIKE '[\"http%://%') ORDER BY id DESC"
    )
    for text, caption, words, *lists, post_id, author, date in rows:
        checksums, sets, names = (tuple(json.loads(cell or "[]")) for cell in lists)
        one = _Reading(text, caption, words, checksums, sets)
        for mark in _marks(one, names, post_id, author, date):
            found[mark].append(one)
    return found


def _marks(
    one: _Reading, names: tuple[str, ...], post_id: str | None, author: str | None, date: str | None
) -> Iterator[tuple[object, ...]]:
    """The surest first. Two exports may name one attachment differently, but then only a caption can tell."""
    own = one.caption if one.image_checksums else one.text
    yield own, names, post_id, author, date
    if own and (post_id or (author and date)):
        yield own, post_id, author, date
    yield own, names


def _has_same_pictures(one: _Reading, other: _Reading) -> bool:
    """As far as can be told, where some were not read."""
    these, those = set(one.image_checksums), set(other.image_checksums)
    return these <= those or those <= these
