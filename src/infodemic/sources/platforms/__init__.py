"""The exports of platforms, collectors and labelling tools, each recognised by its own fields.

To add one, write its `Layout`, list it below, and put a sample in tests/sources/exports.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from infodemic.records.cells import has_values
from infodemic.sources.columns import Fields, is_of_another, plain, plain_path
from infodemic.sources.platforms import chats, collectors, labelling, media, networks, whatsapp, x
from infodemic.sources.platforms.layout import Layout, Record

LAYOUTS = [
    *(x.WEBSITE, x.TWARC_CSV, x.V2, x.V1, x.SNSCRAPE, x.COMMUNITY_NOTES),
    *(chats.TELEGRAM, whatsapp.LAYOUT, chats.DISCORD, collectors.FOURCAT),
    *(networks.REDDIT, networks.MASTODON, networks.ACTIVITYPUB, networks.BLUESKY),
    *(media.YOUTUBE, media.YOUTUBE_DATA_TOOLS, media.TIKTOK, media.INSTAGRAM),
    *(collectors.CROWDTANGLE, collectors.MELTWATER, collectors.FACEPAGER, collectors.WEIBO, networks.WORDPRESS),
    *(labelling.CLAIM_REVIEW, labelling.GOOGLE_FACT_CHECK, labelling.LABEL_STUDIO, labelling.PRODIGY),
]
"""If two fit at one depth, the earlier is taken."""


_MARKS = [(layout, [plain_path(name) for name in mark.split()]) for layout in LAYOUTS for mark in layout.marks]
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
            start = plain_path(place)
            yield from (Export(layout, place) for layout, marks in _MARKS if all(start + m in present for m in marks))


def unpacked(envelope: Record) -> list[Any] | None:
    """Return the posts that a JSON object holds, if it is some platform's envelope."""
    return next((posts for unpack in _UNPACKERS if (posts := unpack(envelope)) is not None), None)


_UNPACKERS = [layout.unpack for layout in LAYOUTS if layout.unpack]
