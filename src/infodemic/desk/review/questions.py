"""The order of the questions: chosen posts, random ones, and now and then a second opinion."""

import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Literal

import numpy as np

from infodemic.desk.pool import Pool
from infodemic.desk.review.choosing import RANDOM_EVERY
from infodemic.desk.tally import Tally

Reason = Literal["chosen", "highest", "random", "second", "picked"]
Mode = Literal["learn", "highest", "measure"]

_SECOND_OPINION_EVERY = 10
_LEASE_SECONDS = 300


@dataclass(frozen=True)
class Question:
    row: int
    reason: Reason
    draw: int | None = None

    @property
    def blind(self) -> bool:
        return self.reason in ("random", "second")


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
        given: Iterable[str],
        chosen: list[int],
        ranked: np.ndarray,
    ) -> Question | None:
        """`given` is the keys of the posts in `--labels`. `chosen` and `ranked` are groups, best first."""
        pool, now = self._pool, time.monotonic()
        self._leases = {other: lease for other, lease in self._leases.items() if lease[1] > now and other != tab}
        held = [question for question, _ in self._leases.values()]
        judged = pool.judged([*given, *tally.answers])
        turn = 1 + sum(answer.reviewer == reviewer for answer in tally.standing)

        def open_groups(groups: Iterable[int], reason: Reason) -> Iterator[Question]:
            return (Question(int(pool.leaders[group]), reason) for group in groups if group not in judged)

        def is_held(question: Question) -> bool:
            if question.reason == "random":  # passing over a whole group would bias the sample against big ones
                return question in held
            return any(pool.group_of[question.row] == pool.group_of[other.row] for other in held)

        streams = [open_groups(chosen, "chosen")] if mode == "learn" else []
        streams.append(open_groups(ranked, "highest"))
        if mode == "measure":
            streams = [self._random(tally)]
        elif turn % RANDOM_EVERY == 0 and len(judged) < len(pool.leaders):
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
        answered = self._pool.judged(tally.answers)
        for draw, row in enumerate(self._pool.order):
            if self._pool.group_of[row] not in answered:
                yield Question(int(row), "random", draw)

    def _second_opinions(self, tally: Tally, reviewer: str) -> Iterator[Question]:
        for key, by_reviewer in tally.answers.items():
            if len(by_reviewer) == 1 and reviewer not in by_reviewer and key in self._pool.row_of:
                yield Question(self._pool.row_of[key], "second")
