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
        own, trusted = (self._features.take(np.flatnonzero(side)) for side in (~self._is_trusted, self._is_trusted))
        return own, trusted

    def influences(self) -> np.ndarray:
        own, trusted = self.features()
        return influences(own, self.posts.labels, trusted, self.trusted.labels)

    def probably_wrong(self) -> np.ndarray:
        """Return the rows of `posts` whose labels are likelier wrong than right, worst first."""
        return probably_wrong(self._features, self._both.labels, self._is_trusted, text_hashes(self._both.texts))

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
        return topic.features([clean(text, "light") for text in self._both.texts])
