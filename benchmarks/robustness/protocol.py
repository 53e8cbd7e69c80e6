"""The cells, the quick ones first, and then one seed after another."""

from collections.abc import Callable
from functools import partial
from itertools import product
from typing import Any

from benchmarks.canmd.profiles import settings_of
from benchmarks.context import Context
from benchmarks.robustness.experiments import CORPORA, Experiments
from benchmarks.robustness.profiles import BLENDED_EPOCHS, BLENDED_RATE, LOSSES, SEEDS, profile_of
from benchmarks.store import Cell, Row

SOURCE_DROPS = (0.0, 0.5)
TRUSTED_POSTS = (50, 2140)
NEIGHBOURHOODS = ((2140, 10), (300, 10), (300, 300))
"""For `frozen-turnover`: the trusted posts, and how many of them a post's influence covers."""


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
    add(run.finding_flips, frozen, estimator="fast", seed=0)
    for trusted in dict(NEIGHBOURHOODS):
        add(run.finding_flips_by_vote, frozen, trusted=trusted)
    for flipped, trusted in product((False, True), TRUSTED_POSTS):
        add(run.default_cleansing, frozen, trusted=trusted, flipped=flipped)
    for drop in SOURCE_DROPS:
        add(run.adapting, frozen, method="fast", drop=drop, loss=None)
    add(run.ranking, frozen)

    for seed in range(max(SEEDS, *(one.seeds for one in profile.retraining))):
        add(run.untrained, tuned, seed=seed)
        if seed < SEEDS:
            for trusted, neighbours in NEIGHBOURHOODS:
                add(run.finding_flips_frozen, frozen, trusted=trusted, neighbours=neighbours, seed=seed)
            add(run.finding_flips, tuned, estimator="turnover", seed=seed)
            for loss in LOSSES:
                add(run.memorising, tuned, loss=loss, posts=profile.noisy_posts, epochs=profile.noisy_epochs, seed=seed)
            for encoder, loss, rate, epochs in product(profile.encoders, LOSSES, profile.rates, profile.epochs):
                add(run.loss, encoder, encoder=encoder, loss=loss, rate=rate, epochs=epochs, seed=seed)
            for drop, loss in product(SOURCE_DROPS, ("ce", "gce")):
                add(
                    run.adapting,
                    tuned,
                    method="canmd",
                    drop=drop,
                    loss=loss,
                    seed=seed,
                    **settings_of("canmd", teacher="source"),
                )
        for drop, epochs, seeds in profile.retraining:
            if seed < seeds:
                for against in (*CORPORA, "random") if drop else ("random",):
                    add(run.retraining, tuned, against=against, drop=drop, epochs=epochs, seed=seed)
    for loss in LOSSES:
        large = profile.blended_encoder
        add(run.blending, large, encoder=large, loss=loss, rate=BLENDED_RATE, epochs=BLENDED_EPOCHS, seed=0)
    return found
