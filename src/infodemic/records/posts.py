"""Posts, column by column, beside the rows that they came from."""

# ruff: noqa: RUF009 - each call gives a `dataclasses.field`

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields, replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from infodemic.records.hints import Hint
from infodemic.records.labelled import Labelled
from infodemic.records.table import Table

IMAGE_TEXT = "image_text"
"""The column of an output that has the words in a post's images."""
_MOST_NAMED = 7
"""Of files that are given together: a week's."""


def _column(missing: Any, dtype: str | None = None) -> Any:
    """A column that is always there, with `missing` for a row that has none. With a `dtype` it is an array."""
    return field(default=(), metadata={"missing": missing, "dtype": dtype})


def _optional_column(missing: Any) -> Any:
    return field(default=None, metadata={"missing": missing, "dtype": None})


@dataclass(frozen=True)
class Posts:
    """Each column has one entry for each row. Those from `dates` to `image_sets` are read only from a target."""

    origin: str
    """The input's name in messages."""
    table: Table
    """The user's own columns, untouched."""
    texts: list[str] = _column("")
    ids: list[str] = _column("")
    dates: np.ndarray = _column("NaT", "datetime64[s]")
    """In UTC."""
    reach: np.ndarray = _column(np.nan, "float64")
    """Reposts do not repeat their original's counts, so rows may be added up."""
    links: list[str] = _column("")
    """Each post's own http or https address."""
    authors: list[str] = _column("")
    """The account that made the row, so for a repost the one that reposted."""
    shared_links: list[tuple[str, ...]] = _column(())
    """The http and https addresses that each post points to, expanded where the platform gives them so."""
    images: list[tuple[str, ...]] = _column(())
    """Addresses, or the names of attachments. Nothing is fetched."""
    image_checksums: list[tuple[str, ...]] = _column(())
    """Of the images that were read. The next three columns are empty for a post that has none."""
    captions: list[str] = _column("")
    """The post's text without its images' words."""
    image_texts: list[str] = _column("")
    image_sets: list[tuple[str, ...]] = _column(())
    """A token for each picture, which its copies share."""
    labels: list[int | None] | None = _optional_column(None)
    """None unless the reader was asked for them, as are `sampled` and `hints`."""
    sampled: list[bool] | None = _optional_column(False)
    hints: list[Hint | None] | None = _optional_column(None)
    earlier_texts: list[str] | None = _optional_column("")
    """What version 0.1 read as each row's text, under which labels may be stored. None if it read the same."""
    reach_unit: str = ""
    """What `reach` counts, in words that follow a number, such as "views" or "reposts and likes"."""
    path: Path | None = None
    """The file that was read. None for posts in memory, a corpus, or several files joined."""
    image_place: Path | None = None
    """The folder or zip archive that holds the images, if any post names a file."""

    def __post_init__(self) -> None:
        for name, column in self._columns().items():
            missing, dtype = _COLUMNS[name]["missing"], _COLUMNS[name]["dtype"]
            if not len(column):
                column = np.full(len(self), missing, dtype) if dtype else [missing] * len(self)
            if len(column) != len(self):
                raise ValueError(f"{name} has {len(column)} entries for {len(self)} posts")
            object.__setattr__(self, name, np.asarray(column, dtype) if dtype else list(column))

    @classmethod
    def of(cls, texts: Iterable[str], **columns: Any) -> "Posts":
        """Take any field by name, and fill in the rest."""
        texts = list(texts)
        return cls(**{"origin": "the posts given", "table": Table(["text"], [texts]), "texts": texts, **columns})

    @classmethod
    def joined(cls, parts: Sequence["Posts"]) -> "Posts":
        """One after another. Reach is kept from the parts that count the `unit_of` them all."""
        if len(parts) < 2:
            return parts[0] if parts else cls.of([])
        unit = unit_of(parts)
        parts = [part if part.reach_unit == unit else replace(part, reach=np.array([])) for part in parts]
        each = [(part._columns(), len(part)) for part in parts]
        columns: dict[str, Any] = {
            name: np.concatenate([own[name] for own, _ in each])
            if about["dtype"]
            else list(chain.from_iterable(own.get(name, [about["missing"]] * rows) for own, rows in each))
            for name, about in _COLUMNS.items()
            if any(name in own for own, _ in each)
        }
        table = Table.joined([part.table for part in parts])
        names = ", ".join(part.name for part in parts[:_MOST_NAMED])
        names += f" and {len(parts) - _MOST_NAMED:,} more" * (len(parts) > _MOST_NAMED)
        return cls(names, table, reach_unit=unit, **columns)

    def __len__(self) -> int:
        return len(self.texts)

    @property
    def name(self) -> str:
        """The origin without its folder, since a report gets passed around."""
        return Path(self.origin).name

    @property
    def shared_images(self) -> list[tuple[str, ...]]:
        """What posts with the same picture have in common: its token if it was read, or else its address or name."""
        return [sets or names for sets, names in zip(self.image_sets, self.images, strict=True)]

    def take(self, rows: Iterable[int]) -> "Posts":
        rows = list(map(int, rows))
        taken: dict[str, Any] = {
            name: column[rows] if isinstance(column, np.ndarray) else [column[row] for row in rows]
            for name, column in self._columns().items()
        }
        return replace(self, table=self.table.take(rows), **taken)

    def labelled_rows(self) -> list[int]:
        return [i for i, label in enumerate(self.labels or []) if label is not None and self.texts[i]]

    def labelled(self) -> Labelled:
        labels, rows = self.labels or [], self.labelled_rows()
        return Labelled(
            [self.texts[i] for i in rows],
            np.array([labels[i] for i in rows], dtype=np.int64),
            np.array([bool(self.sampled and self.sampled[i]) for i in rows], dtype=bool),
        )

    def _columns(self) -> dict[str, Any]:
        return {name: column for name in _COLUMNS if (column := getattr(self, name)) is not None}


_COLUMNS = {one.name: one.metadata for one in fields(Posts) if one.metadata}


def unit_of(parts: Sequence[Posts]) -> str:
    """What reach counts in most rows. Views cannot be added to reposts."""
    rows = Counter[str]()
    for part in parts:
        if part.reach_unit:
            rows[part.reach_unit] += len(part)
    return max(rows, key=rows.__getitem__, default="")


def account_key(author: str) -> str:
    """`Ann`, `ann` and `@ann` are one account."""
    return author.removeprefix("@").casefold()


def with_image_text(caption: str, image_text: str) -> str:
    """A post's whole text. Labels are stored under it, so a change here needs a migration."""
    if image_text.casefold() in caption.casefold():
        return caption
    return f"{caption}\n{image_text}" if caption else image_text
