"""From the history of answers to labels, the random sample, and how far reviewers agree."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from pathlib import Path
from typing import get_args

import numpy as np

from infodemic.records.judgements import LABELS, Answer, Verdict
from infodemic.records.labelled import Labelled
from infodemic.records.table import Table
from infodemic.store.pool import Pool
from infodemic.swapping import WORK

_EXPORTED = ("id", "text", "label", "sampled", "reviewers", "time", "how")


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

    @property
    def how(self) -> str:
        kinds = {answer.kind for answer in self.answers}
        if "settled" in kinds:
            return "settled"
        if "post" in kinds:
            return "answered"
        return kinds.pop() if kinds else "inherited"


class Tally:
    """Each reviewer's last standing answer on a post is a vote. More votes decide, and a tie is 'unsure'.

    Settling a post sets its earlier labels aside, and an answer on the post itself sets aside those given through a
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
        self._unsettled: dict[str, list[Answer]] = {}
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

    @cached_property
    def verdicts(self) -> dict[str, Verdict]:
        """Of every labelled post, by its key."""
        given = {key: _majority(answers) for key, answers in self.given.items()}
        return given | {key: _majority(votes.values()) for key, votes in self.answers.items()}

    def counts(self) -> dict[str, int]:
        """The one count of labels: different posts, on every day, with copies counted once."""
        counted = Counter(self.verdicts.values())
        return {verdict: counted[verdict] for verdict in get_args(Verdict)}

    def voices(self, key: str) -> list[Answer]:
        """What each file and reviewer says of a post, since it was last settled or corrected."""
        from_files = (replace(one, origin=self._file_names[file_of(one)]) for one in self._unsettled.get(key, []))
        return [*from_files, *self.answers.get(key, {}).values()]

    @cached_property
    def _file_names(self) -> dict[tuple[int, str], str]:
        """Files of one name are told apart by their folders, or else by the order in which they came."""
        paths = {file_of(one): Path(one.path) for answers in self._unsettled.values() for one in answers}
        names = {}
        for file in paths:
            namesakes = sorted(other for other in paths if other[1] == file[1])
            folders = [paths[other].parent.name for other in namesakes]
            names[file] = file[1]
            if len(namesakes) > 1:
                are_telling = len(set(folders) - {""}) == len(folders) and WORK not in paths[file].parts
                place = namesakes.index(file)
                names[file] = f"{folders[place]}/{file[1]}" if are_telling else f"{file[1]} ({place + 1})"
        return names

    @cached_property
    def conflicts(self) -> list[str]:
        """The keys of the posts that have both labels, from any files or reviewers."""
        return [key for key in self.verdicts if {answer.verdict for answer in self.voices(key)} >= LABELS.keys()]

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
        return [replace(answer, verdict=self.verdicts[answer.key]) for answer in sample]

    def labels(self, pool: Pool) -> list[Label]:
        """Return the random sample of this pool, row by row, and then every other labelled post of any day."""
        drawn: dict[str, list[tuple[str, str]]] = {}
        for row in pool.order[self.drawn(pool.target, pool.drawn_keys)]:
            drawn.setdefault(pool.keys[row], []).append((pool.ids[row], pool.texts[row]))
        unlisted, found = dict(self.answers), []
        for key, copies in drawn.items():
            votes, verdict = list(unlisted.pop(key).values()), self.verdicts[key]
            answered = votes[0].post_id, votes[0].text
            copies.remove(answered if answered in copies else copies[0])  # the answered post stands for one drawn row
            found += [Label(*answered, verdict, True, votes), *(Label(*copy, verdict, True, []) for copy in copies)]
        for answer in self.sampled_in_files(pool.target, set(drawn)):
            votes = list(unlisted.pop(answer.key, {}).values())
            found.append(Label(answer.post_id, answer.text, answer.verdict, True, votes or [answer]))
        for key, by_reviewer in unlisted.items():
            votes = list(by_reviewer.values())
            found.append(Label(votes[0].post_id, votes[0].text, self.verdicts[key], False, votes))
        others = (a for key, given in self.given.items() if key not in self.answers for a in given)
        return found + [
            Label(a.post_id, a.text, self.verdicts[a.key], False, [a])
            for a in others
            if not (a.sampled and a.target == pool.target)
        ]

    def labelled(self, pool: Pool) -> Labelled:
        """What a detector for this pool learns from."""
        sure = [label for label in self.labels(pool) if label.verdict in LABELS]
        labelled = Labelled.of((label.text for label in sure), (LABELS[label.verdict] for label in sure))
        return replace(labelled, sampled=np.array([label.sampled for label in sure], dtype=bool))

    def table(self, pool: Pool) -> Table:
        """Every day's labels, as a file that `--labels` reads."""
        rows = [
            (
                label.post_id,
                label.text,
                label.verdict,
                int(label.sampled),
                ", ".join(answer.reviewer for answer in label.answers),
                max((answer.time for answer in label.answers), default=""),
                label.how,
            )
            for label in self.labels(pool)
        ]
        return Table(list(_EXPORTED), [[row[i] for row in rows] for i in range(len(_EXPORTED))])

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
            same_file = [other for other in self.given.get(answer.key, []) if file_of(other) == file_of(answer)]
            self.given[answer.key] = [*same_file, answer]
            self._unsettled.setdefault(answer.key, []).append(answer)
            return
        self.standing.append(answer)
        if answer.kind == "settled" or (answer.kind == "post" and answer.draw is None):  # the card showed those
            self._unsettled.pop(answer.key, None)
        votes = {} if answer.kind == "settled" else self.answers.get(answer.key, {})
        if answer.kind == "post":  # or a tie would drop a claim's wrong members, the hard cases, from the random sample
            votes = {name: vote for name, vote in votes.items() if vote.kind != "claim"}
        self.answers[answer.key] = votes | {answer.reviewer: answer}


def file_of(answer: Answer) -> tuple[int, str]:
    return answer.file, answer.origin


def _majority(answers: Iterable[Answer]) -> Verdict:
    votes = Counter(answer.verdict for answer in answers)
    lead = votes["misinformation"] - votes["reliable"]
    return "misinformation" if lead > 0 else "reliable" if lead < 0 else "unsure"


def _folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())
