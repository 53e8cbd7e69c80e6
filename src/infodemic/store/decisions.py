"""From the log of judgements to what stands for each claim.

Runs store only what they find. Judgements are laid over that whenever it is read, so no run can override one, and
undoing one brings back what was there.
"""

from collections.abc import Iterable, Mapping

from infodemic.records.hints import Stance
from infodemic.records.judgements import Judgement


class Decisions:
    def __init__(self, log: Iterable[Judgement], joined: Mapping[int, int]) -> None:
        """`joined` has the claims that hints showed to be part of another, before anyone had judged them."""
        self._merged = dict(joined)
        self._fields: dict[int, dict[str, str]] = {}
        self._stances: dict[str, Judgement] = {}
        self.moves: dict[str, int] = {}
        """The claim of each post that a person has placed, by its key."""
        self.judged: set[int] = set()
        for judgement in log:
            if not judgement.undone:
                self._take(judgement)

    def claim(self, number: int) -> int:
        """Return the claim that this number now leads to."""
        while number in self._merged:
            number = self._merged[number]
        return number

    def parts(self, claim: int) -> list[int]:
        """Return every number that leads to the claim."""
        return [claim, *(number for number in self._merged if self.claim(number) == claim)]

    def of(self, claim: int) -> dict[str, str]:
        """Return whichever of its `text`, `verdict`, `status`, `owner` and `note` a person has set."""
        return self._fields.get(claim, {})

    @property
    def corrected(self) -> list[str]:
        """The keys of the posts whose claim or stance a person has set."""
        return list(self.moves.keys() | self._stances.keys())

    def placed(self, key: str, found: int | None, stance: Stance | None) -> tuple[int, Stance | None]:
        """Return a post's claim, or 0, and its stance toward it, given what a run found."""
        claim = self.claim(self.moves.get(key, found or 0))
        if not claim:
            return 0, None
        if (said := self._stances.get(key)) and self.claim(said.claim) == claim:
            return claim, said.value  # type: ignore[return-value]
        return claim, stance if claim == self.claim(found or 0) else "repeats"

    def _take(self, judgement: Judgement) -> None:
        claim = self.claim(judgement.claim)
        self.judged |= {judgement.claim, claim} - {0}
        if judgement.kind == "move":
            self.moves[judgement.post] = judgement.claim
        elif judgement.kind == "stance":
            self._stances[judgement.post] = judgement
        elif judgement.kind != "merge":
            self._fields.setdefault(claim, {})[judgement.kind] = judgement.value
        elif (into := self.claim(int(judgement.value))) != claim:
            self._merged[claim] = into
            self.judged.add(into)
            own = {name: value for name, value in self.of(into).items() if value}
            self._fields[into] = self._fields.pop(claim, {}) | own
