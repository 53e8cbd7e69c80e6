"""Ids that last. A claim is remembered by a few of its posts, which are grouped again with each day's."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from infodemic.text.words import wording

EXAMPLES = 4
_MOST_DORMANT = 1000


@dataclass(frozen=True)
class Known:
    id: int
    examples: list[str]


def inherited_ids(known: Sequence[Known], group_of: Mapping[str, int]) -> dict[int, int]:
    """Map groups to the ids of the known claims whose examples they hold. `group_of` maps wordings to groups.

    When a claim splits, the part with most of its examples keeps the id. When two join, the older id stays.
    """
    held = []
    for claim in known:
        groups = Counter(group_of[words] for words in map(wording, claim.examples) if words in group_of)
        for group, count in groups.most_common(1):
            if 2 * count >= len(claim.examples):
                held.append((claim.id, group))
    return {group: claim_id for claim_id, group in sorted(held, reverse=True)}


def remembered(present: Sequence[Known], known: Sequence[Known]) -> list[Known]:
    """Return today's claims, then the most recently seen of the others. The highest id stays, so none is reused."""
    ids = {claim.id for claim in present}
    kept = [*present, *[claim for claim in known if claim.id not in ids][:_MOST_DORMANT]]
    highest = highest_id(known)
    return [*kept, Known(highest, [])] if highest_id(kept) < highest else kept


def highest_id(known: Sequence[Known]) -> int:
    return max((claim.id for claim in known), default=0)
