"""The two learned models behind a stance. `python -m training.stance` remakes their weights.

Each gives a text's *lone kind*, in which whatever denies something disputes: "it is a hoax" does, even where that is
the claim. `toward_claim` makes a stance of a post's lone kind and the chance that its claim is itself a denial.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
import scipy

from infodemic.claims.stance_cues import SIGNS, Cues
from infodemic.encoders.bert import BertEncoder
from infodemic.encoders.bert_graph import POSITIONS, SEGMENTS, WORDS, BertGraph, BertShape
from infodemic.encoders.embedding import Embedder
from infodemic.encoders.runtime import Session, on_all_cores
from infodemic.encoders.tokens import Tokens, WindowTokenizer, chunks
from infodemic.encoders.weights import WeightsFile
from infodemic.sharing import shared
from infodemic.text.cleaning import clean
from infodemic.text.hashing import BITS, batches_of, hashed_ngrams
from infodemic.text.words import bare, stem, words_of

KINDS = 4
REPEATS, DISPUTES, ASKS, COMMENTS = range(KINDS)
"""RumourEval's support, deny, query and comment (Gorrell et al. 2019)."""
TURNED = [DISPUTES, REPEATS, ASKS, COMMENTS]

LAYERS = 8
"""Of the encoder's twelve. This and `_PAIR_TOKENS` were set for speed, and not tuned."""
_PAIR_TOKENS = 128
ROLES, POST, CLAIM = 5, (1, 3), (2, 4)
"""A token is special (0), the post's or the claim's. It has the higher role if the other text holds it too."""
_STEM_LETTERS, _WORDS_BEFORE, _SHORT_STEMS = 5, 3, 8  # set by eye
_TEXTS_AT_ONCE = 8000
"""Their cues, and their claims', stay in the cache between the two sorts of feature."""
_PAIRS_IN_PIECE = 512
"""Long beside a call to a worker. Set by eye."""

Arrays = dict[str, np.ndarray]


def weights_file(encoder: str | None) -> Path:
    """The weights for a default encoder, or for words alone."""
    return Path(__file__).with_name("weights") / f"{(encoder or 'words').split('/')[-1]}.safetensors"


@cache
def weights_for(encoder: str | None) -> Arrays:
    return safetensors.numpy.load_file(weights_file(encoder))


def toward_claim(lone: np.ndarray, claim_denies: np.ndarray) -> np.ndarray:
    """From chances (n, KINDS) and (n,) to the chances of each kind toward the claim (n, KINDS)."""
    return (1 - claim_denies[:, None]) * lone + claim_denies[:, None] * lone[:, TURNED]


def _said(text: str) -> str:
    return clean(bare(text), "light")


@lru_cache(maxsize=2 * _TEXTS_AT_ONCE)
def cues_of(text: str) -> Cues:
    return Cues(_said(text))


def cue_features(texts: Sequence[str], claims: Sequence[str]) -> np.ndarray:
    """Each text's signs of denial (n, SIGNS). In a long text they count for less, since they may be about anything."""
    cues = list(map(cues_of, texts))
    signs = np.array([own.against(cues_of(claim)) for own, claim in zip(cues, claims, strict=True)], np.float32)
    lengths = np.array([max(len(own.stems), _SHORT_STEMS) for own in cues], np.float32)
    return signs.reshape(-1, SIGNS) * np.sqrt(_SHORT_STEMS / lengths)[:, None]


def word_features(texts: Sequence[str], claims: Sequence[str]) -> "scipy.sparse.csr_matrix":
    """Whether each text holds each hashed term, mark and pair of them (n, 2 ** BITS), in rows of length 1."""
    parts = [scipy.sparse.csr_matrix((0, 1 << BITS), dtype=np.float32)]
    for batch in batches_of(texts):
        terms = [
            _terms(cues_of(text).text, cues_of(claim).stems)
            for text, claim in zip(texts[batch], claims[batch], strict=True)
        ]
        rows, buckets = hashed_ngrams(terms)
        ones, shape = np.ones(len(rows), np.float32), (len(terms), 1 << BITS)
        parts.append(scipy.sparse.csr_matrix((ones, (rows, buckets)), shape))
    features = scipy.sparse.vstack(parts, format="csr")
    counts = np.diff(features.indptr)
    features.data[:] = np.repeat(counts, counts) ** -0.5
    return features


def _terms(text: str, claim_stems: frozenset[str]) -> str:
    """A text, its stems, and the words just before one of its claim's, which tell "does not cure" from any "not".

    An ending keeps each sort of term apart from the plain word.
    """
    words = words_of(text)
    stems = [f"{stem(word, _STEM_LETTERS)}0" for word in words if len(word) >= _STEM_LETTERS]
    common = [place for place, word in enumerate(words) if stem(word) in claim_stems]
    before = [f"{word}00" for place in common for word in words[max(place - _WORDS_BEFORE, 0) : place]]
    return " ".join([text, *stems, *before, *(f"{words[place - 1]}000" for place in common if place)])


def linear_inputs(features: "scipy.sparse.csr_matrix", buckets: np.ndarray) -> "scipy.sparse.csr_matrix":
    """Halfway between counts and rows of length 1, so that one telling word is not lost in a long post."""
    return features[:, buckets].sqrt()


