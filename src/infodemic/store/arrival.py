"""Which of the rows given are posts that the workspace has, which are new, and the day of each."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property
from typing import NamedTuple

import numpy as np

from infodemic.files import checksum
from infodemic.records.labelled import content_checksum
from infodemic.records.posts import Posts, account_key
from infodemic.store.pictures import EarlierReadings
from infodemic.store.posts import PostStore, cells_of

_MOST_ZONES_APART = np.timedelta64(14, "h")
"""From UTC to the furthest time zone. Two exports may date one post this differently, and a post this far ahead."""


@dataclass(frozen=True)
class Arrival:
    files: Sequence[Posts]
    given: Posts
    """Their rows, one after another."""
    posts: Posts
    """Each post once, without the rows that have no text."""
    rows: np.ndarray
    """For each post, its first row."""
    post_of_row: np.ndarray
    """-1 for a row with no text."""
    stored: list[int]
    """For each post, its number in the store, or 0 if it is new."""
    days: list[str | None]
    """For each post, the date of its day: empty if its file has no dates, and None if it stays on the day it has."""
    checksums: list[tuple[str, str]]
    """For each file, of its bytes and of its texts."""
    checksum: str
    """Of all the texts, in any order."""

    @cached_property
    def file_of_post(self) -> np.ndarray:
        return _file_of_row(self.files)[self.rows]


class _Copy(NamedTuple):
    """What tells apart the posts that have one text."""

    number: int
    """In the store. A row that is not there has its own number, made negative: -1 for the first."""
    id: str | None
    author: str | None
    date: str | None
    file_checksum: str
    text_checksum: str


def arrival_of(files: Sequence[Posts], store: PostStore, judged: Collection[str] = ()) -> Arrival:
    """`judged` has the keys of the posts whose text must stay as it is."""
    given, file_of_row = _with_known_spellings(Posts.joined(files), store), _file_of_row(files).tolist()
    checksums = [(checksum(file.path) if file.path else "", _text_checksum(file)) for file in files]
    whole = checksums[0][1] if len(files) == 1 else _text_checksum(given)
    rows_with, stored_with = defaultdict(list), defaultdict(list)
    readings = EarlierReadings(given, store)
    for row, text in enumerate(readings.texts):
        rows_with[text].append(row)
    rows_with.pop("", None)
    for text, *cells in store.copies_of(rows_with):
        stored_with[text].append(_Copy(*cells))

    numbered = {i for i, file in enumerate(files) if _numbers_its_rows(file)}
    dates, numbers = cells_of(given.dates), np.zeros(len(given), np.int64)
    for text, rows in rows_with.items():
        if len(rows) == 1 and text not in stored_with:
            numbers[rows[0]] = -1 - rows[0]
            continue
        known = _Copies(stored_with.get(text, []), whole)
        for row in rows:
            file = file_of_row[row]
            copy = _Copy(-1 - row, given.ids[row] or None, given.authors[row] or None, dates[row], *checksums[file])
            numbers[row] = known.same_as(copy, file, file in numbered).number

    if (settled := readings.settled(numbers, judged)) is not given:
        given = settled
        numbers[[not text for text in given.texts]] = 0
    place = {number: i for i, number in enumerate(dict.fromkeys(numbers[numbers != 0].tolist()))}
    post_of_row = np.array([place.get(number, -1) for number in numbers.tolist()])
    firsts = np.unique(post_of_row, return_index=True)[1][-len(place) :]
    reach, counted = np.full(len(place), np.nan), np.isfinite(given.reach) & (post_of_row >= 0)
    reach[post_of_row[counted]] = given.reach[counted]  # of repeated places, NumPy assigns the last
    stored_dates = {copy.number: copy.date for copies in stored_with.values() for copy in copies}
    day_of_row = [day for file in files for day in _days(file.dates)]
    days = [
        None if number > 0 and dates[row] in (None, stored_dates[number]) else day_of_row[row]
        for number, row in zip(place, firsts.tolist(), strict=True)
    ]
    posts = replace(given if len(firsts) == len(given) else given.take(firsts), reach=reach)
    stored = [max(number, 0) for number in place]
    return Arrival(files, given, posts, firsts, post_of_row, stored, days, checksums, whole)


class _Copies:
    """The posts with one text. A row is one of them if it has its id, or its author and time.

    With less to go by, a row is matched to a post that has the same time or came in the same file, but only one row of
    each file is, since such rows may well be different people's copies.
    """

    def __init__(self, stored: list[_Copy], whole_checksum: str) -> None:
        self._marked: dict[tuple[str | None, ...], list[_Copy]] = defaultdict(list)
        self._unmatched: dict[tuple[object, ...], Iterator[_Copy]] = {}
        self._matched: set[tuple[int, int]] = set()
        self._whole_checksum = whole_checksum  # version 2 knew a day's files only together
        for copy in stored:
            self._add(copy)

    def same_as(self, row: _Copy, file: int, is_numbered: bool) -> _Copy:
        """Return the post that the row is, or else the row itself, which is a post from now on."""
        if (found := next(self._candidates(row, file, is_numbered), row)) is row:
            self._add(row)
        self._matched.add((file, found.number))
        return found

    def _candidates(self, row: _Copy, file: int, is_numbered: bool) -> Iterator[_Copy]:
        has_time = bool(row.date) and not str(row.date).endswith("T00:00:00")
        if row.id:  # exports often number their rows afresh, so on another day an id means another post
            for copy in self._marked["id", row.id]:
                if copy.file_checksum == row.file_checksum != "" or _is_about_when(copy.date, row.date):
                    yield copy
        if row.author and has_time:
            yield from self._marked["time", row.author, row.date]
            yield from self._once(file, "time", None, row.date)
        elif row.date and (row.author or not row.id or (is_numbered and has_time)):
            yield from self._once(file, "time", row.author, row.date)
        if row.file_checksum:  # whatever its columns were taken for, the last time
            yield from self._once(file, "file", row.file_checksum)
        for texts in (row.text_checksum, self._whole_checksum):
            for copy in self._once(file, "texts", texts):
                if all(a == b or not (a and b) for a, b in ((copy.date, row.date), (copy.author, row.author))):
                    yield copy

    def _once(self, file: int, *mark: str | None) -> Iterator[_Copy]:
        rest = self._unmatched.setdefault((file, *mark), iter(self._marked[mark]))
        return (copy for copy in rest if (file, copy.number) not in self._matched)

    def _add(self, copy: _Copy) -> None:
        marks = ("id", copy.id), ("time", copy.author, copy.date), ("file", copy.file_checksum)
        for mark in (*marks, ("texts", copy.text_checksum)):
            self._marked[mark].append(copy)


def _with_known_spellings(posts: Posts, store: PostStore) -> Posts:
    """An account keeps the spelling that it first came with."""
    if not any(posts.authors):
        return posts
    stored = store.select("SELECT DISTINCT author FROM posts WHERE author NOT NULL")
    spelt = {account_key(author): author for (author,) in stored}
    known = {name: name and spelt.setdefault(account_key(name), name) for name in dict.fromkeys(posts.authors)}
    return replace(posts, authors=[known[author] for author in posts.authors])


def _is_about_when(date: str | None, other: str | None) -> bool:
    if date == other or not (date and other):
        return True
    return bool(abs(np.datetime64(date) - np.datetime64(other)) <= _MOST_ZONES_APART)


def _days(dates: np.ndarray) -> list[str]:
    """A row with no date, or one in the future, is on the day of the last dated row above it, or else of the first."""
    is_dated = dates <= np.datetime64(datetime.now(UTC).replace(tzinfo=None)) + _MOST_ZONES_APART
    if not is_dated.any():
        return [""] * len(dates)
    nearest = np.maximum.accumulate(np.where(is_dated, np.arange(len(dates)), is_dated.argmax()))
    days, places = np.unique(dates[nearest].astype("datetime64[D]"), return_inverse=True)
    return days.astype(str).astype(object)[places].tolist()


def _numbers_its_rows(file: Posts) -> bool:
    """Such ids tell a file's own rows apart, and do not show that another file's post is a different one."""
    return any(all(own == str(number) for number, own in enumerate(file.ids, first)) for first in (0, 1))


def _file_of_row(files: Sequence[Posts]) -> np.ndarray:
    return np.repeat(np.arange(len(files)), list(map(len, files)))


def _text_checksum(posts: Posts) -> str:
    return content_checksum(sorted(filter(None, posts.texts)))
