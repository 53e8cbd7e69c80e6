"""Text that was decoded with the wrong encoding."""

from collections.abc import Iterator

import ftfy

from infodemic.quality.auditing.findings import Audited, Finding, quoted, share
from infodemic.text.cleaning import MAX_CHARACTERS

_LEAST_SHARE = 0.002


def check(file: Audited) -> Iterator[Finding]:
    garbled = {i: word for i, text in enumerate(file.texts) if (word := _garbled_word(text[:MAX_CHARACTERS]))}
    if garbled and len(garbled) >= _LEAST_SHARE * len(file.texts):
        yield Finding(
            "garbled",
            "medium" if len(garbled) >= 0.05 * len(file.texts) else "low",
            f"{file.name}: {share(len(garbled), len(file.texts))} were decoded with the wrong encoding at some point. "
            f"For example {quoted(dict.fromkeys(garbled.values()), repair=False)}{file.where(list(garbled))}",
            "They are repaired where possible for scoring and in the report, but stay garbled in your file. Export the "
            "posts again as UTF-8 if you can.",
        )


def _garbled_word(text: str) -> str | None:
    if text.isascii() or ("\ufffd" not in text and (mended := ftfy.fix_encoding(text)) == text):
        return None
    kept = set() if "\ufffd" in text else set(mended.split(" "))
    return next((word for word in text.split(" ") if not word.isascii() and word not in kept), text)
