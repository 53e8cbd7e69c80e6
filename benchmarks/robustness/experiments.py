"""One function for each kind of cell. Constraint is trained on; it and Tweets-19 are tested on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.context import Context, every_margin
from benchmarks.maps import map_of
from benchmarks.robustness.profiles import FLIPPED_SHARE, Profile
from benchmarks.store import Row
from infodemic.detect.detector import Detector
from infodemic.detect.evaluation.metrics import all_metrics
from infodemic.detect.methods.finetune.plain import start_training
from infodemic.detect.methods.finetune.training.checkpoints import Score
from infodemic.detect.methods.finetune.training.settings import TrainingSettings
from infodemic.detect.methods.interface import Task
from infodemic.files import whole_file
from infodemic.quality.cleansing.comparison import Comparison
from infodemic.quality.cleansing.estimators import ESTIMATORS, FrozenTurnoverSettings, most_harmful
from infodemic.records.labelled import Labelled
from infodemic.settings import EncoderSettings
from infodemic.text.cleaning import clean

CORPORA = ("constraint", "tweets19")
_PLOTTED_POSTS = 200


@dataclass(frozen=True)
class Experiments:
    context: Context
    profile: Profile

    def default_training(self, method: str, flipped: bool, cleansed: bool = False) -> Row:
        posts = self._training(flipped)
        if cleansed:
            posts = _without(posts, most_harmful(self._influences("fast", "constraint", flipped), FLIPPED_SHARE))
        settings = {"encoder": self.profile.frozen_encoder} if method == "fast" else {}
        return self._flagged_by(self.context.fit("train", method, Task([], labels=posts), **settings))

    def loss(self, encoder: str, loss: str, rate: float, epochs: int, seed: int) -> Row:
        settings = {
            "encoder": encoder,
            "loss": loss,
            "learning_rate": rate,
            "epochs": epochs,
            "decay": self.profile.decay,
            "seed": seed,
        }
        return self._fine_tuned(self._training(), settings)

    def blending(self, encoder: str, loss: str, rate: float, epochs: int, seed: int) -> Row:
        """Alone, and stacked with the word model by a logistic regression on the whole validation file."""
        from sklearn.linear_model import LogisticRegression

        settings = {"encoder": encoder, "loss": loss, "learning_rate": rate, "epochs": epochs, "decay": True}
        task = Task([], labels=self._training(), validation=self._validation())
        tuned = Detector.load(self.context.shared_model("train", "finetune", task, **settings, seed=seed))
        words = self.context.fit("train", "svm", Task([], labels=self._training()))
        validation, test = (self.context.corpus(f"constraint:{split}") for split in ("validation", "test"))
        known, asked = (
            np.column_stack([every_margin(one, posts.texts) for one in (tuned, words)]) for posts in (validation, test)
        )
        blend = LogisticRegression().fit(known, validation.labels)
        row = _scored("constraint", test, asked[:, 0] > 0) | _scored("blended", test, blend.predict(asked))
        return row | self._answers(tuned.model, ["tweets19"])

    def memorising(self, loss: str, posts: int | None, epochs: int, seed: int) -> Row:
        """Train on flipped labels, and measure the last epoch's model as well as the one that right labels choose."""
        from infodemic.detect.methods.finetune.training import supervised

        rows = np.random.default_rng(0).permutation(len(self._training()))[:posts]
        noisy, right = self._training(flipped=True).take(rows), self._training().take(rows)
        flips, test = noisy.take(np.flatnonzero(noisy.labels != right.labels)), self.context.corpus("constraint:test")
        settings = self._settings(loss=loss, epochs=epochs, seed=seed, cl_noise_rate=FLIPPED_SHARE)
        trainer = start_training(Task([]), "light", settings.model_copy(update={"patience": None}))
        training, held = supervised.hold_out(trainer, noisy, self._validation())
        scores, row = list[Score](), dict[str, Any]()

        def measure(which: str) -> None:
            row.update(_scored(which, test, trainer.model.margins(_cleaned(test)) > 0))
            row[f"{which}_memorised"] = float(np.mean((trainer.model.margins(_cleaned(flips)) > 0) == flips.labels))

        def validate() -> Score:
            scores.append(supervised.validation_score(trainer, held))
            if len(scores) == epochs:
                measure("last")
            return scores[-1]

        trainer.run(replace(supervised.supervised_stage(trainer, training, held, False), validate=validate))
        measure("best")
        return row | {"by_epoch": [round(score.balanced_accuracy, 4) for score in scores]}

    def untrained(self, seed: int) -> Row:
        trainer = start_training(Task([]), "light", self._settings(seed=seed))
        return self._answers(trainer.model)

    def retraining(self, against: str, drop: float, epochs: int, seed: int) -> Row:
        """`against` is the validation set of the influences, or "random" for the control."""
        posts = self._training()
        if against == "random" or not drop:
            scores = np.random.default_rng(seed).random(len(posts))
        else:
            scores = self._influences("turnover", against)
        kept = _without(posts, most_harmful(scores, drop))
        settings = self._settings(epochs=epochs, seed=seed).model_dump(exclude_unset=True)
        plotted = seed == 0 and (drop == 0 or (drop == 0.99 and against == "tweets19"))
        return self._fine_tuned(kept, settings, plotted) | {"kept_misinfo": float(kept.labels.mean())}

    def default_cleansing(self, trusted: int, flipped: bool) -> Row:
        """`cleanse` without `--drop`, against a sample of `trusted` validation posts."""
        posts, sample = self._training(flipped), self._trusted(trusted)
        dropped, flips = self._comparison(posts, sample).probably_wrong(), posts.labels != self._training().labels
        row: Row = {"dropped": len(dropped) / len(posts)}
        if flipped:
            found = int(flips[dropped].sum())
            row |= {"recall": found / int(flips.sum()), "precision": found / len(dropped) if found else None}
        return row

    def finding_flips(self, estimator: str, seed: int) -> Row:
        return self._flips_found(self._influences(estimator, "constraint", flipped=True, seed=seed))

    def finding_flips_frozen(self, trusted: int, neighbours: int, seed: int) -> Row:
        """By `frozen-turnover`. With as many neighbours as trusted posts, it is the sum of Kobayashi et al."""
        settings = FrozenTurnoverSettings(encoder=self.profile.frozen_encoder, neighbours=neighbours, seed=seed)
        comparison = Comparison(self._training(flipped=True), self._trusted(trusted), settings)
        return self._flips_found(ESTIMATORS["frozen-turnover"].influences(comparison, None))

    def finding_flips_by_vote(self, trusted: int) -> Row:
        """The control for `frozen-turnover`: how many of the same neighbours share a post's label, with no network."""
        comparison = self._comparison(self._training(flipped=True), self._trusted(trusted))
        own, checks = (features.dense for features in comparison.features())
        nearness = own @ (checks / np.linalg.norm(checks, axis=1, keepdims=True)).T
        nearest = np.argsort(-nearness, axis=1)[:, : FrozenTurnoverSettings().neighbours]
        return self._flips_found((comparison.trusted.labels[nearest] == comparison.posts.labels[:, None]).sum(1))

    def _flips_found(self, influences: np.ndarray) -> Row:
        flips = self._training(flipped=True).labels != self._training().labels
        return {"precision": float(flips[most_harmful(influences, FLIPPED_SHARE)].mean())}

    def adapting(self, method: str, drop: float, loss: str | None, seed: int = 0, **recipe: object) -> Row:
        """To Tweets-19. Its 60 validation posts are the whole target and all the labels; no test post is seen."""
        labels, source = self.context.corpus("tweets19:validation"), self._training()
        source = _without(source, most_harmful(self._influences("fast", "tweets19"), drop))
        task = Task(labels.texts, [source], labels)
        if method == "fast":
            detector = self.context.fit("adapt", method, task, encoder=self.profile.frozen_encoder)
        else:
            settings = self._settings(epochs=self.profile.retraining[0].epochs).model_dump(exclude_unset=True)
            start = self.context.shared_model("adapt", "source-only", Task([], [source]), **settings)
            recipe |= {"loss": loss, "seed": seed, "epochs": None}
            detector = self.context.fit("adapt", method, replace(task, start=start), **settings | recipe)
        kept = detector.card.details.get("kept_epoch")
        return self._flagged_by(detector, ["tweets19"]) | {"unadapted": None if kept is None else float(kept == 0)}

    def ranking(self) -> Row:
        """As a desk would: the test posts are in the target, unlabelled, and as many are read as the labels suggest."""
        labels, test = (self.context.corpus(f"tweets19:{split}") for split in ("validation", "test"))
        labels = replace(labels, sampled=np.ones(len(labels), dtype=bool))
        task = Task(labels.texts + test.texts, [self._training()], labels)
        detector = self.context.fit("adapt", "fast", task, encoder=self.profile.frozen_encoder)
        margins = every_margin(detector, test.texts)
        flags = margins > np.quantile(margins, 1 - labels.labels.mean())
        return _scored("matched", test, flags) | self._flagged_by(detector, ["tweets19"])

    def _settings(self, **more: Any) -> TrainingSettings:
        profile = self.profile
        return TrainingSettings(
            encoder=profile.cleansing_encoder,
            learning_rate=profile.cleansing_rate,
            decay=profile.decay,
            patience=3,
            **more,
        )

    def _training(self, flipped: bool = False) -> Labelled:
        posts = self.context.corpus("constraint:train")
        flips = np.random.default_rng(0).permutation(len(posts)) < FLIPPED_SHARE * len(posts) * flipped
        return replace(posts, labels=posts.labels ^ flips)

    def _validation(self) -> Labelled:
        posts = self.context.corpus("constraint:validation")
        return posts.take(np.arange(len(posts))[: self.profile.validation_posts])

    def _trusted(self, count: int) -> Labelled:
        posts = self.context.corpus("constraint:validation")
        return posts.take(np.random.default_rng(0).permutation(len(posts))[:count])

    def _comparison(self, posts: Labelled, trusted: Labelled) -> Comparison:
        return Comparison(posts, trusted, EncoderSettings(encoder=self.profile.frozen_encoder))

    def _influences(self, estimator: str, against: str, flipped: bool = False, seed: int = 0) -> np.ndarray:
        posts = self._training(flipped)
        trusted = {name: self.context.corpus(f"{name}:validation") for name in CORPORA}
        if estimator == "fast":
            return self._comparison(posts, trusted[against]).influences()
        training = self._settings(epochs=self.profile.retraining[0].epochs, seed=seed)

        def compute(path: Path) -> None:
            from infodemic.quality.cleansing.turnover import influences_on, train_with_masks

            with self.context.checkpoints(path.name) as workspace:
                trainer = start_training(Task([], workspace=workspace), "light", training)
                ids = train_with_masks(trainer, posts, self._validation())
                with whole_file(path) as draft, draft.open("wb") as stream:
                    np.save(stream, [influences_on(trainer, ids, trusted[name]) for name in CORPORA])

        return np.load(self.context.shared([posts.checksum(), training.model_dump()], compute))[CORPORA.index(against)]

    def _fine_tuned(self, posts: Labelled, settings: dict[str, Any], plotted: bool = False) -> Row:
        detector = self.context.fit(
            "train", "finetune", Task([], labels=posts, validation=self._validation()), **settings
        )
        row = self._answers(detector.model) | {"validation": max(detector.card.details["training_validation"])}
        return row | {"map": self._map(detector.model)} if plotted else row

    def _answers(self, model: Any, corpora: Sequence[str] = CORPORA) -> Row:
        """The likelier class, as the paper scores, and the control that only matches Tweets-19's prevalence."""
        tests = {name: self.context.corpus(f"{name}:test") for name in corpora}
        margins = {name: model.margins(_cleaned(test)) for name, test in tests.items()}
        validation = self.context.corpus("tweets19:validation")
        cut = np.quantile(model.margins(_cleaned(validation)), 1 - validation.labels.mean())
        row = _scored("matched", tests["tweets19"], margins["tweets19"] > cut)
        for name, test in tests.items():
            row |= _scored(name, test, margins[name] > 0)
        return row

    def _flagged_by(self, detector: Detector, corpora: Sequence[str] = CORPORA) -> Row:
        row: Row = {}
        for name in corpora:
            test = self.context.corpus(f"{name}:test")
            row |= _scored(name, test, detector.predict(test.texts))
        return row

    def _map(self, model: Any) -> list[list[float]]:
        """t-SNE of the features of as many test posts from each corpus: x, y, corpus and label."""
        tests = [self.context.corpus(f"{name}:test") for name in CORPORA]
        parts = [test.take(np.random.default_rng(0).permutation(len(test))[:_PLOTTED_POSTS]) for test in tests]
        posts = Labelled.joined(parts)
        corpus = np.repeat([0, 1], [len(part) for part in parts])
        return np.column_stack([map_of(model.vectors(_cleaned(posts))), corpus, posts.labels]).tolist()


def _cleaned(posts: Labelled) -> list[str]:
    return [clean(text, "light") for text in posts.texts]


def _without(posts: Labelled, rows: np.ndarray) -> Labelled:
    return posts.take(np.setdiff1d(np.arange(len(posts)), rows))


def _scored(prefix: str, test: Labelled, flags: np.ndarray) -> Row:
    metrics, share = all_metrics(test.labels, flags.astype(float), flags.astype(np.int64)), test.labels.mean()
    metrics["weighted_f1"] = float(share * metrics["misinfo_f1"] + (1 - share) * metrics["reliable_f1"])
    kept = {name: value for name, value in metrics.items() if name.endswith(("f1", "recall", "accuracy"))}
    kept |= {name: metrics[name] for name in ("misinfo_precision", "reliable_precision")}
    return {f"{prefix}_{name}": None if np.isnan(value) else value for name, value in kept.items()}
