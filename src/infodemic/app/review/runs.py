"""The folder's last run with the page's model of it, kept up to date in the background."""

import logging
import threading
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from infodemic.app.review.learner import CurrentFit, Learner
from infodemic.app.review.questions import Questions
from infodemic.detect import bundle
from infodemic.detect.methods.fast.settings import FastSettings
from infodemic.detect.methods.fast.topic import Topic
from infodemic.records.fact_checks import FactCheck, checked_claims
from infodemic.records.hints import Hint
from infodemic.store.pool import Pool
from infodemic.store.posts import Run, Target
from infodemic.store.run_folder import Store, open_run
from infodemic.store.shares import Measured, shares_of
from infodemic.store.tally import Tally

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class OpenRun:
    record: Run
    target: Target
    pool: Pool
    live: bool
    """Whether the page shows its own model's scores. That needs the run's method, and every post in the pool."""
    fact_checks: dict[str | None, FactCheck]
    learner: Learner
    questions: Questions
    fit: CurrentFit
    share: Measured
    """What the next report will say."""

    @classmethod
    def of(cls, folder: Path, device: str) -> Self:
        """Fit as `adapt --method fast` does, with the run's encoder."""
        with open_run(folder).snapshot() as snapshot:
            store, record, target, tally = snapshot.store, snapshot.run, snapshot.target, snapshot.tally
            pool, sources, checks = store.pool(target.id), store.sources(), store.fact_checks_by_key()
            hints = {text: hint for text, hint in store.hints(pool.keys).items() if hint != Hint()}
            checked = checked_claims([check for _, check in store.fact_checks()])
            settings = {name: value for name, value in store.settings().items() if name in FastSettings.model_fields}
        log.info("Preparing %s posts.", f"{len(pool.texts):,}")
        model, labels = bundle.locate(folder), tally.labelled(pool)
        prefix = bundle.read_manifest(model).model.get("prefix", "")
        own = {"encoder": str(model / "encoder"), "prefix": prefix, "device": device}
        topic = Topic.of(pool.texts, labels, FastSettings(**settings).model_copy(update=own))
        learner = Learner(topic, topic.prior(sources, labels, hints, checked), pool)
        live = record.method == "fast" and target.posts == len(pool.texts)
        fit, (share,) = learner.refit(labels, tally.verdicts), shares_of([target], tally)
        return cls(record, target, pool, live, checks, learner, Questions(pool), fit, share)

    def refitted(self, tally: Tally) -> Self:
        fit = self.learner.refit(tally.labelled(self.pool), tally.verdicts)
        return replace(self, fit=fit, share=shares_of([self.target], tally)[0])


class RunKeeper:
    """Holds the open run. Changes that come during one update are all taken up by the next."""

    def __init__(self, folder: Path, store: Store, device: str) -> None:
        self._folder, self._store, self._device = folder, store, device
        self._wake = threading.Event()
        self.version = self._stored_version()
        """The run and the revision of the labels that were last taken up."""
        self.run = OpenRun.of(folder, device)
        threading.Thread(target=self._keep_updating, daemon=True).start()

    def catch_up(self) -> bool:
        """Start an update if the folder has changed, whoever changed it, and return whether it has."""
        if behind := self._stored_version() != self.version:
            self._wake.set()
        return behind

    def _stored_version(self) -> tuple[int, int]:
        record = self._store.last_run(adapting=True)
        return record.id if record else 0, self._store.labels.revision()

    def _keep_updating(self) -> None:
        while self._wake.wait():
            self._wake.clear()
            version = self.version
            try:
                version = self._stored_version()
                if version[0] != self.run.record.id:
                    self.run = OpenRun.of(self._folder, self._device)
                elif version != self.version:
                    self.run = self.run.refitted(Tally(self._store.labels.history()))
            except Exception as error:  # the answers are safe, and labelling can go on with the last model
                log.warning("The page's model could not be updated (%s). The answers are stored.", type(error).__name__)
            self.version = version
