"""Posts that repeat, or nearly repeat, an earlier one."""

from collections import Counter
from collections.abc import Iterator

from infodemic.auditing.findings import Audited, Finding, quoted, share

_LEAST_SHARE = 0.02


def check(file: Audited) -> Iterator[Finding]:
    n, sizes = len(file.texts), Counter(file.groups.tolist())
    extra, exact = n - len(sizes), n - len(set(file.keys))
    if extra >= max(2, _LEAST_SHARE * n):
        examples = quoted(file.texts[row] for row, size in sizes.most_common(2) if size > 1)
        yield Finding(
            "repeats",
            "medium" if extra >= 0.1 * n else "low",
            f"{file.name}: {share(extra, n)} repeat another ({exact:,} exactly, {extra - exact:,} nearly). Most "
            f"often: {examples}",
            "Remove repeats before you split a file for training and testing, or the test will look too good. "
            "The default method counts an exact repeat once, and review shows each group once.",
        )
