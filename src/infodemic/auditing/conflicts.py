"""The same text with both labels."""

from collections.abc import Iterator

from infodemic.auditing.findings import Audited, Finding, quoted


def check(file: Audited) -> Iterator[Finding]:
    reliable, misinfo = (
        {key: text for key, text, label in zip(file.keys, file.texts, file.labels, strict=True) if label == k}
        for k in (0, 1)
    )
    if both := [text for key, text in misinfo.items() if key in reliable]:
        yield Finding(
            "conflict",
            "high" if len(both) >= 0.01 * len(file.texts) else "medium",
            f"{file.name}: texts labelled both misinformation and reliable: {len(both):,}. For example {quoted(both)}",
            "Decide which label is right for each, and correct the others.",
        )
