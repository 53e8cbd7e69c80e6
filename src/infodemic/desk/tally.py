"""From the history of answers to labels, the random sample, and how far reviewers agree."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from infodemic.desk.pool import Pool
from infodemic.desk.store import Answer, Verdict
from infodemic.io.table import Column, Table
from infodemic.text.cleaning import text_key
from infodemic.text.labelled import Labelled

LABELS: dict[Verdict, int] = {"reliable": 0, "misinformation": 1}
VERDICTS = {label: verdict for verdict, label in LABELS.items()}


@dataclass(frozen=True)
class Agreement:
    pairs: int
    share: float
    kappa: float | None
    """Agreement beyond chance (Fleiss' form of it, since the reviewers vary): 0 is chance and 1 is perfect."""


@dataclass(frozen=True)
class Label:
    post_id: str
    text: str
    verdict: Verdict
    sampled: bool
    answers: list[Answer]


class Tally:
    """Each reviewer's last standing answer on each post. More votes for one class decide, and a tie is 'unsure'."""

    def __init__(self, history: Sequence[Answer]) -> None:
        self.standing = [answer for answer in history if not answer.undone]
        self.answers: dict[str, dict[str, Answer]] = {}
        for answer in self.standing:
            self.answers.setdefault(text_key(answer.text), {})[answer.reviewer] = answer

    def verdict(self, key: str) -> Verdict | None:
        if key not in self.answers:
            return None
        votes = Counter(answer.verdict for answer in self.answers[key].values())
        lead = votes["misinformation"] - votes["reliable"]
        return "misinformation" if lead > 0 else "reliable" if lead < 0 else "unsure"

    def labels(self, pool: Pool) -> list[Label]:
        """Return the random sample of this pool, row by row, and then every other post judged.

        The sample is every row drawn so far, or all of them once every group is judged. A row whose group was
        judged before is not asked again, but counts, or repeated posts would be under-represented. Draws from
        other posts measure nothing here.
        """
        if not self.answers:
            return []
        draws = [answer.draw for answer in self.standing if answer.target == pool.target and answer.draw is not None]
        judged, found, sampled = pool.judged(self.answers), [], set()
        for row in pool.order if len(judged) == len(pool.leaders) else pool.order[: max(draws, default=-1) + 1]:
            key = pool.keys[row if pool.keys[row] in self.answers else judged.get(int(pool.group_of[row]), row)]
            if verdict := self.verdict(key):
                found.append(Label(pool.ids[row], pool.texts[row], verdict, True, list(self.answers[key].values())))
                sampled.add(pool.keys[row])
        for key, by_reviewer in self.answers.items():
            if key not in sampled and (verdict := self.verdict(key)):
                answers = list(by_reviewer.values())
                # Another day's id may be a different post's today.
                post_id = next((answer.post_id for answer in answers if answer.target == pool.target), "")
                found.append(Label(post_id, answers[0].text, verdict, False, answers))
        return found

    def agreement(self) -> Agreement | None:
        sure = ([LABELS[a.verdict] for a in by.values() if a.verdict in LABELS] for by in self.answers.values())
        pairs = np.array([pair for labels in sure for pair in combinations(labels, 2)])
        if not len(pairs):
            return None
        observed, chance = (
            float((pairs[:, 0] == pairs[:, 1]).mean()),
            float(pairs.mean() ** 2 + (1 - pairs.mean()) ** 2),
        )
        return Agreement(len(pairs), observed, (observed - chance) / (1 - chance) if chance < 1 else None)


def merged(given: Labelled, reviewed: list[Label]) -> Labelled:
    """Join the labels of `--labels` with the review's. The file may be an export of them, so none counts twice.

    Where both hold a post, the review's answer stands, and the post stays in the random sample of either.
    """
    sure = [(text_key(label.text), label) for label in reviewed if label.verdict in LABELS]
    answers, drawn = {key: LABELS[label.verdict] for key, label in sure}, {key for key, label in sure if label.sampled}
    judged, rows, drawn_in_file = {text_key(label.text) for label in reviewed}, [], set()
    for text, label, sampled in zip(given.texts, given.labels, given.sampled, strict=True):
        if (key := text_key(text)) not in judged:
            rows.append((text, label, sampled))
        elif sampled and key in answers and key not in drawn:
            rows.append((text, answers[key], sampled))
            drawn_in_file.add(key)
    rows += [(label.text, answers[key], label.sampled) for key, label in sure if key not in drawn_in_file]
    return Labelled(
        [r[0] for r in rows], np.array([r[1] for r in rows], np.int64), np.array([r[2] for r in rows], bool)
    )


def export_table(given: Labelled, reviewed: list[Label]) -> Table:
    """A file that `--labels` reads, with the review's labels and those that the run was given."""
    judged = {text_key(label.text) for label in reviewed}
    others = zip(given.texts, given.labels.tolist(), given.sampled.tolist(), strict=True)
    labels = reviewed + [
        Label("", text, VERDICTS[k], drawn, []) for text, k, drawn in others if text_key(text) not in judged
    ]
    columns: dict[str, Column] = {
        "id": [label.post_id for label in labels],
        "text": [label.text for label in labels],
        "label": [label.verdict for label in labels],
        "sampled": [int(label.sampled) for label in labels],
        "reviewers": [", ".join(answer.reviewer for answer in label.answers) for label in labels],
        "time": [max((answer.time for answer in label.answers), default="") for label in labels],
    }
    return Table(list(columns), list(columns.values()))
