"""From the history of answers to labels, the random sample, and how far reviewers agree."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from infodemic.records.labelled import Labelled
from infodemic.store.labels import Answer, Verdict
from infodemic.store.pool import Pool

LABELS: dict[Verdict, int] = {"reliable": 0, "misinformation": 1}
VERDICTS = {label: verdict for verdict, label in LABELS.items()}


@dataclass(frozen=True)
class Agreement:
    pairs: int
    share: float


@dataclass(frozen=True)
class Label:
    post_id: str
    text: str
    verdict: Verdict
    sampled: bool
    answers: list[Answer]
    """Empty for a drawn post that has its label from a copy."""


class Tally:
    """Each reviewer's last standing answer on a post is a vote. More votes decide, and a tie is 'unsure'.

    Settling a post sets its earlier votes aside, and an answer on the post itself sets aside those given through a
    claim. A file's label stands only where there is no vote.
    """

    def __init__(self, history: Sequence[Answer]) -> None:
        self._names: dict[str, str] = {}
        self.standing: list[Answer] = []
        """The answers given in review, oldest first."""
        self.answers: dict[str, dict[str, Answer]] = {}
        """The votes, by the post's key and the reviewer."""
        self.given: dict[str, list[Answer]] = {}
        """The labels from the last file that has the post, by its key."""
        for answer in history:
            name = self._names.setdefault(_folded(answer.reviewer), answer.reviewer)
            if not answer.undone:
                self._count(answer if name == answer.reviewer else replace(answer, reviewer=name))
        self.read = {answer.key for answer in self.standing if answer.kind != "claim"}
        """The posts that were judged one by one. Only these can be part of the review's random sample."""
        self._draws: dict[str, int] = {}
        for answer in self.standing:
            if answer.draw is not None:
                self._draws[answer.target] = max(answer.draw + 1, self._draws.get(answer.target, 0))

    def name(self, typed: str) -> str:
        """Return the reviewer's name as it was first spelt."""
        return self._names.get(_folded(typed), typed)

    def verdict(self, key: str) -> Verdict | None:
        answers = self.answers[key].values() if key in self.answers else self.given.get(key, [])
        return _majority(answers) if answers else None

    def verdicts(self) -> dict[str, Verdict]:
        given = {key: _majority(answers) for key, answers in self.given.items()}
        return given | {key: _majority(votes.values()) for key, votes in self.answers.items()}

    def disputed(self) -> list[str]:
        return [key for key, votes in self.answers.items() if {a.verdict for a in votes.values()} >= LABELS.keys()]

    def drawn(self, target: str, keys: Sequence[str]) -> list[int]:
        """Return the places in `keys`, a target's posts in the order of the draw, that make the review's sample.

        It is every row drawn so far, or all of them once all are judged. A copy of a judged post is not asked again,
        but counts, or repeated posts would be under-represented.
        """
        count = len(keys) if self.read.issuperset(keys) else self._draws.get(target, 0)
        return [place for place, key in enumerate(keys[:count]) if key in self.read]

    def sampled_in_files(self, target: str, drawn: set[str]) -> list[Answer]:
        """Return the files' random sample of a target. A file may be an export, so `drawn` posts are left out."""
        rows = (a for key, rows in self.given.items() if key not in drawn for a in rows)
        sample = (answer for answer in rows if answer.sampled and answer.target == target)
        return [replace(a, verdict=self._voted(a.key)) if a.key in self.answers else a for a in sample]

    def labels(self, pool: Pool) -> list[Label]:
        """Return the random sample of this pool, row by row, and then every other labelled post of any day."""
        drawn: dict[str, list[tuple[str, str]]] = {}
        for row in pool.order[self.drawn(pool.target, pool.drawn_keys)]:
            drawn.setdefault(pool.keys[row], []).append((pool.ids[row], pool.texts[row]))
        unlisted, found = dict(self.answers), []
        for key, copies in drawn.items():
            votes, verdict = list(unlisted.pop(key).values()), self._voted(key)
            answered = votes[0].post_id, votes[0].text
            copies.remove(answered if answered in copies else copies[0])  # the answered post stands for one drawn row
            found += [Label(*answered, verdict, True, votes), *(Label(*copy, verdict, True, []) for copy in copies)]
        for answer in self.sampled_in_files(pool.target, set(drawn)):
            votes = list(unlisted.pop(answer.key, {}).values())
            found.append(Label(answer.post_id, answer.text, answer.verdict, True, votes or [answer]))
        for key, by_reviewer in unlisted.items():
            votes = list(by_reviewer.values())
            found.append(Label(votes[0].post_id, votes[0].text, self._voted(key), False, votes))
        others = (a for key, given in self.given.items() if key not in self.answers for a in given)
        return found + [
            Label(a.post_id, a.text, a.verdict, False, [a])
            for a in others
            if not (a.sampled and a.target == pool.target)
        ]

    def labelled(self, pool: Pool) -> Labelled:
        """What a detector for this pool learns from."""
        sure = [label for label in self.labels(pool) if label.verdict in LABELS]
        labelled = Labelled.of((label.text for label in sure), (LABELS[label.verdict] for label in sure))
        return replace(labelled, sampled=np.array([label.sampled for label in sure], dtype=bool))

    def agreement(self) -> Agreement | None:
        """Of each reviewer's first answer on a post, since a later one may follow a colleague's."""
        firsts: dict[str, dict[str, Verdict]] = {}
        for answer in self.standing:
            if answer.kind == "post":
                firsts.setdefault(answer.key, {}).setdefault(answer.reviewer, answer.verdict)
        sure = ([LABELS[verdict] for verdict in by.values() if verdict in LABELS] for by in firsts.values())
        agreed = [one == other for labels in sure for one, other in combinations(labels, 2)]
        return Agreement(len(agreed), sum(agreed) / len(agreed)) if agreed else None

    def _count(self, answer: Answer) -> None:
        if answer.kind == "file":
            same_file = [other for other in self.given.get(answer.key, []) if other.origin == answer.origin]
            self.given[answer.key] = [*same_file, answer]
            return
        self.standing.append(answer)
        votes = {} if answer.kind == "settled" else self.answers.get(answer.key, {})
        if answer.kind == "post":  # or a tie would drop a claim's wrong members, the hard cases, from the random sample
            votes = {name: vote for name, vote in votes.items() if vote.kind != "claim"}
        self.answers[answer.key] = votes | {answer.reviewer: answer}

    def _voted(self, key: str) -> Verdict:
        return _majority(self.answers[key].values())


def _majority(answers: Iterable[Answer]) -> Verdict:
    votes = Counter(answer.verdict for answer in answers)
    lead = votes["misinformation"] - votes["reliable"]
    return "misinformation" if lead > 0 else "reliable" if lead < 0 else "unsure"


def _folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())
