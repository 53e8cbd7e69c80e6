"""One class that is much rarer than the other."""

from collections.abc import Iterator

from infodemic.quality.auditing.findings import CLASS_NAMES, Audited, Finding

_LEAST_SHARE = 0.15


def check(file: Audited) -> Iterator[Finding]:
    counts = [file.labels.count(k) for k in (0, 1)]
    rare, total = min(counts), sum(counts)
    if rare < _LEAST_SHARE * total:
        yield Finding(
            "imbalance",
            "high" if not rare else "medium" if rare < 30 else "low",
            f"{file.name}: {rare:,} of {total:,} labels are {CLASS_NAMES[counts.index(rare)]}. Always giving the "
            f"other answer would be right {1 - rare / total:.0%} of the time.",
            f"Label more posts that are {CLASS_NAMES[counts.index(rare)]}, and do not judge a detector by the share "
            "of all posts that it gets right.",
        )
