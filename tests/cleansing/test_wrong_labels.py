import numpy as np
import pytest
from planted import DATA, needs_corpora
from scipy import sparse
from scipy.special import expit

import infodemic
from infodemic.detect.methods.fast.space import Features
from infodemic.quality.cleansing.wrong_labels import chances_wrong, probably_wrong
from infodemic.sources import corpora


def drawn(slope, rates, posts=5000):
    """Scores, labels, which are trusted, and the true chance that each is wrong."""
    rng = np.random.default_rng(0)
    scores, trusted = rng.normal(size=posts), np.arange(posts) < 300
    misinfo = expit(slope * scores - 1)
    truth = rng.random(posts) < misinfo
    labels = (truth ^ ((rng.random(posts) < np.where(truth, rates[1], rates[0])) & ~trusted)).astype(int)
    wrong = np.where(labels, (1 - misinfo) * rates[0], misinfo * rates[1]) * ~trusted
    right = np.where(labels, misinfo * (1 - rates[1]), (1 - misinfo) * (1 - rates[0]))
    return scores, labels, trusted, wrong / (wrong + right)


@pytest.mark.parametrize("rates", [(0.2, 0.2), (0, 0.3), (0.05, 0)])
def test_the_chances_are_those_of_the_model_that_made_the_labels(rates):
    *given, expected = drawn(6, rates)
    assert np.abs(chances_wrong(*given) - expected).mean() < 0.015


@pytest.mark.parametrize("slope", [0, 0.5, 2, 6])
def test_classes_that_merely_overlap_are_not_taken_for_noise(slope):
    assert (chances_wrong(*drawn(slope, (0, 0))[:3]) > 0.5).mean() < 0.002


def test_a_trusted_copy_settles_a_label_however_little_the_texts_tell():
    features = Features(np.zeros((6, 2), dtype=np.float32), sparse.csr_matrix((6, 1)))
    labels, texts = np.array([1, 1, 0, 1, 0, 1]), np.array([10, 21, 32, 43, 10, 21])
    assert probably_wrong(features, labels, np.arange(6) >= 4, texts).tolist() == [0]


@needs_corpora
def test_constraint_keeps_its_published_labels_and_loses_flipped_ones(real_encoder):
    """A fifth of the training file, for speed. `bench robustness` runs on all of it."""
    splits = corpora.read_splits("constraint", DATA)
    posts = splits["train"][:1200]
    trusted = [{"text": row.text, "is_misinfo": int(row.is_misinfo)} for row in splits["validation"][:100]]
    flips = np.random.default_rng(0).permutation(len(posts)) < len(posts) / 5

    def dropped(flipped):
        rows = [
            {"text": row.text, "is_misinfo": int(row.is_misinfo ^ flip)}
            for row, flip in zip(posts, flipped, strict=True)
        ]
        return infodemic.cleanse(rows, trusted, encoder=real_encoder).dropped

    assert dropped(np.zeros_like(flips)).mean() <= 0.01
    assert dropped(flips)[flips].mean() >= 0.7
