"""The folder's last run with the page's model of it, kept up to date in the background."""

import logging
import threading
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from infodemic.app.review.learner import CurrentFit, Learner
from infodemic.app.review.questions import Questions
from infodemic.detect import bundle
from infodemic.detect.methods.fast.topic import Topic
from infodemic.store.pool import Pool
from infodemic.store.posts import Day, RunRecord
from infodemic.store.run_folder import Store, open_run
from infodemic.store.shares import DayShare, shares_by_day
from infodemic.store.snapshot import Snapshot
from infodemic.store.tally import Tally

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class OpenRun:
    record: RunRecord
    stored_day: Day
    pool: Pool
    live: bool
    """Whether the page shows its own model's scores. That needs the run's method, and every post in the pool."""
    fact_check_verdicts: dict[str, str]
    """By the claim that was checked."""
    learner: Learner
    questions: Questions
    fit: CurrentFit
    share: DayShare
    """What the next report will say."""

    @property
    def day(self) -> int:
        return self.stored_day.id

    @classmethod
    def of(cls, folder: Path, device: str) -> Self:
        """Fit as `adapt --method fast` does, with the run's encoder."""
        store = open_run(folder)
        record = store.posts.last_run()  # read first, so that a run that ends meanwhile is still noticed as new
        assert record  # or open_run would have refused
        snapshot, model = Snapshot.read(folder), bundle.locate(folder)
        pool, tally = snapshot.pool, Tally(store.labels.history())
        log.info("Preparing %s posts.", f"{len(pool.texts):,}")
        prefix = bundle.read_manifest(model).model.get("prefix", "")
        own = {"encoder": str(model / "encoder"), "prefix": prefix, "device": device}
        labels = tally.labelled(pool)
        topic = Topic.of(pool.texts, labels, snapshot.settings.model_copy(update=own))
        prior = topic.prior(snapshot.sources, labels, snapshot.hints, snapshot.checked)
        learner = Learner(topic, prior, pool)
        day = next(day for day in store.posts.days() if day.id == snapshot.day)
        live = record.method == "fast" and day.posts == len(pool.texts)
        checks = {check["claim"]: check["verdict"] for _, check in store.posts.kept("fact_checks") or []}
        fit = learner.refit(labels, tally.verdicts())
        return cls(record, day, pool, live, checks, learner, Questions(pool), fit, shares_by_day([day], tally)[0])

    def refitted(self, tally: Tally) -> Self:
        fit = self.learner.refit(tally.labelled(self.pool), tally.verdicts())
        return replace(self, fit=fit, share=shares_by_day([self.stored_day], tally)[0])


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
        record = self._store.posts.last_run()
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
