"""Which posts a detector can read. A score for any other would be chance, and its flag of 0 would pass for "fine"."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import compress
from typing import TYPE_CHECKING, Any

import numpy as np

from infodemic.detect.manifest import Card
from infodemic.encoders.published import ENGLISH as ENGLISH_ENCODER
from infodemic.sharing import for_each
from infodemic.text.language import ENGLISH, OTHER_LATIN, evenly, foreign_share, has_other_script, language_of, words_of

if TYPE_CHECKING:
    from infodemic.encoders.tokens import WindowTokenizer

_MANY_POSTS, _MANY_SHARE = 50, 0.25
"""So many labelled posts, or that share of fewer, teach a model their language. Set by eye."""
_KNOWN_IN_LANGUAGE, _KNOWN_IN_POST = 0.5, 1 / 3
"""The share of letters in known words, on average and in one post. The English encoder has about 0.8 of English posts,
and a third or less of Portuguese, Chinese or Arabic ones."""
_TRIED_POSTS = 100
"""Of each language, against the vocabulary. Set by eye."""
_FAMILIAR_SHARE = 0.35
"""Of a post's n-grams. A student of English tweets knows less of about 19 in 20 Portuguese or Spanish posts, and a
higher share would slow it on English ones."""
_GOVERNMENT = ("правительство", "الحكومة", "सरकार")
"""A vocabulary that has most of these words was made for many languages."""
_NO_WORD = "\U00010330"
"""A Gothic letter, which shows what a tokenizer makes of a word that it lacks."""
_ONLY_ENGLISH = (ENGLISH_ENCODER.name, "FacebookAI/roberta-base")


def languages_of(model: Any, *labelled: Sequence[str], unlabelled: Sequence[str] = ()) -> tuple[str, ...]:
    """What a new detector reads: the languages that it has many `labelled` posts in, and those that its encoder knows.

    It is empty if the encoder is multilingual.
    """
    tokenizer, found = _tokenizer_of(model), set[str]()
    if tokenizer and _is_multilingual(tokenizer):
        return ()
    for texts in labelled:
        posts, sampled_share = _by_language(texts), len(evenly(texts)) / max(1, len(texts))
        least = min(_MANY_POSTS * sampled_share, _MANY_SHARE * sum(map(len, posts.values())))
        found |= {language for language, own in posts.items() if len(own) >= least}
    every = [text for texts in (*labelled, unlabelled) for text in evenly(texts)]
    if foreign_share(every) < _MANY_SHARE:  # most English posts are too short to be told from any others
        found.add(ENGLISH)
    if tokenizer:
        tried = _by_language(every) | {ENGLISH: ["what have they said about this"]}
        shares = {language: _known_shares(model, own[:_TRIED_POSTS]).mean() for language, own in tried.items()}
        found |= {language for language, share in shares.items() if share >= _KNOWN_IN_LANGUAGE}
    return tuple(sorted(found or {ENGLISH}))


def why_unread(model: Any, card: Card, texts: Sequence[str]) -> list[str]:
    """Return a reason for each text, or ""."""
    if card.languages == ():
        return [""] * len(texts)
    read = ("", *(card.languages or (ENGLISH,)))
    distinct = list(dict.fromkeys(texts))
    languages = zip(distinct, for_each(language_of, distinct), strict=True)
    foreign = {text: language for text, language in languages if language not in read}
    if foreign and card.languages is None and card.encoder not in _ONLY_ENGLISH:
        # It was stored without its languages, so its vocabulary has to tell.
        tokenizer, posts = _tokenizer_of(model), list(foreign)
        shares = np.ones(len(posts)) if tokenizer and _is_multilingual(tokenizer) else _known_shares(model, posts)
        foreign = {text: foreign[text] for text, share in zip(posts, shares, strict=True) if share < _KNOWN_IN_POST}
    return [f"Written in {foreign[text]}, which this detector cannot read" if text in foreign else "" for text in texts]


def unfamiliar(card: Card, texts: Sequence[str], known_shares: np.ndarray) -> np.ndarray:
    """Mark the posts whose language a student must look at. It would take as long as scoring to look at all."""
    marked = known_shares < _FAMILIAR_SHARE
    if {ENGLISH, OTHER_LATIN} >= set(card.languages or ()) and (card.languages or card.encoder in _ONLY_ENGLISH):
        marked |= np.fromiter(map(has_other_script, texts), bool, len(texts))  # its links and marks may be known
    return marked


def _by_language(texts: Sequence[str]) -> dict[str, list[str]]:
    posts = defaultdict(list)
    for text in evenly(texts):
        if language := language_of(text):
            posts[language].append(text)
    return posts


def _known_shares(model: Any, texts: Sequence[str]) -> np.ndarray:
    """The share of each text's letters that lie in words of the model's vocabulary."""
    by_text = [words_of(text) for text in texts]
    words = list({word for own in by_text for word in own})
    if tokenizer := _tokenizer_of(model):
        found = _in_vocabulary(tokenizer, words)
    elif model.kind == "student":
        found = model.estimates(words)[1] > 0
    else:
        found = model.ngrams.weighted(words, np.ones(len(model.weights))) > 0
    known = set(compress(words, found))
    return np.array([sum(len(word) for word in own if word in known) / sum(map(len, own), 1) for own in by_text])


def _is_multilingual(tokenizer: "WindowTokenizer") -> bool:
    return bool(_in_vocabulary(tokenizer, _GOVERNMENT).mean() > 0.5)


def _in_vocabulary(tokenizer: "WindowTokenizer", words: Sequence[str]) -> np.ndarray:
    """Whether each word is one token, other than the one for an unknown word."""
    texts = ["", _NO_WORD, *(f" {word}" for word in words)]
    nothing, unknown, *sequences = (windows[0] for windows in tokenizer.windows(texts, tokenizer.max_tokens))
    return np.array([len(sequence) == len(nothing) + 1 and sequence != unknown for sequence in sequences], dtype=bool)


def _tokenizer_of(model: Any) -> "WindowTokenizer | None":
    match model.kind:
        case "probe":
            return model.embedder.encoder.tokenizer
        case "classifier":
            return model.encoder.tokenizer
        case "int8":
            return model.graph.tokenizer
        case "cascade":
            return _tokenizer_of(model.teacher)
    return None