def linear_logits(
    models: Sequence[Arrays], texts: Sequence[str], claims: Sequence[str], embeddings: np.ndarray | None
) -> np.ndarray:
    """The models' mean logits of the lone kinds (n, KINDS), from words, cues and, for an encoder's, embeddings."""
    parts = (slice(start, start + _TEXTS_AT_ONCE) for start in range(0, len(texts), _TEXTS_AT_ONCE))
    pieces = [(texts[part], claims[part], None if embeddings is None else embeddings[part]) for part in parts]
    found = shared(lambda piece: _linear_logits(models, *piece), pieces)
    return np.concatenate([np.zeros((0, KINDS), np.float32), *found])


def _linear_logits(
    models: Sequence[Arrays], texts: Sequence[str], claims: Sequence[str], embeddings: np.ndarray | None
) -> np.ndarray:
    logits = np.zeros((len(texts), KINDS), np.float32)
    words, cues = word_features(texts, claims), cue_features(texts, claims)
    for weights in models:
        logits += linear_inputs(words, weights["buckets"]) @ weights["words"].astype(np.float32)
        logits += cues @ weights["cues"] + weights["bias"]
        if embeddings is not None and "embedding" in weights:
            logits += embeddings @ weights["embedding"]
    return logits / len(models)


def paired_tokens(
    tokenizer: WindowTokenizer, posts: Sequence[str], claims: Sequence[str]
) -> list[tuple[Tokens, np.ndarray]]:
    """Return the opening of each post and of its claim as one sequence, with each token's role."""
    first, second = (tokenizer.windows(list(map(_said, texts)), _PAIR_TOKENS) for texts in (posts, claims))
    pairs = []
    for (post,), (claim,) in zip(first, second, strict=True):
        ids, owners = tokenizer.pair(post, claim, _PAIR_TOKENS)
        is_shared = np.isin(ids, list(set(post) & set(claim)))
        pairs.append((ids, np.where(is_shared & np.not_equal(owners, 0), np.add(owners, 2), owners)))
    return pairs


class PairModel:
    """A default encoder's first layers, with low-rank changes, which read a post and its claim together."""

    def __init__(self, embedder: Embedder, weights: Arrays) -> None:
        self._encoder, self._cache, self._weights = _on_onnx_runtime(embedder), embedder.cache, weights

    def __call__(self, posts: Sequence[str], claims: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """Return the logits of the posts' lone kinds (n, KINDS), and of each claim's being a denial (n,)."""
        pairs = paired_tokens(self._encoder.tokenizer, posts, claims)
        identity = self._encoder.digest, self._encoder.precision, self._weights["post.weight"].tobytes()
        recipe = hashlib.sha256(repr(identity).encode()).digest()
        keys = [hashlib.blake2b(recipe + repr(ids).encode(), digest_size=16).digest() for ids, _ in pairs]
        known = self._cache.read(keys) if self._cache else {}
        if missing := {key: pair for key, pair in zip(keys, pairs, strict=True) if key not in known}:
            logits = np.concatenate(list(shared(self._read, chunks(list(missing.values()), _PAIRS_IN_PIECE))))
            known |= (new := dict(zip(missing, logits, strict=True)))
            if self._cache:
                self._cache.write(new)
        logits = np.array([known[key] for key in keys]).reshape(-1, KINDS + 1)
        return logits[:, :KINDS], logits[:, KINDS]

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_session"}

    def _read(self, pairs: Sequence[tuple[Tokens, np.ndarray]]) -> np.ndarray:
        session = self._session  # made here, and not by each thread
        return on_all_cores(lambda pair: self._logits(session, *pair), pairs)

    def _logits(self, session: Session, ids: Tokens, roles: np.ndarray) -> np.ndarray:
        """One pair at a time, since in 8 bits a result would move with its neighbours in a batch."""
        read, weights = self._encoder.weights.read, self._weights
        embeddings = read(WORDS, np.array(ids)) + read(POSITIONS, slice(len(ids))) + read(SEGMENTS, slice(1))
        states = session(embeddings=(embeddings + weights["roles"][roles])[None])[0][0]

        def head(name: str, own: tuple[int, int]) -> np.ndarray:
            tokens = states[np.isin(roles, own)]
            return weights[f"{name}.weight"] @ (tokens.sum(0) / max(len(tokens), 1)) + weights[f"{name}.bias"]

        # Under "it is a hoax", a mere sneer takes the claim's side. So a claim that denies has a head of its own.
        denies = head("claim", CLAIM)
        return np.append(head("post", POST) + scipy.special.expit(denies) * head("under_denial", POST), denies)[None]

    @cached_property
    def _session(self) -> Session:
        def changed(name: str) -> np.ndarray:
            tensor = self._encoder.weights.read(name)
            if f"{name}.up" in self._weights:
                tensor += self._weights[f"{name}.up"].astype(np.float32) @ self._weights[f"{name}.down"]
            return tensor

        graph = BertGraph(replace(self._encoder.shape, layers=LAYERS), changed, self._encoder.ranges)
        return graph.session(graph.states[-1:])


def _on_onnx_runtime(embedder: Embedder) -> BertEncoder:
    """An encoder that is on a GPU lends its weights."""
    if isinstance(encoder := embedder.encoder, BertEncoder):
        return encoder
    tensors = {name: tensor.float().cpu().numpy() for name, tensor in encoder.network.state_dict().items()}
    shape = BertShape.of(encoder.network.config.to_dict())
    assert shape, "both default encoders are BERTs"
    return BertEncoder(
        shape, encoder.tokenizer, WeightsFile.of_bytes(safetensors.numpy.save(tensors)), {}, None, "fp32"
    )
