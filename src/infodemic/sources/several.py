"""Several inputs where one may be given: telling a list of files from a list of posts, and joining their rows."""

import os
from typing import Any

from infodemic.records.posts import Posts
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
    return posts.name


joined_targets = Posts.joined


def _is_input(item: Any, may_be_post: bool) -> bool:
    if isinstance(item, str):
        named = item.lower().removesuffix(".gz").removesuffix(".zst").endswith(FORMATS) and "://" not in item
        return not may_be_post or named or os.path.isfile(item) or corpora.is_name(item)  # noqa: PTH113 - any length
    parts = item.values() if isinstance(item, dict) else item if isinstance(item, list) else ()
    holds_rows = any(isinstance(part, list | tuple) for part in parts) and not any(isinstance(p, str) for p in parts)
    return holds_rows or isinstance(item, os.PathLike) or hasattr(item, "columns")
