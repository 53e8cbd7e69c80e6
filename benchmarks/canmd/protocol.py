"""The cells. Each seed's runs come before the next seed's, so that a stopped run has some of everything."""

from collections.abc import Callable, Iterator
from dataclasses import asdict
from functools import partial
from itertools import product
from typing import Any

from benchmarks.canmd import experiments
from benchmarks.canmd.profiles import (
    ABLATIONS,
    CORPORA,
    PAPER_TARGETS,
    SOURCES,
    TARGETS,
    Profile,
    Series,
    profile_of,
)
from benchmarks.context import Context
from benchmarks.store import Cell, Row


def cells(context: Context) -> list[Cell]:
    profile, found = profile_of(context), list[Cell]()

    def add(experiment: Callable[..., Row], mapped: bool = False, **arguments: Any) -> None:
        key = {"experiment": experiment.__name__} | arguments
        if all(cell.key != key for cell in found):  # the default is in each sweep too
            found.append(Cell(key, partial(experiment, context, **arguments | ({"mapped": True} if mapped else {}))))

    for corpus in CORPORA:
        add(experiments.statistics, corpus=corpus)
    for source, target, labelled in product(SOURCES, TARGETS, (False, True)):
        add(experiments.default, source=source, target=target, labelled=labelled, encoder=profile.frozen_encoder)
    for corpus in CORPORA:
        add(experiments.supervised, corpus=corpus, method="fast", encoder=profile.frozen_encoder)
    for seed, series, source in product(range(max(s.seeds for s in profile.series)), profile.series, profile.sources):
        for target, method, changes in _runs(profile, series) if seed < series.seeds else ():
            source_seed = seed % series.source_seeds
            add(
                experiments.fine_tuned,
                mapped=series is profile.series[0] and target == "constraint" and not (seed or changes),
                source=source,
                target=target,
                method=method,
                size=asdict(series.size),
                seed=source_seed if method == "source-only" else seed,
                source_seed=source_seed,
                settings=series.settings_of(method, **changes),
            )
    for corpus in profile.fine_tuned:
        add(experiments.supervised, corpus=corpus, method="finetune", encoder=profile.series[0].size.encoder)
    return found


def _runs(profile: Profile, series: Series) -> Iterator[tuple[str, str, dict[str, Any]]]:
    """Yield each run's target, method and changes to the defaults."""
    for target, method in product(series.targets, series.methods):
        if target in PAPER_TARGETS or method in ("source-only", "canmd"):
            yield target, method, {}
    if series is profile.series[0]:
        for sweep, target in product(profile.sweeps, PAPER_TARGETS):
            yield from ((target, sweep.method, {sweep.setting: value}) for value in sweep.values)
        for changes, target in product(ABLATIONS.values(), profile.ablated):
            yield target, "canmd", changes
