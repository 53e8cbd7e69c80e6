"""The order of the questions: chosen posts, random ones, and now and then a second opinion."""

import time
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Literal

from infodemic.app.review.choosing import RANDOM_EVERY
from infodemic.store.pool import Pool
from infodemic.store.tally import Tally

Reason = Literal["chosen", "highest", "random", "second", "again", "picked"]
Mode = Literal["learn", "highest", "measure"]

_SECOND_OPINION_EVERY = 10
_LEASE_SECONDS = 300


@dataclass(frozen=True)
class Question:
    key: str
    reason: Reason
    draw: int | None = None

    @property
    def blind(self) -> bool:
        return self.reason in ("random", "second", "again")


class Questions:
    """Hands each open tab a different post."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._leases: dict[str, tuple[Question, float]] = {}

    def next(
        self,
        tab: str,
        reviewer: str,
        mode: Mode,
        tally: Tally,
        chosen: Iterable[str],
        ranked: Iterable[str],
        decided: Container[str],
    ) -> Question | None:
        """`chosen` and `ranked` are the keys of posts, best first. The `decided` ones come only if drawn at random."""
        now = time.monotonic()
        self._leases = {other: lease for other, lease in self._leases.items() if lease[1] > now and other != tab}
        held = [question for question, _ in self._leases.values()]
        turn = 1 + sum(answer.reviewer == reviewer and answer.kind != "claim" for answer in tally.standing)

        def unjudged(keys: Iterable[str], reason: Reason) -> Iterator[Question]:
            return (Question(key, reason) for key in keys if key not in decided)

        def is_held(question: Question) -> bool:
            if question.reason == "random":  # passing over all copies would bias the sample against repeated posts
                return question in held
            return any(question.key == other.key for other in held)

        streams = [unjudged(chosen, "chosen")] if mode == "learn" else []
        streams.append(unjudged(ranked, "highest"))
        if mode == "measure":
            streams = [self._random(tally)]
        elif turn % RANDOM_EVERY == 0 and any(key not in tally.verdicts for key in self._pool.row_of):
            streams.insert(0, self._random(tally))
        elif turn % _SECOND_OPINION_EVERY == _SECOND_OPINION_EVERY // 2:
            streams.insert(0, self._second_opinions(tally, reviewer))
        # A post that another tab holds is offered only when nothing else is left: that tab may be closed.
        spare = None
        for question in chain(*streams):
            if not is_held(question):
                return self.hold(tab, question)
            spare = spare or question
        return spare

    def hold(self, tab: str, question: Question) -> Question:
        self._leases[tab] = question, time.monotonic() + _LEASE_SECONDS
        return question

    def _random(self, tally: Tally) -> Iterator[Question]:
        read = tally.read
        for draw, row in enumerate(self._pool.order):
            if (key := self._pool.keys[row]) not in read:
                yield Question(key, "random", draw)

    def _second_opinions(self, tally: Tally, reviewer: str) -> Iterator[Question]:
        for key, by_reviewer in tally.answers.items():
            kinds = [answer.kind for answer in by_reviewer.values()]
            if kinds == ["post"] and reviewer not in by_reviewer and key in self._pool.row_of:
                yield Question(key, "second")
