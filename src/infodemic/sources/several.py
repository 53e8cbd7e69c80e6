"""Several inputs where one may be given: telling a list of files from a list of posts, and joining their rows."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from infodemic.records.cells import cells
from infodemic.records.posts import Posts
from infodemic.records.table import Table
from infodemic.sources import corpora
from infodemic.sources.files.formats import FORMATS
from infodemic.sources.reader import Input


def each_input(given: Input, may_be_posts: bool = False) -> list[Input]:
    """Return the inputs in a list of paths, corpus names or data frames, each file once, or else the one that it is.

    With `may_be_posts`, a list of strings is one input unless every one of them names a file.
    """
    if given is None or (isinstance(given, list | tuple) and not given and not may_be_posts):
        return []
    if not (isinstance(given, list | tuple) and given and all(_is_input(item, may_be_posts) for item in given)):
        return [given]
    distinct = {os.path.realpath(one) if isinstance(one, str | os.PathLike) else i: one for i, one in enumerate(given)}
    return list(distinct.values())


def name_of(posts: Posts) -> str:
    """Without its folder, since a report gets passed around."""
    return Path(posts.origin).name


def joined_targets(parts: Sequence[Posts]) -> Posts:
    """One after another. Reach is kept from the files that count what the first with any counts."""
    if len(parts) == 1:
        return parts[0]
    unit = next((part.reach_unit for part in parts if part.reach is not None), "")

    def strings(columns: list[list[str] | None]) -> list[str] | None:
        filled = (column or [""] * len(part.texts) for column, part in zip(columns, parts, strict=True))
        return [cell for column in filled for cell in column] if any(columns) else None

    def array(columns: list[np.ndarray | None], missing: Any) -> np.ndarray | None:
        filled = [np.full(len(part.texts), missing) if c is None else c for c, part in zip(columns, parts, strict=True)]
        return None if all(column is None for column in columns) else np.concatenate(filled)

    return Posts(
        ", ".join(map(name_of, parts)),
        Table.joined([_as_lists(part.table) for part in parts]),
        [text for part in parts for text in part.texts],
        strings([part.ids for part in parts]),
        dates=array([part.dates for part in parts], np.datetime64("NaT", "s")),
        reach=array([part.reach if part.reach_unit == unit else None for part in parts], np.nan),
        reach_unit=unit,
        links=strings([part.links for part in parts]),
        earlier_texts=strings([part.earlier_texts for part in parts]),
    )


def _as_lists(table: Table) -> Table:
    """Files may give one column different types, and their columns are joined by name, so no name may repeat."""
    names = [name if name not in table.names[:i] else f"{name}_{i + 1}" for i, name in enumerate(table.names)]
    return replace(table, names=names, columns=[cells(column) for column in table.columns])


def _is_input(item: Any, may_be_post: bool) -> bool:
    if isinstance(item, str):
        named = item.lower().removesuffix(".gz").removesuffix(".zst").endswith(FORMATS) and "://" not in item
        return not may_be_post or named or os.path.isfile(item) or corpora.is_name(item)  # noqa: PTH113 - any length
    parts = item.values() if isinstance(item, dict) else item if isinstance(item, list) else ()
    holds_rows = any(isinstance(part, list | tuple) for part in parts) and not any(isinstance(p, str) for p in parts)
    return holds_rows or isinstance(item, os.PathLike) or hasattr(item, "columns")
