"""What a platform's file says: how its export is recognised, and where each part of a post is."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from infodemic.sources.answers import Answer
from infodemic.sources.labels import Meanings
from infodemic.sources.records import Getter, Record


@dataclass(frozen=True)
class Layout:
    """What a layout does not give is looked for under the usual column names."""

    name: str
    marks: tuple[str, ...]
    """Each is some dotted field names, with spaces between. An export that has all the names of one is this layout."""
    reads: str
    """The fields that `text` and `answers` read. A column with another usual name is the user's own, and wins."""
    text: Callable[[Record], str] | None = None
    id: Getter | None = None
    date: Getter | None = None
    link: Getter | None = None
    counts: Mapping[str, Getter] = field(default_factory=dict)
    """By the names in `reach.MEASURES`."""
    is_repost: Getter | None = None
    answers: Callable[[Record], list[Answer] | None] | None = None
    """What labellers said of the post. None for a record that this tool did not write."""
    meanings: Callable[[set[str]], Meanings] | None = None
    """What those of these labels mean that are unknown or ambiguous elsewhere."""
    unpack: Callable[[Record], list[Any] | None] | None = None
    """Return the posts in a JSON object, if it is this platform's envelope."""
