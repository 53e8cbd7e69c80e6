"""The claims that exist before any post is grouped: those that are known, and those that hints name."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from infodemic.records.claims import Claim
from infodemic.records.hints import Hint
from infodemic.text.words import wording


@dataclass
class Seed:
    known: Claim | None = None
    sentence: str = ""
    """A model's wording for it, unless it keeps the one that it has."""
    read: list[str] = field(default_factory=list)
    """The posts that hints put in it."""

    @property
    def statement(self) -> str:
        """What its posts' stances are towards."""
        return self.sentence or (self.known and (self.known.wording or next(iter(self.known.examples), ""))) or ""

    @property
    def anchors(self) -> list[str]:
        """The texts by which other posts join it."""
        texts = [self.statement, *(self.known.examples if self.known else ()), *self.read]
        return [text for words, text in {wording(text): text for text in texts}.items() if words]


def seeds_of(known: Sequence[Claim], hints: dict[str, Hint]) -> list[Seed]:
    seeds = [seed for claim in sorted(known, key=lambda claim: claim.id) if (seed := Seed(claim)).anchors]
    by_wording = {wording(seed.statement): seed for seed in reversed(seeds)}
    read = defaultdict(list)
    for text, hint in hints.items():
        if hint.claim and wording(hint.claim):
            read[hint.claim].append(text)
    for sentence in sorted(read, key=lambda sentence: (-len(read[sentence]), sentence)):
        if wording(sentence) not in by_wording:
            seeds.append(by_wording.setdefault(wording(sentence), Seed(sentence=sentence)))
        by_wording[wording(sentence)].read += read[sentence]
    return seeds
