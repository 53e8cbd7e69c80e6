"""One run folder under review: asking, answering and progress, apart from HTTP."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path

from infodemic.app.review.cards import card, label_of
from infodemic.app.review.claim_views import makers
from infodemic.app.review.questions import Mode, Question
from infodemic.app.review.queue import highest_keys
from infodemic.app.review.runs import RunKeeper
from infodemic.app.review.state import Labels, State, View
from infodemic.detect.evaluation.intervals import missing_for_accuracy
from infodemic.records.judgements import Answer, Judgement, Verdict
from infodemic.records.table import Table
from infodemic.store.queue import Queue
from infodemic.store.register import Register
from infodemic.store.run_folder import open_run
from infodemic.store.snapshot import Snapshot


class Desk:
    def __init__(self, folder: Path, device: str = "auto") -> None:
        self._name, self._store = folder.resolve().name, open_run(folder)
        self._keeper, self._labels = RunKeeper(folder, self._store, device), Labels(-1, [], [])
        self._asking = threading.Lock()
        self._claims: tuple[object, tuple[Queue, Register]] | None = None

    @contextmanager
    def state(self) -> Iterator[State]:
        with self._store.posts() as posts:
            labels = self._present_labels()
            snapshot = Snapshot(posts, labels.tally, labels.judgements)
            yield State(snapshot, labels, self._keeper.run, lambda: self._present_claims(snapshot))

    def next(self, tab: str, reviewer: str, mode: Mode) -> View | None:
        with self.state() as state:
            run, tally = state.run, state.labels.tally
            reviewer = tally.name(reviewer)
            with self._asking:
                question = run.questions.next(tab, reviewer, mode, tally, run.fit.questions, highest_keys(state))
            return _asked(state, question, reviewer) if question else None

    def open(self, tab: str, reviewer: str, number: int) -> View:
        with self.state() as state:
            post = state.post(number)
            return card(
                state, post, self._held(state, tab, Question(post.key, "picked")), state.labels.tally.name(reviewer)
            )

    def answer(
        self, request: str, reviewer: str, verdict: Verdict, number: int, draw: int | None = None, settle: bool = False
    ) -> View:
        """Return the answer's batch and the post's label now. It holds for all the post's copies, on every day."""
        with self.state() as state:
            post, pool = state.post(number), state.run.pool
        if draw is not None and not (draw < len(pool.keys) and pool.keys[pool.order[draw]] == post.key):
            draw = None  # it was drawn from an earlier run's posts, and measures nothing here
        given = Answer(verdict, post.text, post.post_id or "", pool.target, reviewer, draw)
        answer = self._store.labels.add([replace(given, draw=None, kind="settled") if settle else given], request)
        self._keeper.catch_up()
        labels = self._present_labels()
        return {"answer": answer} | label_of(labels, post.key, labels.tally.name(reviewer))

    def answer_claim(self, request: str, reviewer: str, verdict: Verdict, claim: int, numbers: list[int]) -> View:
        with self.state() as state:
            posts = {post.key: post for post in reversed(makers(state, claim, numbers))}.values()
        blank = Answer(verdict, "", target=state.run.pool.target, reviewer=reviewer, kind="claim", origin=str(claim))
        answers = [replace(blank, text=post.text, post_id=post.post_id or "") for post in posts]
        answer = self._store.labels.add([*answers, Judgement("verdict", claim, verdict, author=reviewer)], request)
        self._keeper.catch_up()
        return {"answer": answer}

    def undo(self, tab: str, reviewer: str, wanted: str | None) -> View:
        """Take back an answer, by default the reviewer's last on these posts, and return its post or its claim's id."""
        tally, pool = self._present_labels().tally, self._keeper.run.pool
        reviewer = tally.name(reviewer)
        own = [answer for answer in tally.standing if answer.reviewer == reviewer]
        own = [answer for answer in own if (answer.target == pool.target if wanted is None else answer.batch == wanted)]
        if not own:
            return {"undone": False}
        self._store.labels.undo((answer := own[-1]).batch, reviewer)
        self._keeper.catch_up()
        if answer.kind == "claim":
            return {"undone": True, "claim": int(answer.origin)}
        with self.state() as state:
            drawn = answer.draw is not None and answer.target == state.run.pool.target
            question = Question(answer.key, "random", answer.draw) if drawn else Question(answer.key, "picked")
            return {"undone": True, "card": _asked(state, self._held(state, tab, question), reviewer)}

    def status(self) -> View:
        refitting, taken_up = self._keeper.catch_up(), self._keeper.version
        with self.state() as state:
            run, labels, agreement = state.run, state.labels, state.labels.tally.agreement()
            day, accuracy = run.target, run.fit.outcome.trust.balanced_accuracy
            return {
                "name": self._name,
                "version": f"{taken_up} {labels.revision}",
                "refitting": refitting,
                "run": {"id": run.record.id, "method": run.record.method, "day": day.date, "posts": day.posts},
                "days": sorted(set(state.dates.values())),
                "reviewers": sorted({answer.reviewer for answer in labels.tally.standing}),
                "claims": len(state.claims()[1].ranked),
                "disputed": len(labels.disputed),
                "counts": labels.tally.counts(),
                "random_labels": run.share.random_labels,
                "share": run.share.share and asdict(run.share.share),
                "accuracy": accuracy and asdict(accuracy),
                "accuracy_needs": missing_for_accuracy(run.fit.labels.labels[run.fit.labels.sampled]),
                "agreement": agreement and asdict(agreement),
            }

    def export(self) -> Table:
        return self._present_labels().tally.table(self._keeper.run.pool)

    def _present_labels(self) -> Labels:
        labels, revision = self._labels, self._store.labels.revision()
        if labels.revision != revision:
            labels = self._labels = Labels(revision, self._store.labels.history(), self._store.labels.judgements())
        return labels

    def _present_claims(self, snapshot: Snapshot) -> tuple[Queue, Register]:
        """They keep their order while posts are labelled, and are read again after a run or a judgement."""
        version, kept = (snapshot.run.id, snapshot.judgements), self._claims
        if not kept or kept[0] != version:
            kept = self._claims = version, (queue := snapshot.claimed(), snapshot.register(queue))
        return kept[1]

    def _held(self, state: State, tab: str, question: Question) -> Question:
        with self._asking:
            return state.run.questions.hold(tab, question)


def _asked(state: State, question: Question, reviewer: str) -> View:
    post = state.post_with(question.key) if question.draw is None else state.drawn_post(question.draw)
    return card(state, post, question, reviewer)
