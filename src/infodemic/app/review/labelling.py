"""Labelling posts: asking, answering and progress, apart from HTTP."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace

from infodemic.app.review.cards import card, label_of
from infodemic.app.review.desk import Desk
from infodemic.app.review.questions import Mode, Question
from infodemic.app.review.queue import highest_keys
from infodemic.app.review.runs import RunKeeper, Scored
from infodemic.app.review.state import View
from infodemic.detect.evaluation.intervals import missing_for_accuracy
from infodemic.records.judgements import Answer, Verdict


class Labelling:
    def __init__(self, desk: Desk, device: str = "auto") -> None:
        self._desk, self._keeper = desk, RunKeeper(desk, device)
        self._asking, self._answering = threading.Lock(), threading.Lock()

    @contextmanager
    def state(self) -> Iterator[Scored]:
        run = self._keeper.run
        with self._desk.state() as state:
            yield Scored(state.snapshot, state.labels, run)

    def next(self, tab: str, reviewer: str, mode: Mode) -> View | None:
        decided = self._desk.decided()
        with self.state() as state:
            run, tally = state.run, state.labels.tally
            reviewer = tally.name(reviewer)
            with self._asking:
                question = run.questions.next(
                    tab, reviewer, mode, tally, run.fit.questions, highest_keys(state), decided
                )
            return _asked(state, question, reviewer) if question else None

    def open(self, tab: str, reviewer: str, number: int) -> View:
        with self.state() as state:
            post = state.post(number)
            return card(
                state, post, self._held(state, tab, Question(post.key, "picked")), state.labels.tally.name(reviewer)
            )

    def answer(
        self,
        request: str,
        reviewer: str,
        verdict: Verdict,
        number: int,
        draw: int | None = None,
        settling: int | None = None,
    ) -> View:
        """Return the answer's batch and the post's label now. It holds for all the post's copies, on every day.

        To settle the post, `settling` is its card's `seen`. That sets other answers aside, so it is not stored if the
        card did not show them all.
        """
        with self._answering, self.state() as state:
            post, pool, labels = state.post(number), state.run.pool, state.labels
            if draw is not None and not (draw < len(pool.keys) and pool.keys[pool.order[draw]] == post.key):
                draw = None  # it was drawn from an earlier run's posts, and measures nothing here
            given = Answer(verdict, post.text, post.post_id or "", pool.target, reviewer, draw)
            if settling is not None:
                is_resent = any(answer.batch == request for answer in labels.history.get(post.key, []))
                if settling != labels.changes(post.key) and not is_resent:
                    return {"changed": True}
                given = replace(given, draw=None, kind="settled")
            answer = self._desk.store.labels.add([given], request)
        self._keeper.catch_up()
        labels = self._desk.labels()
        return {"answer": answer} | label_of(labels, post.key, labels.tally.name(reviewer))

    def undo(self, tab: str, reviewer: str, wanted: str | None, blind: bool = True) -> View | None:
        """Take back an answer, by default the reviewer's last on these posts, and ask its post again.

        It is asked `blind` unless the page knows that it showed the score the first time.
        """
        tally, pool = self._desk.labels().tally, self._keeper.run.pool
        reviewer = tally.name(reviewer)
        own = [answer for answer in tally.standing if answer.reviewer == reviewer and answer.kind != "claim"]
        own = [answer for answer in own if (answer.target == pool.target if wanted is None else answer.batch == wanted)]
        if not own:
            return None
        self._desk.store.labels.undo((answer := own[-1]).batch, reviewer)
        self._keeper.catch_up()
        with self.state() as state:
            question = Question(answer.key, "again" if blind and answer.kind == "post" else "picked")
            if answer.draw is not None and answer.target == state.run.pool.target:
                question = Question(answer.key, "random", answer.draw)
            return _asked(state, self._held(state, tab, question), reviewer)

    def progress(self) -> View | None:
        """None while the detector is being prepared."""
        refitting, taken_up = self._keeper.catch_up(), self._keeper.version
        if self._keeper.is_preparing:
            return None
        with self.state() as state:
            run, labels, agreement = state.run, state.labels, state.labels.tally.agreement()
            day, accuracy = run.target, run.fit.outcome.trust.balanced_accuracy
            return {
                "version": f"{taken_up} {labels.revision}",
                "refitting": refitting,
                "run": {"id": run.record.id, "method": run.record.method, "day": day.date, "posts": day.posts},
                "days": sorted(set(state.dates.values())),
                "reviewers": sorted({answer.reviewer for answer in labels.tally.standing}),
                "disputed": len(labels.disputed),
                "counts": labels.tally.counts(),
                "random_labels": run.share.random_labels,
                "share": run.share.share and asdict(run.share.share),
                "accuracy": accuracy and asdict(accuracy),
                "accuracy_needs": missing_for_accuracy(run.fit.labels.labels[run.fit.labels.sampled]),
                "agreement": agreement and asdict(agreement),
            }

    def _held(self, state: Scored, tab: str, question: Question) -> Question:
        with self._asking:
            return state.run.questions.hold(tab, question)


def _asked(state: Scored, question: Question, reviewer: str) -> View:
    post = state.post_with(question.key) if question.draw is None else state.drawn_post(question.draw)
    return card(state, post, question, reviewer)
