"""One run folder under review: what the page asks for, apart from HTTP."""

import logging
import threading
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from infodemic.desk.review.learner import CurrentFit, Learner
from infodemic.desk.review.questions import Mode, Question, Questions
from infodemic.desk.snapshot import Snapshot
from infodemic.desk.store import LabelStore, Verdict
from infodemic.desk.tally import LABELS, VERDICTS, Tally, export_table, merged
from infodemic.errors import InputError
from infodemic.io.table import Table
from infodemic.models.detector import text_hashes
from infodemic.text.cleaning import MAX_CHARACTERS, text_key
from infodemic.text.repeats import sample_of

log = logging.getLogger(__name__)

View = dict[str, Any]
_REMEMBERED_POSTS = 1000


class Desk:
    def __init__(self, folder: Path, snapshot: Snapshot, learner: Learner) -> None:
        self.name, self.target = folder.resolve().name, snapshot.pool.target
        self._snapshot, self._learner, self._store = snapshot, learner, LabelStore(folder)
        self._pool = snapshot.pool
        self._given = dict(zip(map(text_key, snapshot.given.texts), snapshot.given.labels.tolist(), strict=True))
        self._questions = Questions(self._pool)
        self._asking, self._changed = threading.Lock(), threading.Event()
        self._fits, self._busy = 0, False
        self._store.add_target(
            self.target, text_hashes(self._pool.texts), sample_of(self._pool.texts, _REMEMBERED_POSTS, 0)
        )
        self._refit()
        threading.Thread(target=self._keep_refitting, daemon=True).start()

    def next(self, tab: str, reviewer: str, mode: Mode) -> View | None:
        tally, fit = self._tally(), self._fit
        ranked = np.argsort(-fit.scores, kind="stable")
        with self._asking:
            question = self._questions.next(tab, reviewer, mode, tally, self._given, fit.questions, ranked)
        return self._view(question) if question else None

    def open(self, tab: str, question: Question) -> View:
        with self._asking:
            return self._view(self._questions.hold(tab, self._checked(question)))

    def answer(self, request: str, reviewer: str, verdict: Verdict, question: Question) -> int:
        row = self._checked(question).row
        text, post_id = self._pool.texts[row], self._pool.ids[row]
        answer = self._store.add(request, reviewer, verdict, post_id, text, self.target, question.draw)
        self._changed.set()
        return answer

    def undo(self, tab: str, reviewer: str, wanted: int | None) -> View | None:
        """Take back an answer, by default the reviewer's last on these posts, and return its post."""
        own = [a for a in self._tally().standing if a.reviewer == reviewer and a.target == self.target]
        answer = next((a for a in reversed(own) if wanted in (None, a.id)), None)
        if answer is None:
            return None
        self._store.undo(answer.id, reviewer)
        self._changed.set()
        if answer.draw is None:
            return self.open(tab, Question(self._pool.row_of[text_key(answer.text)], "picked"))
        return self.open(tab, Question(int(self._pool.order[answer.draw]), "random", answer.draw))

    def words(self, row: int) -> list[View]:
        text = self._pool.texts[self._checked(Question(row, "picked")).row]
        return [{"word": word, "effect": effect} for word, effect in self._learner.weightiest_words(self._fit, text)]

    def queue(self, search: str, count: int, hidden_row: int | None) -> View:
        """The first `count` groups, highest score first. The one being asked without a score is left out."""
        scores, pool, verdicts = self._fit.scores, self._pool, self._verdicts(self._tally())
        judged = pool.judged(verdicts)
        # A group shows the post that matches, else the one that was judged, so that a click opens that one.
        shown = dict(enumerate(pool.leaders.tolist())) | judged
        if wanted := search.casefold().split():
            texts = (f"{key} {text.casefold()}" for key, text in zip(pool.keys, pool.texts, strict=True))
            matches = [row for row, text in enumerate(texts) if all(word in text for word in wanted)]
            shown = {
                int(pool.group_of[row]): row for row in sorted(matches, key=lambda row: pool.keys[row] in verdicts)
            }
        if hidden_row is not None:
            shown.pop(int(pool.group_of[self._checked(Question(hidden_row, "picked")).row]), None)
        items = [
            {
                "row": (row := shown[group]),
                "text": pool.texts[row][:300],
                "score": float(scores[group]),
                "copies": int(pool.sizes[group]),
                "verdict": verdicts.get(pool.keys[row]) or verdicts.get(pool.keys[judged.get(group, row)]),
            }
            for group in sorted(shown, key=lambda group: -scores[group])[:count]
        ]
        return {"total": len(shown), "items": items}

    def status(self) -> View:
        tally, fit = self._tally(), self._fit
        verdicts, agreement = list(self._verdicts(tally).values()), tally.agreement()
        return {
            "name": self.name,
            "target": self.target,
            "posts": len(self._pool.keys),
            "groups": len(self._pool.leaders),
            "counts": {verdict: verdicts.count(verdict) for verdict in (*LABELS, "unsure")},
            "trust": fit.outcome.trust.model_dump(),
            "agreement": agreement and asdict(agreement),
            "fit": self._fits,
            "refitting": self._changed.is_set() or self._busy,
        }

    def export(self) -> Table:
        return export_table(self._snapshot.given, self._tally().labels(self._pool))

    def _view(self, question: Question) -> View:
        learner, fit, texts = self._learner, self._fit, self._pool.texts
        row, group = question.row, int(self._pool.group_of[question.row])
        members = np.flatnonzero(self._pool.group_of == group)
        variants = dict.fromkeys(texts[i][:300] for i in members[:200] if texts[i] != texts[row])
        view = asdict(question) | {
            "id": self._pool.ids[row],
            "text": texts[row][:MAX_CHARACTERS],
            "copies": len(members),
            "variants": list(islice(variants, 5)),
        }
        if question.blind:
            return view
        return view | {
            "score": float(fit.scores[group]),
            "flagged": bool(fit.scores[group] >= fit.outcome.threshold),
            "nearest": [
                {"text": fit.labels.texts[i][:300], "verdict": VERDICTS[fit.labels.labels[i]]}
                for i in learner.nearest_labelled(fit, group)
            ],
            "history": [
                {"time": a.time, "reviewer": a.reviewer, "verdict": a.verdict, "undone": bool(a.undone)}
                for a in self._store.history()
                if text_key(a.text) == self._pool.keys[row]
            ],
        }

    def _checked(self, question: Question) -> Question:
        draw, n = question.draw, len(self._pool.keys)
        if not 0 <= question.row < n or (
            draw is not None and not (0 <= draw < n and self._pool.order[draw] == question.row)
        ):
            raise InputError("That post is not among those under review. Reload the page.")
        return question

    def _tally(self) -> Tally:
        return Tally(self._store.history())

    def _verdicts(self, tally: Tally) -> dict[str, Verdict | None]:
        given: dict[str, Verdict | None] = {key: VERDICTS[label] for key, label in self._given.items()}
        return given | {key: tally.verdict(key) for key in tally.answers}

    def _refit(self) -> None:
        tally = self._tally()
        labels = merged(self._snapshot.given, tally.labels(self._pool))
        self._fit: CurrentFit = self._learner.refit(labels, self._pool.judged([*self._given, *tally.answers]))
        self._fits += 1

    def _keep_refitting(self) -> None:
        """Answers that come during a refit are all taken up by the next one."""
        while self._changed.wait():
            self._busy = True
            self._changed.clear()
            try:
                self._refit()
            except Exception as error:  # the answers are safe, and labelling can go on with the last model
                log.warning("The model could not be refitted (%s). The answers are stored.", type(error).__name__)
            self._busy = False
