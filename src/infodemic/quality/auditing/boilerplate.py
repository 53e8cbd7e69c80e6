"""Text that came from the page and not from the author: block pages, placeholders, banners, footers."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np

from infodemic.quality.auditing.findings import CLASS_NAMES, Audited, Finding, quoted, share

_LEAST_COPIES, _LEAST_SHARE = 10, 0.02
_EDGE_WORDS, _EDGE_SHARE = 8, 0.1
# A count cannot tell a block page from a post that went viral. Any other much-repeated text is left to `repeats`.
_FROM_A_PAGE = re.compile(
    r"(enable|accept|uses?|using) (cookies|javascript)|captcha|access (is )?denied|security service|not a robot"
    r"|\b40[34]\b.{0,3}(error|forbidden|not found)|page (was )?not found|(log|sign) in to (continue|view|see)"
    r"|(content|page|post|tweet|video) (is not|isn't|is no longer|is un) ?available|(message|post|tweet) was deleted"
    r"|^[\[<][\w ]+[\]>]$"
)


def check(file: Audited) -> Iterator[Finding]:
    n, sizes = len(file.texts), Counter(file.groups.tolist())
    for leader, copies in sizes.most_common():
        if copies >= max(_LEAST_COPIES, _LEAST_SHARE * n) and _FROM_A_PAGE.search(file.keys[leader]):
            rows = np.flatnonzero(file.groups == leader)
            labels = {file.labels[row] for row in rows}
            label = labels.pop() if len(labels) == 1 else None
            labelled = "" if label is None else f", all labelled {CLASS_NAMES[label]}"
            yield Finding(
                "boilerplate",
                "high" if copies >= 0.1 * n else "medium",
                f"{file.name}: {share(copies, n)} are one notice from a site or app{labelled}: "
                f"{quoted([file.texts[leader]])}{file.where(rows)}",
                "The real posts were not collected. Remove these rows, or export them again.",
            )

    for verb, edge in (("begin", slice(_EDGE_WORDS)), ("end", slice(-_EDGE_WORDS, None))):
        posts_with = defaultdict(list)
        for leader in sizes:
            posts_with[" ".join(file.keys[leader].split()[edge])].append(leader)
        phrase, posts = max(posts_with.items(), key=lambda item: len(item[1]))
        if len(posts) >= max(_LEAST_COPIES, _EDGE_SHARE * len(sizes)):
            yield Finding(
                "boilerplate",
                "medium",
                f"{file.name}: {len(posts):,} different posts {verb} with {quoted([phrase])}{file.where(posts)}",
                "If the export added this as a banner or a footer, remove it: it makes unrelated posts look alike.",
            )
