"""The cells, the quick ones first."""

from collections.abc import Callable
from functools import partial
from itertools import product
from typing import Any

from infodemic.bench.context import Context
from infodemic.bench.robustness.experiments import CORPORA, Experiments
from infodemic.bench.robustness.profiles import DROPS, LOSSES, profile_of
from infodemic.bench.store import Cell, Row

SOURCE_DROPS = (0.0, 0.5)
TRUSTED_POSTS = (50, 2140)


def cells(context: Context) -> list[Cell]:
    profile = profile_of(context)
    run, found = Experiments(context, profile), []

    def add(experiment: Callable[..., Row], model: str | None, **arguments: Any) -> None:
        key = {"profile": context.profile, "experiment": experiment.__name__, "model": model} | arguments
        found.append(Cell(key, partial(experiment, **arguments)))

    frozen, tuned = profile.frozen_encoder, profile.cleansing_encoder
    for flipped in (False, True):
        add(run.default_training, None, method="svm", flipped=flipped, cleansed=False)
        add(run.default_training, frozen, method="fast", flipped=flipped, cleansed=False)
    add(run.default_training, frozen, method="fast", flipped=True, cleansed=True)
    add(run.finding_flips, frozen, estimator="fast")
    for flipped, trusted in product((False, True), TRUSTED_POSTS):
        add(run.default_cleansing, frozen, trusted=trusted, flipped=flipped)
    for drop in SOURCE_DROPS:
        add(run.adapting, frozen, method="fast", drop=drop, loss=None)

    for encoder, flipped, loss, rate, epochs in product(
        profile.encoders, (False, True), LOSSES, profile.rates, profile.epochs
    ):
        add(run.loss, encoder, encoder=encoder, loss=loss, rate=rate, epochs=epochs, flipped=flipped)
    add(run.finding_flips, tuned, estimator="turnover")
    for seed in range(max(profile.seeds)):
        add(run.untrained, tuned, seed=seed)
    for drop, loss in product(SOURCE_DROPS, ("ce", "gce")):
        add(run.adapting, tuned, method="canmd", drop=drop, loss=loss)
    for drop, epochs, seeds in reversed([*zip((0.0, *DROPS), profile.retraining_epochs, profile.seeds, strict=True)]):
        for seed, against in product(range(seeds), (*CORPORA, "random") if drop else ("random",)):
            add(run.retraining, tuned, against=against, drop=drop, epochs=epochs, seed=seed)
    return found
