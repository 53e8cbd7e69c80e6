"""The exports of platforms, collectors and labelling tools, each recognised by its own fields.

To add one, write its file, list it below, and put a sample in tests/io/exports.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from infodemic.records.cells import has_values
from infodemic.sources.columns import Fields, is_of_another, plain
from infodemic.sources.platforms import (
    activitypub,
    bluesky,
    claim_review,
    crowdtangle,
    discord,
    fourcat,
    google_fact_check,
    instagram,
    label_studio,
    mastodon,
    meltwater,
    prodigy,
    reddit,
    snscrape,
    telegram,
    tiktok,
    twarc_csv,
    whatsapp,
    wordpress,
    x_v1,
    x_v2,
    x_web,
    youtube,
    youtube_data_tools,
)
from infodemic.sources.platforms.layout import Layout
from infodemic.sources.records import Record

LAYOUTS = [
    module.LAYOUT
    for module in (
        *(x_web, twarc_csv, x_v2, x_v1, snscrape, telegram, whatsapp, discord, fourcat, reddit, mastodon, activitypub),
        *(bluesky, youtube, youtube_data_tools, tiktok, instagram, crowdtangle, meltwater, wordpress),
        *(claim_review, google_fact_check, label_studio, prodigy),
    )
]
"""If two fit at one depth, the earlier is taken."""


def _key(name: str) -> str:
    return ".".join(map(plain, name.split(".")))


_MARKS = [(layout, [_key(name) for name in mark.split()]) for layout in LAYOUTS for mark in layout.marks]
MARK_NAMES = frozenset(name.rpartition(".")[2] for _, names in _MARKS for name in names)
"""The last parts of the fields that layouts are recognised by."""


@dataclass(frozen=True)
class Export:
    layout: Layout
    place: str
    """Where in a row the layout's fields are: empty, or like "data." under a collector's own fields."""

    def __str__(self) -> str:
        return self.layout.name + (f", under {self.place[:-1]!r}" if self.place else "")

    def reads(self, column: str) -> bool:
        own = set(map(plain, self.layout.reads.split()))
        return column.startswith(self.place) and plain(column.rpartition(".")[2]) in own


def exports_in(fields: Fields) -> Iterator[Export]:
    """Yield each layout that these fields fit, from the outside in."""
    names = [name.split(".") for name, column in fields if has_values(column)]
    # A flattened file has "author.name" without "author".
    present = {".".join(map(plain, parts[:end])) for parts in names for end in range(1, len(parts) + 1)}
    places = dict.fromkeys("".join(f"{part}." for part in parts[:end]) for parts in names for end in range(len(parts)))
    for place in sorted(places, key=lambda place: place.count(".")):
        if not is_of_another(place):
            start = _key(place)
            yield from (Export(layout, place) for layout, marks in _MARKS if all(start + m in present for m in marks))


def unpacked(envelope: Record) -> list[Any] | None:
    """Return the posts that a JSON object holds, if it is some platform's envelope."""
    return next((posts for unpack in _UNPACKERS if (posts := unpack(envelope)) is not None), None)


_UNPACKERS = [layout.unpack for layout in LAYOUTS if layout.unpack]
