"""A topic's posts, embedded once, from which a detector can be fitted again and again as labels come."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from infodemic.detect.methods.fast import algorithm
from infodemic.detect.methods.fast.algorithm import Source
from infodemic.detect.methods.fast.built_in import BuiltIn, built_in_for
from infodemic.detect.methods.fast.debunked import repeats_of_debunked
from infodemic.detect.methods.fast.graph import Spreader
from infodemic.detect.methods.fast.hints import with_hints
from infodemic.detect.methods.fast.learning import Evidence, Outcome
from infodemic.detect.methods.fast.prior import Prior
from infodemic.detect.methods.fast.settings import FastSettings
from infodemic.detect.methods.fast.space import Features, Linear, Space
from infodemic.detect.models.probe import Probe
from infodemic.detect.models.tfidf import Tfidf
from infodemic.detect.models.words import Words
from infodemic.encoders.defaults import ENGLISH_ENCODER, choose_encoder, load_embedder
from infodemic.encoders.embedding import Embedder
from infodemic.errors import InputError
from infodemic.records.hints import Hints
from infodemic.records.labelled import CheckedClaims, Labelled, content_checksum, distinct_labels
from infodemic.text.cleaning import clean, text_key
from infodemic.text.language import main_languages
from infodemic.text.repeats import distinct_texts, sample_of

log = logging.getLogger(__name__)

_NO_HINTS: Hints = {}
_NO_CLAIMS = CheckedClaims()


@dataclass(frozen=True)
class Topic:
    encoder: str
    embedder: Embedder
    space: Space
    ngrams: Tfidf
    texts: list[str]
    """The distinct posts, cleaned, or a sample of them."""
    posts: Features
    rows: np.ndarray
    """How many of the target's rows each stands for."""
    settings: FastSettings

    @classmethod
    def of(cls, texts: list[str], labels: Labelled, settings: FastSettings) -> "Topic":
        distinct = distinct_texts(texts + labels.texts)
        posts = sample_of(distinct, settings.max_target_posts, settings.seed)
        if len(posts) < len(distinct):
            log.info("Fitting on a sample of %s of the %s distinct posts.", f"{len(posts):,}", f"{len(distinct):,}")
        name = choose_encoder(posts, settings.encoder)
        embedder = load_embedder(name, settings.prefix, settings.device, settings.precision, settings.max_windows)
        embeddings = embedder(posts)
        space, ngrams = Space.fit(embeddings), Tfidf.fit(sorted({*posts, *distinct_labels(labels).texts}))
        copies = Counter(map(text_key, texts))
        rows = np.array([copies[post.casefold()] for post in posts])
        return cls(name, embedder, space, ngrams, posts, Features(space(embeddings), ngrams(posts)), rows, settings)

    def features(self, cleaned: Sequence[str], remember: bool = True) -> Features:
        embedder = self.embedder if remember else replace(self.embedder, cache=None)
        return Features(self.space(embedder(cleaned)), self.ngrams(cleaned))

    def prior(
        self,
        sources: Sequence[Labelled],
        labels: Labelled,
        hints: Hints = _NO_HINTS,
        checked: CheckedClaims = _NO_CLAIMS,
    ) -> Prior:
        """Posts with target labels are left out of the sources and hints, or cross-validation could see its answers."""
        known = set(map(text_key, labels.texts))
        rest = [
            source.take(np.flatnonzero([text_key(text) not in known for text in source.texts])) for source in sources
        ]
        if shared := sum(map(len, sources)) - sum(map(len, rest)):
            log.info("%d source posts also have target labels, and count only as those.", shared)
        embedded = [self._embed_source(source) for source in rest if source.rarest]

        built_in, debunked = built_in_for(self.embedder), np.zeros(len(self.posts))
        if checked.debunked:
            claims = (self.embedder(distinct_texts(texts)) for texts in (checked.debunked, checked.confirmed))
            debunked = repeats_of_debunked(self.space, self.posts, built_in, *claims)
        described = self._described(built_in)
        prior = algorithm.first_score(self.space, self.posts, self._spreader, built_in, described, embedded, debunked)
        if not len(hints):
            return prior
        texts, chances, read = self._distinct_hints(hints, known)
        return with_hints(prior, self.posts, self.features(texts), chances, read, built_in.skill, self.settings.seed)

    def learn(self, prior: Prior, labels: Labelled) -> Outcome:
        return self.learn_from(prior, self.evidence(labels))

    def learn_from(self, prior: Prior, evidence: Evidence) -> Outcome:
        settings = self.settings
        return algorithm.learn(self.posts, self.rows, prior, evidence, settings.prevalence, settings.seed)

    def evidence(self, labels: Labelled) -> Evidence:
        known = distinct_labels(labels)
        sample = known.post_of_row[labels.sampled], labels.labels[labels.sampled]
        copies = np.bincount(known.post_of_row[known.post_of_row >= 0], minlength=len(known.texts))
        return Evidence(self.features(known.texts), known.labels, copies, *sample)

    def probe(self, score: Linear) -> Probe:
        weights, bias = self.space.on_embeddings(score)
        ngram_weights = np.zeros(len(self.ngrams.buckets)) if score.ngrams is None else score.ngrams
        return Probe(self.embedder, weights, Words(self.ngrams, ngram_weights, bias))

    @cached_property
    def _spreader(self) -> Spreader:
        def languages() -> np.ndarray:
            return np.unique(main_languages(self.texts), return_inverse=True)[1]

        cache = self.embedder.cache
        if self.embedder.published_name == ENGLISH_ENCODER:
            return Spreader(self.posts, np.zeros(len(self.posts)), cache)
        key = f"languages {content_checksum(self.texts)}".encode()
        return Spreader(self.posts, cache.kept(key, languages) if cache else languages(), cache)

    def _embed_source(self, source: Labelled) -> Source:
        known, most = distinct_labels(source), self.settings.max_source_posts
        if len(set(known.labels)) < 2:
            raise InputError("--source: with copies that have opposite labels set aside, a class is empty. Check them.")
        # The rarer class is kept whole where it can be. The seed is fixed so that the cache serves every run.
        shuffled = np.random.RandomState(0).permutation(len(known.texts))
        rare, common = sorted((shuffled[known.labels[shuffled] == k] for k in (0, 1)), key=len)
        rare = rare[: most // 2]
        rows = np.concatenate([rare, common[: most - len(rare)]])
        return Source(self.embedder([known.texts[i] for i in rows]), known.labels[rows])

    def _described(self, built_in: BuiltIn) -> tuple[np.ndarray, np.ndarray] | None:
        """The built-in descriptions stand in for a class that the user did not describe."""
        given = self.settings.describe_reliable, self.settings.describe_misinfo
        if not any(given):
            return None
        reliable, misinfo = (
            self.embedder([clean(text, "light") for text in own]).mean(0) if own else default
            for own, default in zip(given, (built_in.described_reliable, built_in.described_misinfo), strict=True)
        )
        return reliable, misinfo

    def _distinct_hints(self, hints: Hints, labelled: set[str]) -> tuple[list[str], np.ndarray, np.ndarray]:
        """Return each unlabelled post once, cleaned, with the mean of its hints and whether one says what it claims."""
        by_post: dict[str, list[float]] = {}
        chances = {text: hint.chance for text, hint in hints.items() if hint.chance is not None}
        for text, chance in chances.items():
            by_post.setdefault(text_key(text), []).append(chance)
        texts = [text for text in distinct_texts(list(chances)) if text.casefold() not in labelled]
        texts = sample_of(texts, self.settings.max_target_posts, self.settings.seed)
        read = {text_key(text) for text in chances if hints[text].claim is not None}
        keys = [text.casefold() for text in texts]
        return texts, np.array([np.mean(by_post[key]) for key in keys]), np.array([key in read for key in keys])
