"""A run's claims, with the ids that its folder has given before.

Which posts make a claim does not depend on labels or scores. So a run on the same posts as the last takes its groups,
which saves a third of its time and keeps the claims still while people label them.
"""

from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from infodemic.claims.finding import find_claims
from infodemic.claims.identity import Known
from infodemic.claims.records import Claims, describe, ranked
from infodemic.claims.stream import Stream
from infodemic.claims.trends import Change
from infodemic.encoders.embedding import Embedder
from infodemic.records.labelled import content_checksum
from infodemic.store.pool import Pool
from infodemic.store.posts import Day, PostStore
from infodemic.text.repeats import post_key


@dataclass(frozen=True)
class Grouping:
    store: PostStore
    pool: Pool
    day_before: int | None
    encoder: str | None

    def claims_of(self, stream: Stream, embedder: Embedder | None) -> Claims:
        known, last = [Known(**claim) for claim in self.store.kept("claims") or []], self.store.kept("groups")
        if last and last["made_from"] == self._checksum(stream):
            return _restated(last, stream, known)
        earlier = self.store.pool(self.day_before).texts if self.day_before else []
        return find_claims(stream, embedder, self.pool.texts, earlier, known)

    def kept(self, stream: Stream, claims: Claims, only_days: list[Day] | None) -> dict[str, Any]:
        """What the next run needs. Before a purge, it may quote only the posts of the days that stay."""
        known = claims.known
        if only_days:
            keys = {key for day in only_days for key in day.drawn_keys}
            known = [replace(one, examples=[text for text in one.examples if post_key(text) in keys]) for one in known]
        groups = {
            "made_from": self._checksum(stream),
            "claims": [[one.id, one.rows.tolist(), one.change and asdict(one.change)] for one in claims.ranked],
            "disputes": np.flatnonzero(claims.disputes).tolist(),
            "compared_with": claims.compared_with,
        }
        return {"claims": [asdict(one) for one in known], "groups": groups}

    def _checksum(self, stream: Stream) -> str:
        dates = None if stream.dates is None else stream.dates.astype(np.int64).tolist()
        return content_checksum([stream.texts, dates, self.pool.target, self.day_before, self.encoder])


def _restated(groups: dict[str, Any], stream: Stream, known: list[Known]) -> Claims:
    """The same groups, with today's scores, labels and fact-checks."""
    ids, disputes = np.full(len(stream.texts), None), np.zeros(len(stream.texts), dtype=bool)
    disputes[groups["disputes"]] = True
    claims = []
    for claim_id, rows, change in groups["claims"]:
        ids[rows] = claim_id
        claims.append(describe(claim_id, np.array(rows), disputes, stream, change and Change(**change)))
    return Claims(ranked(claims, stream), ids.tolist(), disputes, known, groups["compared_with"])
