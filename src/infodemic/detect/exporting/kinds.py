"""The three kinds of export. Each keeps its original's calibration and threshold."""

from dataclasses import replace

import numpy as np

from infodemic.detect.detector import Detector, margins_by
from infodemic.detect.exporting.agreement import agreement_of
from infodemic.detect.exporting.distilling import band_around, distil
from infodemic.detect.exporting.quantising import quantised, shifted
from infodemic.detect.languages import languages_of
from infodemic.detect.manifest import Export, Trust
from infodemic.detect.models.cascade import Cascade


def int8_of(original: Detector, texts: list[str], margins: np.ndarray) -> Detector:
    model = quantised(original.model)
    found = margins_by(model, original.cleaning, texts)
    shift = float(np.mean(margins - found))  # rounding moves every embedding a little the same way
    export = Export(kind="int8", agreement=agreement_of(original, margins, found + shift))
    return replace(original, model=shifted(model, shift), card=original.card.model_copy(update={"export": export}))


def student_of(original: Detector, texts: list[str], margins: np.ndarray, rescored: float = 0.0) -> Detector:
    """With a share of posts to be `rescored` by the original, it is a cascade."""
    student, held_out = distil(texts, margins, original.cut)
    low, high = band_around(original.cut, held_out, rescored)
    found = np.where((low <= held_out) & (held_out <= high), margins, held_out) if rescored else held_out
    export = Export(kind="cascade" if rescored else "student", agreement=agreement_of(original, margins, found))
    trust = original.card.trust  # its accuracy and calibration were measured on the original
    unmeasured = Trust(random_labels=trust.random_labels, prevalence=trust.prevalence)
    languages = original.card.languages if rescored else languages_of(student, texts)
    return replace(
        original,
        model=Cascade(student, original.model, original.cleaning, low, high) if rescored else student,
        cleaning="none",
        card=original.card.model_copy(update={"export": export, "trust": unmeasured, "languages": languages}),
    )
