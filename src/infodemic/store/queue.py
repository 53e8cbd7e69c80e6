"""Stored posts with all that is said of each: by the detector, by the claims and by people."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, fields
from datetime import datetime
from functools import cache, cached_property
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from infodemic.claims.matching import Match, match_columns
from infodemic.encoders.tokens import chunks
from infodemic.records.fact_checks import FactCheck
from infodemic.records.hints import Stance
from infodemic.records.judgements import LABELS, Verdict
from infodemic.records.posts import IMAGE_TEXT, Posts
from infodemic.store.database import AMONG
from infodemic.store.decisions import Decisions
from infodemic.store.posts import PostStore, posts_of
from infodemic.store.schema import POST_COLUMNS
from infodemic.store.tally import Tally

_SAID = (
    "id", "key", "day", "score", "flag", "read_first", "claim", "stance", "clarity", "story", "fact_check",
    "fact_check_similarity", "fact_check_stance", "reach_unit",
)  # fmt: skip
_NOT_FOR_GROUPING = ("post_id", "date", "reach", "link", "author", "caption", "image_text", "image_checksums")
_POSTS_AT_ONCE = 20_000
"""As SQLite gives them, rows take twice the memory of the columns. It changes no result."""


class Reading(NamedTuple):
    """How stored posts are read."""

    tally: Tally
    decisions: Decisions
    reach_unit: str
    """Only reach that counts this is given, so that it can be added up."""
    held: Mapping[str, str]
    """Texts that are in memory already, and are not held twice."""
    is_lean: bool
    """Whether to leave out what grouping does not read, which for a million posts is over 400 MB."""


@dataclass(frozen=True)
class Queue:
    """Each column has an entry for each post."""

    posts: Posts
    numbers: np.ndarray
    """In the store, ascending."""
    keys: list[str]
    days: np.ndarray
    scores: np.ndarray
    """From the post's last run. NaN if that detector could not read it."""
    flags: np.ndarray
    read_first: np.ndarray
    claims: np.ndarray
    """0 for a post in none."""
    stances: list[Stance | None]
    clarity: np.ndarray
    stories: np.ndarray
    matches: list[Match | None]
    verdicts: list[Verdict | None]
    inherited: list[Verdict | None]
    """The verdict of the claim that a post repeats, until it has a label of its own. It never measures."""

    @classmethod
    def read(cls, store: PostStore, numbers: list[int], reading: Reading) -> "Queue":
        checks, story_of = store.fact_checks_by_key(), dict(store.select("SELECT id, story FROM claims"))
        parts = [
            cls._read_part(store, part, reading, checks, story_of)
            for part in chunks(sorted(numbers), _POSTS_AT_ONCE) or [[]]
        ]
        return cls(*(_joined([getattr(part, one.name) for part in parts]) for one in fields(cls)))

    @classmethod
    def _read_part(
        cls,
        store: PostStore,
        numbers: list[int],
        reading: Reading,
        checks: Mapping[str | None, FactCheck],
        story_of: Mapping[int, int | None],
    ) -> "Queue":
        tally, decisions, unit, held, is_lean = reading
        every = [*POST_COLUMNS.values(), *_SAID]
        names = [name for name in every if not (is_lean and name in _NOT_FOR_GROUPING)]
        rows = store.select(f"SELECT {', '.join(names)} FROM posts WHERE id {AMONG} ORDER BY id", numbers)
        cells: dict[str, Any] = dict.fromkeys(every, (None,) * len(rows))
        cells |= zip(names, zip(*rows, strict=True), strict=bool(rows))
        cells["text"] = list(map(held.get, cells["text"], cells["text"]))
        cells["reach"] = [
            count if own == unit else None for count, own in zip(cells["reach"], cells["reach_unit"], strict=True)
        ]
        place, corrected = cache(decisions.placed), set(decisions.corrected)
        keys = [key if key in corrected else "" for key in cells["key"]]  # the others' places follow from their claims
        placed = list(map(place, keys, cells["claim"], cells["stance"]))
        verdicts = list(map(tally.verdicts.get, cells["key"]))
        found = zip(cells["fact_check"], cells["fact_check_similarity"], cells["fact_check_stance"], strict=True)
        return cls(
            posts_of((cells[name] for name in POST_COLUMNS.values()), unit),
            np.array(cells["id"], np.int64),
            [""] * len(rows) if is_lean else list(cells["key"]),
            np.array(cells["day"], np.int64),
            np.array(cells["score"], float),
            np.array(cells["flag"], bool),
            np.array(cells["read_first"], bool),
            np.array([claim for claim, _ in placed], np.int64),
            [stance for _, stance in placed],
            np.nan_to_num(np.array(cells["clarity"], float)),
            np.array([story_of.get(claim, own) or 0 for (claim, _), own in zip(placed, cells["story"], strict=True)]),
            [_match(decisions, checks, *place, *match) for place, match in zip(placed, found, strict=True)],
            verdicts,
            [
                (decisions.of(claim).get("verdict") or None) if stance == "repeats" and not own else None
                for (claim, stance), own in zip(placed, verdicts, strict=True)
            ],
        )

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def labels(self) -> np.ndarray:
        """1 for misinformation, 0 for fine, and NaN for a post that nobody is sure of."""
        return np.array([LABELS.get(verdict) if verdict else None for verdict in self.verdicts], float)

    @cached_property
    def disputes(self) -> np.ndarray:
        return np.array([stance == "disputes" for stance in self.stances], bool)

    def period_of(self, rows: np.ndarray | slice = slice(None)) -> tuple[datetime, datetime] | None:
        """The first and last of these posts' dates, if any has one."""
        if np.isnat(dates := self.posts.dates[rows]).all():
            return None
        return np.nanmin(dates).item(), np.nanmax(dates).item()

    def columns(self, with_matches: bool) -> dict[str, list[Any]]:
        """What `queue.csv` says after a post's score and flag."""
        copies = Counter(self.keys)
        return {
            "claim_id": [claim or None for claim in self.claims.tolist()],
            "claim_stance": self.stances,
            "story_id": [story or None for story in self.stories.tolist()],
            "read_first": self.read_first.astype(int).tolist(),
            "labelled": self.verdicts,
            "inherited": self.inherited,
            "copies": [copies[key] for key in self.keys],
            **({IMAGE_TEXT: self.posts.image_texts} if any(self.posts.image_checksums) else {}),
        } | (match_columns(self.matches) if with_matches else {})


def _joined(columns: list[Any]) -> Any:
    if len(columns) == 1:
        return columns[0]
    if isinstance(columns[0], Posts):
        return Posts.joined(columns)
    return np.concatenate(columns) if isinstance(columns[0], np.ndarray) else list(chain.from_iterable(columns))


def _match(
    decisions: Decisions,
    checks: Mapping[str | None, FactCheck],
    claim: int,
    toward_claim: Stance | None,
    key: str | None,
    similarity: float,
    stance: Stance,
) -> Match | None:
    """A fact-check that a person gave to a claim, or took from it, holds for its posts."""
    if toward_claim and (chosen := decisions.of(claim).get("fact_check")):
        return Match(chosen, 1.0, toward_claim)
    return (
        Match(checks[key], similarity or 0.0, stance)
        if key in checks and not decisions.rejects(claim, key or "")
        else None
    )
