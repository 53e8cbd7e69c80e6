"""Text that came from the page and not from the author: block pages, banners, footers."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from infodemic.auditing.findings import CLASS_NAMES, Audited, Finding, quoted, share

_LEAST_COPIES, _LEAST_SHARE = 10, 0.02
_EDGE_WORDS, _EDGE_SHARE = 8, 0.1
_ADVICE = (
    "If this is a block page, a banner or a footer, remove it or collect those posts again: a detector will learn "
    "it in place of the content. If it is a claim that went viral, nothing is wrong."
)


def check(file: Audited) -> Iterator[Finding]:
    n, sizes = len(file.texts), Counter(file.groups.tolist())
    for leader, copies in sizes.most_common(3):
        if copies >= max(_LEAST_COPIES, _LEAST_SHARE * n):
            labels = {file.labels[row] for row in np.flatnonzero(file.groups == leader)}
            label = labels.pop() if len(labels) == 1 else None
            labelled = "" if label is None else f", all labelled {CLASS_NAMES[label]}"
            evidence = f"{file.name}: {share(copies, n)} are one text{labelled}: {quoted([file.texts[leader]])}"
            yield Finding("boilerplate", "high" if copies >= 0.1 * n else "medium", evidence, _ADVICE)

    for verb, edge in (("begin", slice(_EDGE_WORDS)), ("end", slice(-_EDGE_WORDS, None))):
        edges = Counter(" ".join(file.keys[leader].split()[edge]) for leader in sizes)
        for phrase, count in edges.most_common(1):
            if count >= max(_LEAST_COPIES, _EDGE_SHARE * len(sizes)):
                evidence = f"{file.name}: {count:,} different posts {verb} with {quoted([phrase])}"
                yield Finding("boilerplate", "medium", evidence, _ADVICE)
