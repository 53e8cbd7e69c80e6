"""Copies are fitted as one row with their weight."""

import numpy as np
import pytest
from planted import topic

from infodemic.detect.detector import text_hashes
from infodemic.quality.cleansing.comparison import Comparison
from infodemic.quality.cleansing.influence import influences
from infodemic.quality.cleansing.wrong_labels import probably_wrong
from infodemic.records.labelled import Labelled
from infodemic.settings import EncoderSettings


def labelled(pairs):
    return Labelled.of((text for text, _ in pairs), (label == "fake" for _, label in pairs))


def test_the_result_is_that_of_a_row_for_each_copy(encoder):
    rng, trusted = np.random.default_rng(0), labelled(topic("new", 40, 1))
    posts = labelled(topic("new", 150)).take(rng.integers(150, size=600))
    posts = Labelled.of(posts.texts, posts.labels ^ (rng.random(600) < 0.15))
    comparison, both = Comparison(posts, trusted, EncoderSettings(encoder=encoder)), Labelled.joined([posts, trusted])
    own, checks = comparison.features()
    expected = influences(own, posts.labels, checks, trusted.labels)
    assert comparison.influences() == pytest.approx(expected, abs=1e-3 * np.abs(expected).max())
    every = comparison._features.take(comparison._kinds)
    wrong = probably_wrong(every, both.labels, np.arange(640) >= 600, text_hashes(both.texts))
    assert sorted(comparison.probably_wrong()) == sorted(wrong) and len(wrong) > 40 and len(comparison._features) < 300
