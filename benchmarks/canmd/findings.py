"""The paper's claims, each checked against the stored rows."""

from collections.abc import Iterator
from dataclasses import asdict

import numpy as np

from benchmarks.canmd import published
from benchmarks.canmd.profiles import (
    ABLATIONS,
    CORPORA,
    PAPER_TARGETS,
    SWEEPS,
    TITLES,
    UNABLATED,
    Profile,
    Series,
    settings_of,
)
from benchmarks.store import Row
from benchmarks.tables import select, values

HEADER = ["target", "method", "against", "in the paper", "likelier class", "own threshold", "AUROC", "bar", "verdict"]
_FIELDS = ("likelier_class", "balanced_accuracy", "auroc")
_VERDICTS = {
    frozenset({1}): "better",
    frozenset({0, 1}): "better at one threshold",
    frozenset({0}): "no clear difference",
    frozenset({0, -1}): "worse at one threshold",
    frozenset({-1}): "worse",
    frozenset({-1, 1}): "depends on the threshold",
}


def in_series(rows: list[Row], series: Series) -> list[Row]:
    """The runs of a series, whose recipe then counts as the defaults."""
    found = []
    for row in select(rows, experiment="fine_tuned", size=asdict(series.size)):
        defaults, recipe = settings_of(row["method"]), series.settings_of(row["method"])
        fixed = recipe.keys() - {sweep.setting for sweep in SWEEPS}
        if all(row["settings"].get(name) == recipe[name] for name in fixed):
            own = {name: value for name, value in row["settings"].items() if name not in fixed}
            found.append(row | {"settings": defaults | own})
    return found


def runs_of(rows: list[Row], method: str, **changes: object) -> list[Row]:
    """The runs of a method with its defaults, but for `changes`."""
    return select(rows, method=method, settings=settings_of(method, **changes))


def findings(rows: list[Row], series: Series, bars: dict[str, float], profile: Profile) -> Iterator[list[str]]:
    """Yield each method's gain over no adaptation, and CANMD's over its ablations. `bars` has the least clear gains."""
    for target in series.targets:
        own, title, bar = select(rows, target=target), CORPORA[target].title, bars.get(target, 1)
        # With the threshold from the same labels, or a method that kept the unadapted model would seem to gain.
        unadapted = [row | {"balanced_accuracy": row.get("recalibrated")} for row in runs_of(own, "source-only")]
        for method in series.methods[1:]:
            if found := runs_of(own, method):
                paper = _published_gain(profile.sources, target, method)
                yield [title, TITLES[method], "no adaptation", paper, *_compared(found, unadapted, bar, "source_seed")]
        for name, changes in ABLATIONS.items():
            if ablated := runs_of(own, "canmd", **changes):
                table, whole = published.ABLATED[target], runs_of(own, "canmd", **UNABLATED)
                paper = f"{table['CANMD'] - table[name]:+.3f} (five sources)" if name in table else ""
                yield [title, "CANMD, τ = 0.6", name, paper, *_compared(whole, ablated, bar, "seed")]


def _published_gain(sources: tuple[str, ...], target: str, method: str) -> str:
    if target not in PAPER_TARGETS:
        return ""
    gains = [
        published.TRANSFER[s, target, method][0] - published.TRANSFER[s, target, "source-only"][0] for s in sources
    ]
    return f"{np.mean(gains):+.3f}"


def paired(rows: list[Row], rivals: list[Row], seed: str) -> list[tuple[Row, Row]]:
    """Pair the runs that share their corpora, and the seed of that name."""
    return [(a, b) for a in rows for b in select(rivals, **{key: a[key] for key in ("source", "target", seed)})]


def _compared(rows: list[Row], rivals: list[Row], bar: float, seed: str) -> list[str]:
    """Return the mean gain in each field, the bar and the verdict."""
    pairs = paired(rows, rivals, seed)
    collapsed = sum("collapsed" in row or "collapsed" in rival for row, rival in pairs)
    gains = [[a[f] - b[f] for a, b in pairs if None not in (a.get(f), b.get(f))] for f in _FIELDS]
    signs = {int(np.mean(found) > bar) - int(np.mean(found) < -bar) for found in gains[:2] if found}
    verdict = _VERDICTS[frozenset(signs)] if signs else "no result" if pairs else "not run"
    notes = [f"{len(pairs)} runs"] * (len(pairs) > 1) + [f"{collapsed} collapsed, left out"] * bool(collapsed)
    if (aurocs := values(rows, "auroc")) and np.mean(aurocs) <= 0.5:
        notes.append("ranks no better than chance")
    means = [f"{np.mean(found):+.3f}" if found else "" for found in gains]
    return [*means, f"{bar:.3f}", verdict + (f" ({', '.join(notes)})" if notes else "")]
