"""A post as a person should see it."""

import re

import emoji
import ftfy

from infodemic.text.cleaning import MAX_CHARACTERS

_LEADING_HANDLES = re.compile(r"^(?:@\w+[\s,]+){3,}(?=\S)")


def repaired(text: str) -> str:
    """Mend garbled characters, `&amp;` and emoji that were saved as `:names:`. Line breaks stay."""
    mended = ftfy.fix_text(text[:MAX_CHARACTERS], unescape_html=True, uncurl_quotes=False, fix_character_width=False)
    return emoji.emojize(mended).strip() + text[MAX_CHARACTERS:]


def readable(text: str) -> str:
    """Repair a post, and fold three or more handles that a reply begins with into the first and a count."""

    def folded(found: re.Match[str]) -> str:
        first, *others = re.findall(r"@\w+", found[0])
        return f"{first} (and {len(others)} others) "

    return _LEADING_HANDLES.sub(folded, repaired(text))


def reach_in_words(reach: float, unit: str | None) -> str:
    """`unit` is in the plural, such as "reposts and likes"."""
    if not unit:
        return f"a reach of {reach:,.0f}"
    return (
        f"{reach:,.0f} {unit}"
        if round(reach) != 1
        else "1 " + re.sub(r"s\b", "", unit.replace("ies", "y")).replace(" and ", " or ")
    )
