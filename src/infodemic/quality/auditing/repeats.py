"""Posts that repeat, or nearly repeat, an earlier one."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from infodemic.quality.auditing.findings import Audited, Finding, quoted, share

_LEAST_SHARE = 0.02
_FOR_LABELLED = (
    "Remove repeats before you split a file for training and testing, or the test will look too good. The default "
    "method counts an exact repeat once."
)
_FOR_UNLABELLED = (
    "Nothing needs doing if people shared these: they count towards a claim's spread, and review shows each once. If "
    "the export listed a post twice, remove the copies."
)


def check(file: Audited) -> Iterator[Finding]:
    n, sizes = len(file.texts), Counter(file.groups.tolist())
    extra, exact = n - len(sizes), n - len(set(file.keys))
    if extra >= max(2, _LEAST_SHARE * n):
        examples = "; ".join(
            quoted([file.texts[leader]]) + file.where(np.flatnonzero(file.groups == leader))
            for leader, size in sizes.most_common(2)
            if size > 1
        )
        yield Finding(
            "repeats",
            "medium" if file.has_labels and extra >= 0.1 * n else "low",
            f"{file.name}: {share(extra, n)} repeat another ({exact:,} exactly, {extra - exact:,} nearly). Most "
            f"often: {examples}",
            _FOR_LABELLED if file.has_labels else _FOR_UNLABELLED,
        )
