"""What is known before any topic is seen: linear models of an embedding, learned from the written examples."""

from dataclasses import dataclass, fields

import numpy as np
import safetensors.numpy

from infodemic.detect.evaluation.metrics import auroc
from infodemic.detect.methods.fast import descriptions
from infodemic.detect.methods.fast.constants import (
    EXAMPLES_FOR_OTHER_ENCODERS,
    EXAMPLES_RIDGE,
    LEAST_SKILL,
    SKILL_RANGE,
)
from infodemic.detect.methods.fast.examples import LEARNED, Examples, read_examples
from infodemic.detect.methods.fast.space import LeastSquares, Space, centred_within
from infodemic.detect.shift.calibration import calibrate, expit
from infodemic.encoders.embedding import Embedder
from infodemic.text.cleaning import clean

_EDITED_GENRES = ("article", "headline", "claim")
_SOBER_KINDS = ("news", "official", "explainer")
_CHATTER_KINDS = ("opinion", "joke", "chatter", "question")
_FOLDS = 5
"""scikit-learn's default."""

_learned: dict[str, "BuiltIn"] = {}


@dataclass(frozen=True)
class BuiltIn:
    described_misinfo: np.ndarray
    described_reliable: np.ndarray
    """The mean embeddings (d,) of the built-in descriptions."""
    content: np.ndarray
    """Weights (d,) for misinformation against all else, within one topic and one genre, so that form says nothing."""
    sober: np.ndarray
    """Weights (d,) for news, official statements and explanations against all else, within one topic."""
    edited: np.ndarray
    chatter: np.ndarray
    denial: np.ndarray
    """Weights and a bias (d + 1,) for the log-odds of being an article, a headline or a bare claim; of making no
    claim that could be checked; and of disputing one."""
    auroc: np.ndarray
    """Of `content` on the examples of left-out topics (1,)."""

    @property
    def skill(self) -> float:
        """How far the encoder can read the examples, up to 1. One that was made for another language cannot."""
        return float(np.interp(self.auroc[0], SKILL_RANGE, (LEAST_SKILL, 1)))


def chances(model: np.ndarray, embeddings: np.ndarray) -> np.ndarray:
    """Apply `edited`, `chatter` or `denial`."""
    return expit(embeddings @ model[:-1] + model[-1])


def built_in_for(embedder: Embedder) -> BuiltIn:
    """The default encoders' models ship with the package. Any other encoder learns its own, from fewer examples."""
    if name := embedder.published_name:
        arrays = safetensors.numpy.load_file(LEARNED)
        return BuiltIn(**{field.name: arrays[f"{name}:{field.name}"] for field in fields(BuiltIn)})
    if (key := embedder.encoder.digest + embedder.prefix) not in _learned:
        _learned[key] = learn_built_in(embedder, read_examples(english_only=False, most=EXAMPLES_FOR_OTHER_ENCODERS))
    return _learned[key]


def learn_built_in(embedder: Embedder, examples: Examples) -> BuiltIn:
    embeddings, misinfo, reliable = (
        embedder([clean(text, "light") for text in texts])
        for texts in (examples.texts, descriptions.MISINFO, descriptions.RELIABLE)
    )
    folds = np.unique(examples.topics, return_inverse=True)[1] % _FOLDS
    within_topic = centred_within(embeddings, examples.topics)
    scale, mean = Space.fit(within_topic).scale, embeddings.mean(0)
    within_genre = centred_within(within_topic, examples.genres) * scale

    def fit(points: np.ndarray, targets: np.ndarray) -> np.ndarray:
        return LeastSquares(points, EXAMPLES_RIDGE)(targets - targets.mean(0))

    def left_out(points: np.ndarray, targets: np.ndarray) -> np.ndarray:
        scores = np.zeros(targets.shape)
        for held in (folds == fold for fold in range(_FOLDS)):
            scores[held] = points[held] @ fit(points[~held], targets[~held])
        return scores

    # These three are asked of a post whatever its topic, so the topics' means stay in.
    points = (embeddings - mean) * scale
    traits = np.column_stack(
        [np.isin(examples.genres, _EDITED_GENRES), np.isin(examples.kinds, _CHATTER_KINDS), examples.kinds == "debunk"]
    )
    models = []
    for weights, scores, truth in zip(fit(points, traits).T * scale, left_out(points, traits).T, traits.T, strict=True):
        scaling = calibrate(scores, truth)
        models.append(np.append(scaling.slope * weights, scaling.intercept - scaling.slope * weights @ mean))

    content = fit(within_genre, examples.is_misinfo) * scale
    sober = fit(within_topic * scale, np.isin(examples.kinds, _SOBER_KINDS)) * scale
    quality = np.array([auroc(examples.is_misinfo, left_out(within_genre, examples.is_misinfo))])
    arrays = (misinfo.mean(0), reliable.mean(0), content, sober, *models, quality)
    return BuiltIn(*(array.astype(np.float32) for array in arrays))
