"""The folder's last run with the page's model of it, kept up to date in the background."""

import logging
import threading
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

from infodemic.app.review.desk import Desk
from infodemic.app.review.learner import CurrentFit, Learner
from infodemic.app.review.questions import Questions
from infodemic.app.review.state import Post, State
from infodemic.detect import bundle
from infodemic.detect.methods.fast.settings import FastSettings
from infodemic.detect.methods.fast.topic import Topic
from infodemic.errors import InfodemicError, InputError
from infodemic.records.fact_checks import checked_claims
from infodemic.records.hints import Hint
from infodemic.store.claiming import decided_claims
from infodemic.store.pool import Pool
from infodemic.store.posts import Run, Target
from infodemic.store.run_folder import open_run
from infodemic.store.shares import Measured, shares_of
from infodemic.store.tally import Tally

log = logging.getLogger(__name__)

_PATIENCE_SECONDS = 50
"""A little less than the page waits for an answer."""


@dataclass(frozen=True)
class OpenRun:
    record: Run
    target: Target
    pool: Pool
    live: bool
    """Whether the page shows its own model's scores. That needs the same method, posts and steps as the run."""
    learner: Learner
    questions: Questions
    fit: CurrentFit
    share: Measured
    """What the next report will say."""

    @classmethod
    def of(cls, desk: Desk, device: str) -> Self:
        """Fit as `adapt --method fast` does, with the run's encoder."""
        with open_run(desk.folder).snapshot() as snapshot:
            store, record, target, tally = snapshot.store, snapshot.run, snapshot.target, snapshot.tally
            pool, sources = store.pool(target.id), store.sources()
            hints = {text: hint for text, hint in store.hints(pool.keys).items() if hint != Hint()}
            checked = checked_claims(
                [check for _, check in store.fact_checks()] + decided_claims(store, snapshot.decisions)
            )
            settings = {name: value for name, value in store.settings().items() if name in FastSettings.model_fields}
        log.info("Preparing %s posts.", f"{len(pool.texts):,}")
        model, labels = bundle.locate(desk.folder), tally.labelled(pool)
        prefix = bundle.read_manifest(model).model.get("prefix", "")
        own = {"encoder": str(model / "encoder"), "prefix": prefix, "device": device}
        topic = Topic.of(pool.texts, labels, FastSettings(**settings).model_copy(update=own))
        learner = Learner(topic, topic.prior(sources, labels, hints, checked), pool)
        live = record.method == "fast" and target.posts == len(pool.texts) and not record.figures.get("passed_on")
        fit, (share,) = learner.refit(labels, desk.decided()), shares_of([target], tally)
        return cls(record, target, pool, live, learner, Questions(pool), fit, share)

    def refitted(self, tally: Tally, decided: Iterable[str]) -> Self:
        fit = self.learner.refit(tally.labelled(self.pool), decided)
        return replace(self, fit=fit, share=shares_of([self.target], tally)[0])


@dataclass(frozen=True)
class Scored(State):
    """What a request on the labelling page sees."""

    run: OpenRun

    def drawn_post(self, draw: int) -> Post:
        pool = self.run.pool
        row = pool.order[draw]
        return self.post_with(pool.keys[row], pool.texts[row], pool.ids[row])

    def is_live(self, run: int) -> bool:
        return self.run.live and run == self.run.record.id

    def score(self, key: str, run: int, stored: float | None) -> float | None:
        """A post that the run's detector could not read has none."""
        return self.run.fit.scores.get(key, stored) if self.is_live(run) and stored is not None else stored


class RunKeeper:
    """Prepares the open run when it is first wanted. Changes that come during one update are taken up by the next."""

    def __init__(self, desk: Desk, device: str) -> None:
        self._desk, self._device, self._wake = desk, device, threading.Event()
        self._run: OpenRun | None = None
        self._problem, self._tried = "", threading.Event()
        self.version = (0, 0)
        """The desk's, when it was last taken up."""
        threading.Thread(target=self._keep_updating, daemon=True).start()

    @property
    def run(self) -> OpenRun:
        """It waits for the first, since an answer may come straight after a restart."""
        if self.is_preparing:
            self.catch_up()
            self._tried.wait(_PATIENCE_SECONDS)
        if not self._run:
            raise InputError(self._problem or "The detector is being prepared. Try again in a moment.")
        return self._run

    @property
    def is_preparing(self) -> bool:
        return not self._tried.is_set()

    def catch_up(self) -> bool:
        """Start an update if the folder has changed, whoever changed it, and return whether it has."""
        if behind := self._desk.version() != self.version:
            self._wake.set()
        return behind

    def _keep_updating(self) -> None:
        while self._wake.wait():
            self._wake.clear()
            version = self.version
            try:
                version = self._desk.version()
                if not self._run or version[0] != self._run.record.id:
                    self._run = OpenRun.of(self._desk, self._device)
                elif version != self.version:
                    self._run = self._run.refitted(self._desk.labels().tally, self._desk.decided())
            except Exception as error:  # the answers are safe, and labelling can go on with the last model
                log.warning("The page's model could not be updated (%s). The answers are stored.", type(error).__name__)
                cause = error.for_command_line if isinstance(error, InfodemicError) else type(error).__name__
                self._problem = f"The detector could not be prepared: {cause}"
            self.version = version
            self._tried.set()
