"""The default: CANMD's idea of learning from the target's own posts, on embeddings that are computed once."""

import logging
import re
from typing import TYPE_CHECKING

import numpy as np
from pydantic import Field, field_serializer, field_validator

from infodemic.data.cleaning import clean
from infodemic.data.language import english_share
from infodemic.data.options import Several
from infodemic.data.posts import Labelled, content_checksum
from infodemic.data.repeats import distinct_labels, distinct_texts
from infodemic.errors import InputError
from infodemic.frozen import descriptions
from infodemic.methods.interface import Fit, Method, Task, require_variety
from infodemic.models.cache import EmbeddingCache
from infodemic.settings import AdaptingSettings

if TYPE_CHECKING:
    from infodemic.frozen.learning import Outcome
    from infodemic.models.embedding import Embedder

log = logging.getLogger(__name__)

ENGLISH_ENCODER = "intfloat/e5-small-v2"
MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


class FastSettings(AdaptingSettings):
    describe_misinfo: Several = Field((), description="A sentence that describes misinformation. Repeat for several.")
    describe_reliable: Several = Field((), description="A sentence that describes reliable posts. Repeat for several.")
    prefix: str | None = Field(None, description="Put before each post. Default: 'query: ' for an E5 encoder.")
    max_target_posts: int = Field(10_000, ge=10, description="Adapt on a sample of this many posts, and score all.")
    max_source_posts: int = Field(5_000, ge=10, description="Learn from a sample of this many posts of each source.")

    @field_validator("describe_misinfo", "describe_reliable")
    @classmethod
    def _have_text(cls, sentences: tuple[str, ...]) -> tuple[str, ...]:
        if not all(sentence.strip() for sentence in sentences):
            raise ValueError("a description should have words")
        return sentences

    @field_serializer("describe_misinfo", "describe_reliable")
    def _as_checksum(self, sentences: tuple[str, ...]) -> str | None:
        """Users paste posts here, and a manifest holds no post text."""
        return content_checksum(sentences) if sentences else None


def check(task: Task) -> None:
    require_variety(task.target or task.labels.texts)


def fit(task: Task, settings: FastSettings) -> Fit:
    from infodemic.frozen.learning import Evidence, learn
    from infodemic.frozen.prior import fit_prior
    from infodemic.frozen.space import Features, Space
    from infodemic.models.encoder import public_name
    from infodemic.models.ngrams import Ngrams
    from infodemic.models.probe import Probe

    known = distinct_labels(task.labels)
    if tied := int((known.post_of_row < 0).sum()):
        log.warning("%d labels are not learned from: copies of the same post have opposite labels.", tied)
    posts = _sample(distinct_texts(task.target + task.labels.texts), settings)
    name = choose_encoder(posts, settings.encoder)
    embedder = load_embedder(name, settings.prefix, settings.device)

    embeddings = embedder(posts)
    space, ngrams = Space.fit(embeddings), Ngrams.fit(sorted({*posts, *known.texts}))
    target = Features(space(embeddings), ngrams(posts))
    reliable = embedder([clean(text, "light") for text in settings.describe_reliable or descriptions.RELIABLE])
    misinfo = embedder([clean(text, "light") for text in settings.describe_misinfo or descriptions.MISINFO])
    prior = fit_prior(space, target, (reliable, misinfo), [_embed_source(s, embedder, settings) for s in task.sources])

    labelled = Features(space(embedder(known.texts)), ngrams(known.texts))
    sampled = task.labels.sampled
    evidence = Evidence(labelled, known.labels, known.post_of_row[sampled], task.labels.labels[sampled])
    outcome = learn(space, target, prior, evidence, settings.prevalence, settings.seed)
    _say_choice(outcome, len(known.texts))

    weights, bias = space.on_embeddings(outcome.score)
    ngram_weights = np.zeros(len(ngrams.buckets)) if outcome.score.ngrams is None else outcome.score.ngrams
    details = {
        "chosen": outcome.chosen,
        "cross_validation": outcome.cross_validation,
        "source_weights": prior.source_weights,
        "distinct_posts": len(posts),
    }
    model = Probe(embedder, ngrams, weights, ngram_weights, bias)
    return Fit(model, public_name(name), "light", outcome.calibration, outcome.threshold, outcome.trust, details)


def _sample(posts: list[str], settings: FastSettings) -> list[str]:
    if len(posts) <= settings.max_target_posts:
        return posts
    log.info(
        "Adapting on a sample of %s of the %s distinct posts.", f"{settings.max_target_posts:,}", f"{len(posts):,}"
    )
    return [posts[i] for i in np.random.default_rng(settings.seed).permutation(len(posts))[: settings.max_target_posts]]


def choose_encoder(posts: list[str], named: str | None) -> str:
    if named or english_share(posts) >= 0.5:
        return named or ENGLISH_ENCODER
    log.warning(
        "Most posts are not in English, so the encoder is %s. Its accuracy is unmeasured.", MULTILINGUAL_ENCODER
    )
    return MULTILINGUAL_ENCODER


def load_embedder(name: str, prefix: str | None = None, device: str = "auto") -> "Embedder":
    from infodemic.models.embedding import Embedder
    from infodemic.models.encoder import Encoder
    from infodemic.models.hardware import choose_device

    if prefix is None:
        prefix = "query: " if re.search(r"\be5\b", name, re.IGNORECASE) else ""  # E5's authors ask for it
    cache, place = EmbeddingCache(), choose_device(device)
    return Embedder(Encoder.load(name).to(place), prefix, cache)


def _embed_source(source: Labelled, embedder: "Embedder", settings: FastSettings) -> tuple[np.ndarray, np.ndarray]:
    known = distinct_labels(source)
    if len(set(known.labels)) < 2:
        raise InputError("--source: once copies with opposite labels are set aside, a class has no posts. Check them.")
    # The rarer class is kept whole where it can be. The seed is fixed so that the cache serves every run.
    shuffled = np.random.RandomState(0).permutation(len(known.texts))
    rare, common = sorted((shuffled[known.labels[shuffled] == k] for k in (0, 1)), key=len)
    rare = rare[: settings.max_source_posts // 2]
    rows = np.concatenate([rare, common[: settings.max_source_posts - len(rare)]])
    return embedder([known.texts[i] for i in rows]), known.labels[rows]


def _say_choice(outcome: "Outcome", labels: int) -> None:
    if outcome.cross_validation:
        figures = ", ".join(f"{name} {value:.2f}" for name, value in outcome.cross_validation.items())
        reason = "no baseline was clearly better" if outcome.chosen == "adapted" else "it clearly beat 'adapted'"
        log.info("Chose '%s': %s in cross-validation on the labels (%s).", outcome.chosen, reason, figures)
    elif labels:
        log.warning("The labels are used, but checking against the baselines needs 3 posts of each class.")


METHOD = Method("fast", ("adapt", "train"), FastSettings, fit, check)
