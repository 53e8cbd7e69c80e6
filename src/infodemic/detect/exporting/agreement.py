"""How closely one detector's answers follow another's."""

import numpy as np

from infodemic.detect.detector import Detector
from infodemic.detect.manifest import Agreement

LEAST_AGREEMENT = {"int8": 0.9, "student": 0.7, "cascade": 0.7}
"""Set by eye, to refuse an export that has failed and pass one that is merely rough."""
_LEAST_IN_CLASS = 30
"""Posts with each flag, below which the balanced share is too noisy to refuse by. Set by eye."""


def agreement_of(original: Detector, expected: np.ndarray, found: np.ndarray) -> Agreement:
    """Compare the margins that an export `found` with those `expected` of the original."""
    flagged = expected >= original.cut
    same = flagged == (found >= original.cut)
    both_many = min(flagged.sum(), (~flagged).sum()) >= _LEAST_IN_CLASS
    differences = np.abs(original.calibration(expected) - original.calibration(found))
    return Agreement(
        posts=len(same),
        same_flag=same.mean(),
        balanced=(same[flagged].mean() + same[~flagged].mean()) / 2 if both_many else None,
        correlation=np.corrcoef(expected, found)[0, 1] if expected.std() and found.std() else 0.0,
        mean_difference=differences.mean(),
        largest_difference=differences.max(),
    )


def is_close(agreement: Agreement, least: float) -> bool:
    """The share of equal flags is not used: where flags are rare, flagging nothing would pass."""
    return agreement.correlation >= least and (agreement.balanced is None or agreement.balanced >= least)


def in_words(agreement: Agreement) -> str:
    balanced = "" if agreement.balanced is None else f" ({agreement.balanced:.1%} with both flags weighted equally)"
    return (
        f"on {agreement.posts:,} posts, {agreement.same_flag:.1%} get the same flag{balanced}, the log-odds correlate "
        f"at {agreement.correlation:.3f}, and scores differ by {agreement.mean_difference:.3f} on average and "
        f"{agreement.largest_difference:.3f} at most"
    )
