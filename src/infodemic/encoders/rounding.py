"""Rounding a linear layer to 8 bits, with as little error as its speed allows."""

import numpy as np

SAMPLE_TEXTS = (
    "Officials said that the new bridge will open on 3 May 2031, after six weeks of tests.",
    "WOW!! they don't want you to know this... @user #truth url face with tears of joy",
    "is it true? my aunt sent me this and I can't tell",
    "El ayuntamiento niega que el agua del grifo esté contaminada. Não compartilhe!",
    "Врачи опровергли слухи. 专家表示这一说法没有依据。 نفت الوزارة هذه الأخبار. यह दावा गलत है।",
)
"""Enough to find the channels that take large values, which are much the same for any text."""

_LARGEST = 127


def smoothing_factors(ranges: np.ndarray) -> np.ndarray:
    """Return what to divide each input channel by, and to multiply its weights by.

    A few channels are far larger than the rest, and would use up the 8 bits. As in SmoothQuant (Xiao et al. 2023),
    half of that moves into the weights. Small ranges are raised to the median, since a short sample may have missed
    a channel that is seldom active.
    """
    return np.sqrt(ranges.clip(max(float(np.median(ranges)), 1e-6)))


def rounded(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From weights (outputs, inputs) to 8-bit ones (inputs, outputs), and each output's scale.

    An x86 processor without VNNI adds each two neighbouring products in 16 bits, with inputs of up to 255. So the sum
    of two neighbouring weights must fit in 8 bits too.
    """
    pairs = weights[:, :-1:2] + weights[:, 1::2]
    scales = np.maximum(np.abs(weights).max(axis=1), np.abs(pairs).max(axis=1)).clip(1e-12) / _LARGEST
    return np.rint(weights / scales[:, None]).astype(np.int8).T, scales
