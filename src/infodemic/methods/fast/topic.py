"""A topic's posts, embedded once, from which a detector can be fitted again and again as labels come."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from infodemic.errors import InputError
from infodemic.methods.fast import descriptions
from infodemic.methods.fast.encoders import choose_encoder, load_embedder
from infodemic.methods.fast.learning import Evidence, Outcome, learn
from infodemic.methods.fast.prior import Prior, fit_prior
from infodemic.methods.fast.settings import FastSettings
from infodemic.methods.fast.space import Features, Linear, Space
from infodemic.models.embedding import Embedder
from infodemic.models.ngrams import Ngrams
from infodemic.models.probe import Probe
from infodemic.models.words import Words
from infodemic.text.cleaning import clean, text_key
from infodemic.text.labelled import Labelled
from infodemic.text.repeats import distinct_labels, distinct_texts, sample_of

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Topic:
    encoder: str
    embedder: Embedder
    space: Space
    ngrams: Ngrams
    posts: Features
    """The distinct posts, or a sample of them."""
    settings: FastSettings

    @classmethod
    def of(cls, texts: list[str], labels: Labelled, settings: FastSettings) -> "Topic":
        distinct = distinct_texts(texts + labels.texts)
        posts = sample_of(distinct, settings.max_target_posts, settings.seed)
        if len(posts) < len(distinct):
            log.info("Fitting on a sample of %s of the %s distinct posts.", f"{len(posts):,}", f"{len(distinct):,}")
        name = choose_encoder(posts, settings.encoder)
        embedder = load_embedder(name, settings.prefix, settings.device)
        embeddings = embedder(posts)
        space, ngrams = Space.fit(embeddings), Ngrams.fit(sorted({*posts, *distinct_labels(labels).texts}))
        return cls(name, embedder, space, ngrams, Features(space(embeddings), ngrams(posts)), settings)

    def features(self, cleaned: Sequence[str], remember: bool = True) -> Features:
        embedder = self.embedder if remember else Embedder(self.embedder.encoder, self.embedder.prefix)
        return Features(self.space(embedder(cleaned)), self.ngrams(cleaned))

    def prior(self, sources: Sequence[Labelled], labels: Labelled) -> Prior:
        """Posts with target labels are left out of the sources, or cross-validation would see its answers."""
        known = set(map(text_key, labels.texts))
        rest = [
            source.take(np.flatnonzero([text_key(text) not in known for text in source.texts])) for source in sources
        ]
        if shared := sum(map(len, sources)) - sum(map(len, rest)):
            log.info("%d source posts also have target labels, and count only as those.", shared)
        sources = [source for source in rest if source.rarest]
        reliable = self.settings.describe_reliable or descriptions.RELIABLE
        misinfo = self.settings.describe_misinfo or descriptions.MISINFO
        low, high = (self.embedder([clean(text, "light") for text in texts]) for texts in (reliable, misinfo))
        return fit_prior(self.space, self.posts, (low, high), [self._embed_source(source) for source in sources])

    def learn(self, prior: Prior, labels: Labelled) -> Outcome:
        known = distinct_labels(labels)
        if tied := int((known.post_of_row < 0).sum()):
            log.warning("%d labels are not learned from: copies of the same post have opposite labels.", tied)
        sample = known.post_of_row[labels.sampled], labels.labels[labels.sampled]
        copies = np.bincount(known.post_of_row[known.post_of_row >= 0], minlength=len(known.texts))
        evidence = Evidence(self.features(known.texts), known.labels, copies, *sample)
        return learn(self.space, self.posts, prior, evidence, self.settings.prevalence, self.settings.seed)

    def probe(self, score: Linear) -> Probe:
        weights, bias = self.space.on_embeddings(score)
        ngram_weights = np.zeros(len(self.ngrams.buckets)) if score.ngrams is None else score.ngrams
        return Probe(self.embedder, weights, Words(self.ngrams, ngram_weights, bias))

    def _embed_source(self, source: Labelled) -> tuple[np.ndarray, np.ndarray]:
        known, most = distinct_labels(source), self.settings.max_source_posts
        if len(set(known.labels)) < 2:
            raise InputError("--source: with copies that have opposite labels set aside, a class is empty. Check them.")
        # The rarer class is kept whole where it can be. The seed is fixed so that the cache serves every run.
        shuffled = np.random.RandomState(0).permutation(len(known.texts))
        rare, common = sorted((shuffled[known.labels[shuffled] == k] for k in (0, 1)), key=len)
        rare = rare[: most // 2]
        rows = np.concatenate([rare, common[: most - len(rare)]])
        return self.embedder([known.texts[i] for i in rows]), known.labels[rows]
