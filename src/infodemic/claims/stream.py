"""What is known of each post when claims are looked for."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np

from infodemic.claims.matching import Match


@dataclass(frozen=True)
class Stream:
    """Every post that has text, as it was written. All but the texts and scores may be missing."""

    texts: list[str]
    scores: np.ndarray
    dates: np.ndarray | None = None
    """datetime64, with NaT for a post that has none."""
    reach: np.ndarray | None = None
    """NaN for a post that has none."""
    labels: np.ndarray | None = None
    """What people said: 1 for misinformation, 0 for fine, NaN for a post that nobody labelled."""
    matches: list[Match | None] | None = None
    links: list[str] | None = None
    reach_unit: str = ""
    """What reach counts, such as "views"."""

    def period_of(self, rows: np.ndarray) -> tuple[datetime, datetime] | None:
        """The first and last of these posts' dates, if any has one."""
        if self.dates is None or np.isnat(dates := self.dates[rows].astype("datetime64[s]")).all():
            return None
        return np.nanmin(dates).item(), np.nanmax(dates).item()

    def labels_of(self, rows: np.ndarray) -> np.ndarray:
        return np.full(len(rows), np.nan) if self.labels is None else self.labels[rows]
