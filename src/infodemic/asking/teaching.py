"""Which posts a model's answers teach most about.

The detector learns hints as a Gaussian process (`ridge.py`), so what an answer would teach is known before it is
asked for: how far it would lower the variance of the other posts' scores (Cohn et al. 1996). Each next post is the one
that lowers it most. That takes the centres of large groups first, and then posts far from anything read. A post counts
for more where the answers so far leave its score in doubt, as they do in a group whose answers disagree.
"""

import numpy as np
import scipy

from infodemic.detect.methods.fast.constants import LABEL_NOISE
from infodemic.detect.methods.fast.hints import LEAST_HINTS, soft_labels
from infodemic.detect.methods.fast.ridge import fit_ridge, kernel
from infodemic.detect.methods.fast.settings import FastSettings
from infodemic.detect.methods.fast.space import Features
from infodemic.detect.methods.fast.topic import Topic
from infodemic.records.hints import Hints
from infodemic.records.labelled import Labelled
from infodemic.text.cleaning import clean
from infodemic.text.repeats import sample_of

_MOST_READ = 2000
"""Of more posts that were read before, a sample this large is heeded, which bounds time and memory."""
_LEAST_DOUBT = 0.1
"""A post that is surely one thing counts as if it had this chance of being the other. Set by eye."""


class Candidates:
    def __init__(self, rows: dict[str, float], known: Hints, settings: FastSettings) -> None:
        """`rows` is how many of the file's rows each post stands for."""
        self._texts, self._rows, self._seed = list(rows), np.array(list(rows.values())), settings.seed
        self._topic = Topic.of([*self._texts, *self._read(known)], Labelled.of(), settings)
        self._prior = self._topic.prior([], Labelled.of())
        self._posts = self._features(self._texts)
        self._kernel = kernel(self._posts, self._posts)

    def best(self, known: Hints, count: int) -> list[str]:
        is_open, weights = np.array([text not in known for text in self._texts]), self._rows
        covariance, read = self._kernel, self._read(known)
        if read:
            features = self._features(read)
            factor = scipy.linalg.cholesky(kernel(features, features) + LABEL_NOISE * np.eye(len(read)), lower=True)
            explained = scipy.linalg.solve_triangular(factor, kernel(features, self._posts), lower=True)
            covariance = covariance - explained.T @ explained
            weights = weights * self._doubt(features, np.array([known[text].chance for text in read], dtype=float))
        return [self._texts[i] for i in most_teaching(covariance, weights, is_open, count)]

    def _doubt(self, read: Features, chances: np.ndarray) -> np.ndarray:
        read, chances = read.take(~np.isnan(chances)), chances[~np.isnan(chances)]
        if len(chances) < LEAST_HINTS or not np.ptp(chances):
            return np.ones(len(self._texts))
        scores = fit_ridge(self._prior, read, soft_labels(chances))(self._posts)
        guesses = np.clip((scores + 1) / 2, _LEAST_DOUBT, 1 - _LEAST_DOUBT)
        return guesses * (1 - guesses)

    def _read(self, known: Hints) -> list[str]:
        """Posts that wait for an answer, or got none, count too, or the next ones chosen would be just like them."""
        return sample_of(sorted(known), _MOST_READ, self._seed)

    def _features(self, texts: list[str]) -> Features:
        return self._topic.features([clean(text, "light") for text in texts])


def most_teaching(covariance: np.ndarray, weights: np.ndarray, is_open: np.ndarray, count: int) -> list[int]:
    """Take up to `count` of the open posts, each in turn the one whose answer most lowers the weighted variances.

    An answer for post j takes u uᵀ from the covariance C (n, n), where u = C[j] / sqrt(C[j, j] + noise). Only the
    u's are kept, so that a turn costs one product of C with a vector.
    """
    is_open, variances = is_open.copy(), covariance.diagonal().copy()
    squares = np.einsum("i,ij,ij->j", weights, covariance, covariance)
    taken, chosen = np.zeros((min(count, is_open.sum()), len(weights))), []
    for turn in range(len(taken)):
        chosen.append(j := int(np.where(is_open, squares / (variances + LABEL_NOISE), -np.inf).argmax()))
        earlier, is_open[j] = taken[:turn], False
        taken[turn] = u = (covariance[j] - earlier[:, j] @ earlier) / np.sqrt(variances[j] + LABEL_NOISE)
        weighted = weights * u
        squares += u * (u * (weighted @ u) - 2 * (covariance @ weighted - earlier @ weighted @ earlier))
        variances -= np.square(u)
    return chosen
