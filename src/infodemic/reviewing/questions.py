"""The order of the questions: chosen posts, random ones, and now and then a second opinion."""

import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Literal

import numpy as np

from infodemic.reviewing.choosing import RANDOM_EVERY
from infodemic.reviewing.tally import Tally, random_order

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

    def __init__(self, target: str, keys: list[str], leaders: np.ndarray, group_of: np.ndarray) -> None:
        self._keys, self._leaders, self._group_of = keys, leaders, group_of
        self.order = random_order(target, len(keys))
        self.row_of = {key: row for row, key in reversed(list(enumerate(keys)))}
        self._leases: dict[str, tuple[Question, float]] = {}

    def judged_groups(self, keys: Iterable[str]) -> set[int]:
        return {int(self._group_of[self.row_of[key]]) for key in keys if key in self.row_of}

    def next(
        self, tab: str, reviewer: str, mode: Mode, tally: Tally, judged: set[int], chosen: list[int], ranked: np.ndarray
    ) -> Question | None:
        now = time.monotonic()
        self._leases = {other: lease for other, lease in self._leases.items() if lease[1] > now and other != tab}
        held = {int(self._group_of[question.row]) for question, _ in self._leases.values()}
        turn = 1 + sum(answer.reviewer == reviewer for answer in tally.standing)

        def open_groups(groups: Iterable[int], reason: Reason) -> Iterator[Question]:
            return (Question(int(self._leaders[group]), reason) for group in groups if group not in judged)

        streams = [open_groups(chosen, "chosen")] if mode == "learn" else []
        streams.append(open_groups(ranked, "highest"))
        if mode == "measure":
            streams = [self._random(tally)]
        elif turn % RANDOM_EVERY == 0 and len(judged) < len(self._leaders):
            streams.insert(0, self._random(tally))
        elif turn % _SECOND_OPINION_EVERY == _SECOND_OPINION_EVERY // 2:
            streams.insert(0, self._second_opinions(tally, reviewer))
        # A post that another tab holds is offered only when nothing else is left: that tab may be closed.
        spare = None
        for question in chain(*streams):
            if self._group_of[question.row] not in held:
                return self.hold(tab, question)
            spare = spare or question
        return spare

    def hold(self, tab: str, question: Question) -> Question:
        self._leases[tab] = question, time.monotonic() + _LEASE_SECONDS
        return question

    def _random(self, tally: Tally) -> Iterator[Question]:
        return (
            Question(int(row), "random", draw)
            for draw, row in enumerate(self.order)
            if self._keys[row] not in tally.answers
        )

    def _second_opinions(self, tally: Tally, reviewer: str) -> Iterator[Question]:
        for key, by_reviewer in tally.answers.items():
            if len(by_reviewer) == 1 and reviewer not in by_reviewer and key in self.row_of:
                yield Question(self.row_of[key], "second")
