"""Checks on the posts' texts: repeats, boilerplate, garbled characters, and posts that are in two files.

No threshold here is fitted. Each was set by eye, to say what is worth an analyst's attention.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations

import ftfy
import numpy as np

from infodemic.quality.auditing.findings import CLASS_NAMES, Audited, Finding, quoted, share
from infodemic.text.cleaning import MAX_CHARACTERS
from infodemic.text.near_repeats import near_repeat_groups

_LEAST_REPEATED = 0.02
_LEAST_COPIES, _LEAST_NOTICES = 10, 0.02
_EDGE_WORDS, _LEAST_WITH_EDGE = 8, 0.1
"""A banner or a footer is this many words that open or close this share of the posts."""
_LEAST_GARBLED, _MUCH_GARBLED = 0.002, 0.05
_SOME, _MANY = 0.01, 0.1
"""The shares of a file at which a finding becomes graver."""
# A count cannot tell a block page from a post that went viral. Any other much-repeated text is left to `repeats`.
_FROM_A_PAGE = re.compile(
    r"(enable|accept|uses?|using) (cookies|javascript)|captcha|access (is )?denied|security service|not a robot"
    r"|\b40[34]\b.{0,3}(error|forbidden|not found)|page (was )?not found|(log|sign) in to (continue|view|see)"
    r"|(content|page|post|tweet|video) (is not|isn't|is no longer|is un) ?available|(message|post|tweet) was deleted"
    r"|^[\[<][\w ]+[\]>]$"
)
_FOR_LABELLED = (
    "Remove repeats before you split a file for training and testing, or the test will look too good. The default "
    "method counts an exact repeat once."
)
_FOR_UNLABELLED = (
    "Nothing needs doing if people shared these: they count towards a claim's spread, and review shows each once. If "
    "the export listed a post twice, remove the copies."
)


def repeats(file: Audited) -> Iterator[Finding]:
    """Posts that repeat, or nearly repeat, an earlier one."""
    n, sizes = len(file.texts), Counter(file.groups.tolist())
    extra, exact = n - len(sizes), n - len(set(file.keys))
    if extra >= max(2, _LEAST_REPEATED * n):
        examples = "; ".join(
            quoted([file.texts[leader]]) + file.where(np.flatnonzero(file.groups == leader))
            for leader, size in sizes.most_common(2)
            if size > 1
        )
        yield Finding(
            "repeats",
            "medium" if file.has_labels and extra >= _MANY * n else "low",
            f"{file.name}: {share(extra, n)} repeat another ({exact:,} exactly, {extra - exact:,} nearly). Most "
            f"often: {examples}",
            _FOR_LABELLED if file.has_labels else _FOR_UNLABELLED,
        )


def boilerplate(file: Audited) -> Iterator[Finding]:
    """Text that came from the page and not from the author: block pages, placeholders, banners, footers."""
    n, sizes = len(file.texts), Counter(file.groups.tolist())
    for leader, copies in sizes.most_common():
        if copies >= max(_LEAST_COPIES, _LEAST_NOTICES * n) and _FROM_A_PAGE.search(file.keys[leader]):
            rows = np.flatnonzero(file.groups == leader)
            labels = {file.labels[row] for row in rows}
            label = labels.pop() if len(labels) == 1 else None
            labelled = "" if label is None else f", all labelled {CLASS_NAMES[label]}"
            yield Finding(
                "boilerplate",
                "high" if copies >= _MANY * n else "medium",
                f"{file.name}: {share(copies, n)} are one notice from a site or app{labelled}: "
                f"{quoted([file.texts[leader]])}{file.where(rows)}",
                "The real posts were not collected. Remove these rows, or export them again.",
            )

    for verb, edge in (("begin", slice(_EDGE_WORDS)), ("end", slice(-_EDGE_WORDS, None))):
        posts_with = defaultdict(list)
        for leader in sizes:
            posts_with[" ".join(file.keys[leader].split()[edge])].append(leader)
        phrase, posts = max(posts_with.items(), key=lambda item: len(item[1]))
        if len(posts) >= max(_LEAST_COPIES, _LEAST_WITH_EDGE * len(sizes)):
            yield Finding(
                "boilerplate",
                "medium",
                f"{file.name}: {len(posts):,} different posts {verb} with {quoted([phrase])}{file.where(posts)}",
                "If the export added this as a banner or a footer, remove it: it makes unrelated posts look alike.",
            )


def garbled(file: Audited) -> Iterator[Finding]:
    word_in = {text: word for text in set(file.texts) if (word := _garbled_word(text[:MAX_CHARACTERS]))}
    words = {i: word_in[text] for i, text in enumerate(file.texts) if text in word_in}
    if words and len(words) >= _LEAST_GARBLED * len(file.texts):
        yield Finding(
            "garbled",
            "medium" if len(words) >= _MUCH_GARBLED * len(file.texts) else "low",
            f"{file.name}: {share(len(words), len(file.texts))} were decoded with the wrong encoding at some point. "
            f"For example {quoted(dict.fromkeys(words.values()), repair=False)}{file.where(list(words))}",
            "They are repaired where possible for scoring and in the report, but stay garbled in your file. Export the "
            "posts again as UTF-8 if you can.",
        )


def _garbled_word(text: str) -> str | None:
    if text.isascii() or ("\ufffd" not in text and (mended := ftfy.fix_encoding(text)) == text):
        return None
    kept = set() if "\ufffd" in text else set(mended.split(" "))
    return next((word for word in text.split(" ") if not word.isascii() and word not in kept), text)


def overlap(files: Sequence[Audited]) -> Iterator[Finding]:
    if len(files) < 2:
        return
    groups = near_repeat_groups([text for file in files for text in file.texts])
    parts = np.split(groups, np.cumsum([len(file.texts) for file in files])[:-1])
    for (first, earlier), (second, later) in combinations(zip(files, parts, strict=True), 2):
        if len(rows := np.flatnonzero(np.isin(later, earlier))):
            part = len(rows) / len(later)
            yield Finding(
                "overlap",
                "high" if part >= _MANY else "medium" if part >= _SOME else "low",
                f"{second.name}: {share(len(rows), len(later))} repeat or nearly repeat one in {first.name}. For "
                f"example {quoted(dict.fromkeys(second.texts[i] for i in rows), 2)}{second.where(rows)}",
                "If one file is for training and the other for testing, remove these from the test file."
                if first.has_labels and second.has_labels
                else "Nothing needs doing, unless you meant the files to hold different posts.",
            )
