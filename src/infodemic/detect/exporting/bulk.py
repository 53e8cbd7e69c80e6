"""Scoring more posts than the encoder has time for, when it has already scored a random sample of them."""

import logging
import math

import numpy as np

from infodemic.detect.detector import Detector
from infodemic.detect.exporting.agreement import LEAST_AGREEMENT, agreement_of, in_words, is_close
from infodemic.detect.exporting.distilling import distil

log = logging.getLogger(__name__)

LEAST_TO_DISTIL = 200


def cascade_margins(
    detector: Detector, texts: list[str], known: dict[str, float], rescored: int, budget: int | None
) -> tuple[np.ndarray, str]:
    """Return a margin for each text, and a sentence on how they were made. `known` has the sample's margins."""
    rest = detector.readable([text for text in dict.fromkeys(texts) if text not in known])
    known = {text: margin for text, margin in known.items() if not math.isnan(margin)}
    margins, near = np.zeros(len(rest)), np.arange(len(rest))
    how = "The encoder scored every post."
    if len(rest) > rescored and len(known) >= LEAST_TO_DISTIL:
        expected = np.array(list(known.values()))
        student, held_out = distil(list(known), expected, detector.cut)
        agreement = agreement_of(detector, expected, held_out)
        if is_close(agreement, LEAST_AGREEMENT["student"]):
            margins = student.margins(rest)
            cut = np.quantile(margins, max(0, 1 - budget / len(texts))) if budget else detector.cut
            distances = np.abs(margins - cut)
            distances[np.argsort(-margins)[: rescored // 3]] = -1  # the top of the queue is what gets read
            near = np.argpartition(distances, rescored)[:rescored]
            how = (
                f"The queue was made through a cascade. The encoder scored the sample and {rescored:,} posts from the "
                f"top of the queue and near the threshold, and a word model that imitates it scored the remaining "
                f"{len(rest) - rescored:,} (in a trial {in_words(agreement)})."
            )
        else:
            log.warning("A word model cannot imitate this detector, so the encoder scores every post. That is slow.")
    margins[near] = detector.margins([rest[i] for i in near])
    by_text = dict(zip(rest, margins.tolist(), strict=True)) | known
    return np.array([by_text.get(text, np.nan) for text in texts]), how
