"""The same text with both labels."""

from collections.abc import Iterator

from infodemic.quality.auditing.findings import Audited, Finding, quoted


def check(file: Audited) -> Iterator[Finding]:
    reliable, misinfo = ({key: i for i, key in enumerate(file.keys) if file.labels[i] == k} for k in (0, 1))
    if both := [(post, reliable[key]) for key, post in misinfo.items() if key in reliable]:
        examples = "; ".join(quoted([file.texts[pair[0]]]) + file.where(sorted(pair)) for pair in both[:3])
        yield Finding(
            "conflict",
            "high" if len(both) >= 0.01 * len(file.texts) else "medium",
            f"{file.name}: texts labelled both misinformation and reliable: {len(both):,}. For example {examples}",
            "Decide which label is right for each, and correct the others.",
        )
