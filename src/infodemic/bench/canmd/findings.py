"""The paper's claims, each checked against the stored rows."""

from collections.abc import Iterator

import numpy as np

from infodemic.bench.canmd import published
from infodemic.bench.canmd.profiles import ABLATIONS, CORPORA, PAPER_TARGETS
from infodemic.bench.store import Row
from infodemic.bench.tables import select

LEAST_GAIN = 0.01
"""About the standard error of balanced accuracy on 2,000 test posts."""


def findings(tuned: list[Row], full_size: list[Row], default: list[Row]) -> Iterator[list[str]]:
    """Yield each claim, its gain in the paper, its gain here, and the verdict."""
    plain = select(tuned, changes={})
    canmd = select(plain, method="canmd")
    if full_size:
        ours = _gains(select(full_size, method="canmd"), select(full_size, method="source-only"))
        paper = _published_gain(["liar"], "constraint", "source-only")
        yield _line(f"CANMD beats no adaptation from LIAR to Constraint, with {full_size[0]['encoder']}", paper, ours)
    sources = sorted({row["source"] for row in tuned})
    for target in PAPER_TARGETS:
        title, own = CORPORA[target].title, select(canmd, target=target, seed=0)
        for rival, name in (("source-only", "no adaptation"), ("daat", "DAAT"), ("eada", "EADA")):
            ours = _gains(own, select(plain, method=rival))
            yield _line(f"CANMD beats {name} on {title}", _published_gain(sources, target, rival), ours)
        ours = _gains(own, select(plain, method="source-only"), "recalibrated")
        yield _line(f"CANMD beats no adaptation with a threshold from the same labels, on {title}", None, ours)
        for name, changes in ABLATIONS.items():
            table = published.ABLATED[target]
            if ours := _gains(select(canmd, target=target), select(tuned, changes=changes)):
                yield _line(
                    f"CANMD beats {name}, on {title}", table["CANMD"] - table[name] if name in table else None, ours
                )
    for labelled, budget in ((False, "no labels"), (True, "the same labels")):
        ours = [
            row["balanced_accuracy"] - published.TRANSFER[row["source"], row["target"], "canmd"][0]
            for row in select(default, labelled=labelled)
            if row["target"] in PAPER_TARGETS and "balanced_accuracy" in row
        ]
        yield _line(f"The default method, with {budget}, beats the published CANMD", None, ours)


def _published_gain(sources: list[str], target: str, rival: str) -> float | None:
    gains = [published.TRANSFER[s, target, "canmd"][0] - published.TRANSFER[s, target, rival][0] for s in sources]
    return float(np.mean(gains)) if gains else None


def _gains(rows: list[Row], rivals: list[Row], field: str = "balanced_accuracy") -> list[float]:
    """Pair runs of the same source, target and seed. One that collapsed scores as a constant answer does."""
    return [
        row.get("balanced_accuracy", 0.5) - rival.get(field, 0.5)
        for row in rows
        for rival in select(rivals, source=row["source"], target=row["target"], seed=row["seed"])
    ]


def _line(claim: str, paper: float | None, gains: list[float]) -> list[str]:
    in_paper = "not tested" if paper is None else f"{paper:+.3f}"
    if not gains:
        return [claim, in_paper, "not run", ""]
    mean = float(np.mean(gains))
    each = f" ({len(gains)} runs, {min(gains):+.3f} to {max(gains):+.3f})" if len(gains) > 1 else ""
    verdict = "holds" if mean > LEAST_GAIN else "reversed" if mean < -LEAST_GAIN else "no clear difference"
    return [claim, in_paper, f"{mean:+.3f}{each}", verdict]
