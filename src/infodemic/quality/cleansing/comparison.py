"""A file's labelled posts beside trusted ones, embedded at most once."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from infodemic.detect.detector import text_hashes
from infodemic.detect.methods.fast.settings import FastSettings
from infodemic.detect.methods.fast.space import Features
from infodemic.detect.methods.fast.topic import Topic
from infodemic.quality.cleansing.influence import influences
from infodemic.quality.cleansing.wrong_labels import probably_wrong
from infodemic.records.labelled import Labelled
from infodemic.settings import EncoderSettings
from infodemic.text.cleaning import clean


@dataclass(frozen=True)
class Comparison:
    posts: Labelled
    trusted: Labelled
    settings: EncoderSettings

    def features(self) -> tuple[Features, Features]:
        """Return those of the posts, and those of the trusted posts."""
        return self._features.take(self._kinds[~self._is_trusted]), self._trusted_features

    def influences(self) -> np.ndarray:
        kinds, first, places, copies = np.unique(
            self._kinds[~self._is_trusted], return_index=True, return_inverse=True, return_counts=True
        )
        own, labels = self._features.take(kinds), self.posts.labels[first]
        return influences(own, labels, self._trusted_features, self.trusted.labels, copies)[places]

    def probably_wrong(self) -> np.ndarray:
        """Return the rows of `posts` whose labels are likelier wrong than right, worst first."""
        both = self._both
        return probably_wrong(self._features, both.labels, self._is_trusted, text_hashes(both.texts), self._kinds)

    @property
    def _trusted_features(self) -> Features:
        return self._features.take(self._kinds[self._is_trusted])

    @cached_property
    def _kinds(self) -> np.ndarray:
        """Copies with one label are fitted as one row of that weight. This has each post's."""
        places: dict[tuple[str, int], int] = {}
        labelled = zip((clean(text, "light") for text in self._both.texts), self._both.labels.tolist(), strict=True)
        return np.array([places.setdefault(post, len(places)) for post in labelled])

    @cached_property
    def _both(self) -> Labelled:
        return Labelled.joined([self.posts, self.trusted])

    @cached_property
    def _is_trusted(self) -> np.ndarray:
        return np.arange(len(self._both)) >= len(self.posts)

    @cached_property
    def _features(self) -> Features:
        settings = FastSettings(**self.settings.model_dump(include=set(EncoderSettings.model_fields)))
        topic = Topic.of(self.posts.texts, self.trusted, settings)
        first = np.unique(self._kinds, return_index=True)[1]
        return topic.features([clean(text, "light") for text in self._both.take(first).texts])
