"""The paper's claims, each checked against the stored rows."""

from collections.abc import Iterator

import numpy as np

from infodemic.bench.canmd import published
from infodemic.bench.canmd.profiles import ABLATIONS, CORPORA, PAPER_TARGETS, TARGETS, Profile
from infodemic.bench.store import Row
from infodemic.bench.tables import select

HEADER = ["target", "CANMD against", "in the paper", "likelier class", "own threshold", "AUROC", "bar", "verdict"]
_FIELDS = ("likelier_class", "balanced_accuracy", "auroc")
_VERDICTS = {
    frozenset({1}): "better",
    frozenset({0, 1}): "better at one threshold",
    frozenset({0}): "no clear difference",
    frozenset({0, -1}): "worse at one threshold",
    frozenset({-1}): "worse",
    frozenset({-1, 1}): "depends on the threshold",
}
_RIVALS = {"source-only": "no adaptation", "daat": "DAAT", "eada": "EADA"}


def findings(tuned: list[Row], full_size: list[Row], bars: dict[str, float], profile: Profile) -> Iterator[list[str]]:
    """Yield CANMD's gain over each rival and ablation. `bars` has the least clear gain on each target."""
    for rows, target in [(full_size, "constraint")] * bool(full_size) + [(tuned, target) for target in TARGETS]:
        own, is_full = select(rows, target=target), rows is full_size
        title = CORPORA[target].title + (f", {profile.full_size_encoder}" if is_full else "")
        canmd, plain, bar = select(own, method="canmd", changes={}), select(own, changes={}), bars.get(target, 1)
        for method, name in _RIVALS.items():
            if method == "source-only" or (not is_full and (target in PAPER_TARGETS or method in profile.deduplicated)):
                paper = _published_gain(profile.sources, target, method)
                yield [title, name, paper, *_compared(canmd, select(plain, method=method), bar)]
        controls = [
            row | {"balanced_accuracy": row["recalibrated"], "likelier_class": None}
            for row in plain
            if "recalibrated" in row
        ]
        yield [title, "no adaptation, threshold from the labels", "", *_compared(canmd, controls, bar)]
        if is_full:
            for row in own:
                for value in row["changes"].values():
                    compared = _compared([row], select(plain, method="source-only"), bar)
                    yield [f"{title}, τ = {value}", "no adaptation", "", *compared]
        if target in profile.ablated and not is_full:
            table = published.ABLATED[target]
            for name, changes in ABLATIONS.items():
                paper = f"{table['CANMD'] - table[name]:+.3f} (five sources)" if name in table else ""
                yield [title, name, paper, *_compared(canmd, select(own, changes=changes), bar)]


def _published_gain(sources: tuple[str, ...], target: str, rival: str) -> str:
    if target not in PAPER_TARGETS:
        return ""
    gains = [published.TRANSFER[s, target, "canmd"][0] - published.TRANSFER[s, target, rival][0] for s in sources]
    return f"{np.mean(gains):+.3f}"


def _compared(rows: list[Row], rivals: list[Row], bar: float) -> list[str]:
    """Pair runs of the same source and seed. Return the mean gain in each field, the bar and the verdict."""
    pairs = [(row, rival) for row in rows for rival in select(rivals, source=row["source"], seed=row["seed"])]
    collapsed = sum("collapsed" in row or "collapsed" in rival for row, rival in pairs)
    gains = [[a[f] - b[f] for a, b in pairs if None not in (a.get(f), b.get(f))] for f in _FIELDS]
    signs = {int(np.mean(found) > bar) - int(np.mean(found) < -bar) for found in gains[:2] if found}
    verdict = _VERDICTS[frozenset(signs)] if signs else "no result" if pairs else "not run"
    notes = [f"{len(pairs)} runs"] * (len(pairs) > 1) + [f"{collapsed} collapsed, left out"] * bool(collapsed)
    means = [f"{np.mean(found):+.3f}" if found else "" for found in gains]
    return [*means, f"{bar:.3f}", verdict + (f" ({', '.join(notes)})" if notes else "")]
