"""The cells, the main table first."""

from collections.abc import Callable
from functools import partial
from itertools import product
from typing import Any

from infodemic.bench.canmd import experiments
from infodemic.bench.canmd.profiles import (
    ABLATIONS,
    CORPORA,
    FULL_SIZE_EPOCHS,
    PAPER_TARGETS,
    SOURCES,
    TARGETS,
    TITLES,
    profile_of,
)
from infodemic.bench.context import Context
from infodemic.bench.store import Cell, Row


def cells(context: Context) -> list[Cell]:
    profile, found = profile_of(context), []

    def add(experiment: Callable[..., Row], **arguments: Any) -> None:
        found.append(Cell({"experiment": experiment.__name__} | arguments, partial(experiment, context, **arguments)))

    def tuned(source: str, target: str, method: str, seed: int = 0, **changes: Any) -> None:
        cell = {"source": source, "target": target, "method": method, "encoder": profile.encoder}
        add(experiments.fine_tuned, **cell, seed=seed, epochs=None, changes=changes)

    for corpus in CORPORA:
        add(experiments.statistics, corpus=corpus)
    for source, target, method in product(profile.sources, PAPER_TARGETS, TITLES):
        tuned(source, target, method)
    swept: list[dict[str, object]] = [{"contrastive_weight": weight} for weight in profile.weights]
    swept += [{"confidence_threshold": threshold} for threshold in profile.thresholds]
    for changes, source, target in product([*ABLATIONS.values(), *swept], profile.sources, profile.ablated):
        tuned(source, target, "canmd", 0, **changes)
    for source, target, labelled in product(SOURCES, TARGETS, (False, True)):
        add(experiments.default, source=source, target=target, labelled=labelled, encoder=profile.frozen_encoder)
    for corpus in CORPORA:
        add(experiments.supervised, corpus=corpus, method="fast", encoder=profile.frozen_encoder)
    for corpus in profile.fine_tuned:
        add(experiments.supervised, corpus=corpus, method="finetune", encoder=profile.encoder)
    for seed, source, target in product(range(1, profile.seeds), profile.sources, profile.ablated):
        tuned(source, target, "canmd", seed)
        tuned(source, target, "canmd", seed, contrastive_weight=0.0)
    for source, method in product(profile.sources, profile.deduplicated):
        tuned(source, "coaid-unique", method)
    if encoder := profile.full_size_encoder:
        strictest: dict[str, object] = {"confidence_threshold": max(profile.thresholds)}
        for method, changes in (("source-only", {}), ("canmd", {}), ("canmd", strictest)):
            cell = {"source": "liar", "target": "constraint", "method": method, "encoder": encoder}
            add(experiments.fine_tuned, **cell, seed=0, epochs=FULL_SIZE_EPOCHS, changes=changes)
    return found
