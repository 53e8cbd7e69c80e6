"""From the log of judgements to what stands for each claim.

Runs store only what they find. Judgements are laid over that whenever it is read, so no run can override one, and
undoing one brings back what was there.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

from infodemic.records.fact_checks import FactCheck
from infodemic.records.hints import Stance
from infodemic.records.judgements import Judgement
from infodemic.store.posts import StoredClaim
from infodemic.text.repeats import post_key


class Decisions:
    def __init__(self, log: Iterable[Judgement], joined: Mapping[int, int]) -> None:
        """`joined` has the claims that hints showed to be part of another, before anyone had judged them."""
        self._merged = dict(joined)
        self._fields: dict[int, dict[str, Any]] = defaultdict(dict)
        self._rejected: dict[int, set[str]] = defaultdict(set)
        self._stances: dict[str, Judgement] = {}
        self._moves: dict[str, int] = {}
        self._highest, unmade = 0, set[int]()
        self.judged: set[int] = set()
        for judgement in log:
            self._highest = max(self._highest, judgement.claim)
            into = int(judgement.value) if judgement.kind == "merge" else None
            if not (judgement.undone or judgement.claim in unmade or into in unmade):
                self._take(judgement)
            elif judgement.kind == "new":  # what was decided of it goes too, and a split's later posts go back
                unmade.add(judgement.claim)
                self._merged[judgement.claim] = int(judgement.value or 0)

    def claim(self, number: int) -> int:
        """Return the claim that this number now leads to, or 0 if there is none."""
        while number in self._merged:
            number = self._merged[number]
        return number

    def parts(self, claim: int) -> list[int]:
        """Return every number that leads to the claim."""
        return [claim, *self._parts.get(claim, [])]

    def of(self, claim: int) -> Mapping[str, Any]:
        """Return whichever of its `text`, `verdict`, `status`, `owner`, `note` and `fact_check` a person has set."""
        return self._fields.get(claim, {})

    def first_free_number(self, stored: Iterable[int]) -> int:
        """The log counts too, since it may be a backup that has outlived the posts."""
        return max(self._highest, *stored, 0) + 1

    @cached_property
    def corrected(self) -> list[str]:
        """The keys of the posts whose claim or stance a person has set."""
        return list(self._moves.keys() | self._stances.keys())

    def placed(self, key: str, found: int | None, stance: Stance | None) -> tuple[int, Stance | None]:
        """Return a post's claim, or 0, and its stance toward it, given what a run found."""
        if not (claim := self.claim(self._moves.get(key, found or 0))):
            return 0, None
        if (said := self._stances.get(key)) and self.claim(said.claim) == claim:
            return claim, said.value  # type: ignore[return-value]
        return claim, stance if claim == self.claim(found or 0) else "repeats"

    def rejects(self, claim: int, check_key: str) -> bool:
        return check_key in self._rejected.get(claim, ())

    def fact_check(
        self, claim: int, stored: Mapping[int, StoredClaim], checks: Mapping[str | None, FactCheck]
    ) -> tuple[FactCheck | None, str | None]:
        """Return a claim's fact-check, and what its posts do with the claim that was checked."""
        if chosen := self.of(claim).get("fact_check"):
            return chosen, "repeats"
        for part in (stored[number] for number in self.parts(claim) if number in stored):
            if part.fact_check in checks and not self.rejects(claim, part.fact_check or ""):
                return checks[part.fact_check], part.fact_check_stance
        return None, None

    @cached_property
    def _parts(self) -> dict[int, list[int]]:
        parts = defaultdict(list)
        for number in self._merged:
            parts[self.claim(number)].append(number)
        return parts

    def _take(self, judgement: Judgement) -> None:
        claim, kind, value = self.claim(judgement.claim), judgement.kind, judgement.value
        self.judged |= {judgement.claim, claim, int(value or 0) if kind in ("merge", "move", "new") else 0} - {0}
        if kind == "move":
            self._moves[judgement.post] = judgement.claim
        elif kind == "stance":
            self._stances[judgement.post] = judgement
        elif kind == "merge":
            self._merge(claim, self.claim(int(value)))
        elif kind == "rejection":
            self._rejected[claim].add(post_key(value))
            self._fields[claim].pop("fact_check", None)
        elif kind != "new":
            self._fields[claim][kind] = FactCheck(**json.loads(value)) if kind == "fact_check" else value

    def _merge(self, claim: int, into: int) -> None:
        if claim != into:
            self._merged[claim] = into
            own = {name: value for name, value in self.of(into).items() if value}
            if notes := dict.fromkeys(filter(None, (own.get("note"), self.of(claim).get("note")))):
                own["note"] = "\n".join(notes)
            self._fields[into] = self._fields.pop(claim, {}) | own
            self._rejected[into] |= self._rejected.pop(claim, set())
