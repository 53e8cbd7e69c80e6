"""Posts that are in more than one file."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from infodemic.quality.auditing.findings import Audited, Finding, quoted, share
from infodemic.text.near_repeats import near_repeat_groups


def check(files: Sequence[Audited]) -> Iterator[Finding]:
    if len(files) < 2:
        return
    groups = near_repeat_groups([text for file in files for text in file.texts])
    parts = np.split(groups, np.cumsum([len(file.texts) for file in files])[:-1])
    for (first, earlier), (second, later) in combinations(zip(files, parts, strict=True), 2):
        if len(rows := np.flatnonzero(np.isin(later, earlier))):
            part = len(rows) / len(later)
            yield Finding(
                "overlap",
                "high" if part >= 0.1 else "medium" if part >= 0.01 else "low",
                f"{second.name}: {share(len(rows), len(later))} repeat or nearly repeat one in {first.name}. For "
                f"example {quoted(dict.fromkeys(second.texts[i] for i in rows), 2)}{second.where(rows)}",
                "If one file is for training and the other for testing, remove these from the test file."
                if first.has_labels and second.has_labels
                else "Nothing needs doing, unless you meant the files to hold different posts.",
            )
