"""The language of a post, as far as it decides what can read it, and the languages of a file."""

# ruff: noqa: SIM905 - as lists, the words would take a line each

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

import numpy as np

from infodemic.text.links import LINK_START
from infodemic.text.repeats import UNSPACED

ENGLISH, OTHER_LATIN = "English", "another language in Latin letters"

_MIXED_SHARE = 0.02
"""A file with this share in other languages is mixed. In corpora that were collected as English it is under 0.2%."""
_CLEARLY_MIXED = 0.15
"""The same by the language model, which misjudges many short English posts."""

_READ_CHARACTERS = 600
"""About a hundred words, which tell a language and bound the time that a long post takes."""
_LEAST_LETTERS = 4
"""Of another script. Fewer are an emoticon, a symbol or a name."""
_LEAST_WORDS, _LEAD = 3, 2
"""Different words that must speak for a language, and how many more for each that speaks against it. Set by eye: with
one word fewer, a name such as "Oscar de la Hoya" would be Spanish."""
_LEAST_UNLISTED_WORDS = 12
"""So many different words in small letters, and not one common English word: a language with no list below."""
_LEAST_FOREIGN = 4
"""In a small file, fewer posts are strays whatever their share, unless they are half of it."""
_SAMPLED_POSTS = 3000
"""They tell a share of 2% to within half a point."""
_MODELLED_POSTS, _LEAST_TO_MODEL = 400, 12
"""Posts that the language model is asked about, and the letters that each needs. Set by eye."""
_LEAST_POSTS = 30
"""Of one language, for it to be ranked by itself. Set by eye."""

_ONLY_ENGLISH = frozenset(
    """the and that this with from they you your are have not it its about what who how why just been were would should
    there their his she our after people says said get got new now when out but if or can up all more than""".split()
)
_ENGLISH_WORDS = _ONLY_ENGLISH | set("of to is in for on at by be has was will we my he".split())
# The commonest words of each language that are not English words. The lists are model-written.
_OTHER_WORDS = frozenset(
    " ".join(
        {
            "Spanish": "de la que el en los las del por un una con para es se su al lo como pero sus este esta ya muy "
            "hay sobre esto porque cuando todo todos nos desde entre fue tiene ser le y",
            "Portuguese": "da das dos em um uma os na nas ao mais foi tem ele ela eu isso vai pra seu sua pelo pela "
            "sem mas ou nem muito essa esse aqui quem vamos e o com",
            "French": "le les des du et est une pas qui dans sur au aux avec ce cette il ils sont nous vous je ne mais",
            "Italian": "di che non della delle gli dei nel nella sono anche questo alla si ma",
            "German": "der das und ist nicht ein eine einen mit von zu den dem auf im sich auch es ich wir sie wird "
            "nach bei aus oder wie sind noch nur aber dass werden vor zum zur uns "
            "heute schon jetzt mehr wenn kein keine haben",
            "Dutch": "het een van niet dat op zijn voor ook maar naar ik wat bij deze wordt",
            "Scandinavian": "och og att det som av er ikke inte til har jag jeg med ett",
            "Slavic": "nie na jest jak ale od po za sie czy tak je se da su sa ali kao jsem jako",
            "Turkish": "ve bir bu ile ama daha gibi olarak olan kadar sonra",
            "Romanian": "cu pe nu fost sunt sau dar pentru",
            "Finnish and Hungarian": "ja ei oli ovat mutta kun az egy hogy csak meg",
            "Indonesian and Malay": "yang dan ini itu dengan untuk tidak dari ke akan ada pada juga saya kita sudah",
            "Tagalog": "ang ng mga ko mo ay naman lang hindi siya ako",
            "Swahili": "ya wa kwa ni katika kuwa cha hii kama",
            "Hindi in Latin letters": "hai hain ka ki ke aur nahi bhi kya yeh mein",
        }.values()
    ).split()
)
_LINK_OR_TAG = re.compile(rf"{LINK_START}[!-~]+|[@#][a-zA-Z0-9_]+")
_LETTERS = re.compile(r"[^\W\d_]+")
_WORD = rf"[{UNSPACED}]|[^\s!-@{UNSPACED}]+"  # slow to compile, and seldom needed
_NOT_LATIN = re.compile(r"[^\x00-\u036f\u1e00-\u1eff\W\d]")
_SCRIPTS = {"CJK": "Chinese or Japanese", "HIRAGANA": "Chinese or Japanese", "KATAKANA": "Chinese or Japanese"}
_SCRIPTS |= {"HANGUL": "Korean"}
_DENSE_LETTERS = 3
"""A Chinese character or a Korean syllable says about as much as this many letters."""


def language_of(text: str) -> str:
    """Return `ENGLISH`, `OTHER_LATIN` or the name of another script, or "" where a post is too short to tell.

    Detectors store these names. A language model would tell more, but it takes a second to load, is ten times as slow
    as a student, and misjudges short posts.
    """
    return _language_of(text[:_READ_CHARACTERS])


@lru_cache(maxsize=1 << 15)  # a run asks to choose the encoder, to describe the detector, and to score
def _language_of(opening: str) -> str:
    bare = _bare(opening)
    if not bare.isascii():
        bare = unicodedata.normalize("NFKC", bare)  # bold and other fancy letters are Latin
        if has_other_script(bare) and (script := _other_script(bare)):
            return script
    words = _LETTERS.findall(bare.lower() if bare.isupper() else bare)
    small = set(filter(str.islower, words))  # a capital may be a name's
    english = _ENGLISH_WORDS.intersection(map(str.lower, words))
    foreign = len(small & _OTHER_WORDS) + len(small) - sum(map(str.isascii, small))
    if foreign >= _LEAST_WORDS + _LEAD * len(english & _ONLY_ENGLISH):
        return OTHER_LATIN
    if len(english) >= _LEAST_WORDS and len(english) > _LEAD * foreign:
        return ENGLISH
    return OTHER_LATIN if not english and len(small) >= _LEAST_UNLISTED_WORDS else ""


def has_other_script(text: str) -> bool:
    return not text.isascii() and bool(_NOT_LATIN.search(text))


def words_of(text: str) -> list[str]:
    """The words of a post's start in small letters, without links, handles and hashtags."""
    return re.findall(_WORD, _bare(text).lower())


def foreign_share(texts: Sequence[str]) -> float:
    """The share of an even sample of the posts that is not in English. A few strays count as none."""
    sample = evenly(texts)
    found = Counter(map(language_of, sample))
    return _share_past_strays(len(sample) - found[""] - found[ENGLISH], len(sample))


def english_share(texts: Sequence[str]) -> float:
    """The share of English among the cleaned posts that are long enough to tell, by a model of a hundred languages.

    Above `1 - _CLEARLY_MIXED` it may be too low: the model takes a second to load, and is then not asked.
    """
    sample = [text[:_READ_CHARACTERS].lower() for text in evenly(texts, _MODELLED_POSTS)]
    telling = [text for text in sample if sum(map(str.isalpha, text)) >= _LEAST_TO_MODEL]
    doubtful = [text for text in telling if _ONLY_ENGLISH.isdisjoint(_LETTERS.findall(text))]
    if len(doubtful) >= _CLEARLY_MIXED * len(telling):
        doubtful = [text for text in doubtful if _modelled_language(text) != "en"]
    return 1 - _share_past_strays(len(doubtful), len(telling))


def is_mixed(texts: Sequence[str]) -> bool:
    """Whether the cleaned posts need a multilingual encoder. The model finds languages that have no list here."""
    return foreign_share(texts) >= _MIXED_SHARE or english_share(texts) <= 1 - _CLEARLY_MIXED


def evenly(texts: Sequence[str], count: int = _SAMPLED_POSTS) -> Sequence[str]:
    """Enough of the posts to tell a file's languages."""
    return texts[:: max(1, len(texts) // count)]


def main_languages(texts: Sequence[str]) -> np.ndarray:
    """Return each cleaned post's language. Short posts are often misjudged, so a rare one counts as the commonest."""
    if len(texts) < 2 * _LEAST_POSTS or english_share(texts) > 1 - _CLEARLY_MIXED:
        return np.full(len(texts), "")
    found = np.array([_modelled_language(text[:200].lower()) for text in texts])
    _model.cache_clear()  # it takes 80 MB, and a run asks it nothing more
    names, counts = np.unique(found, return_counts=True)
    main = names[counts >= max(_LEAST_POSTS, _CLEARLY_MIXED / 2 * len(texts))]
    return np.where(np.isin(found, main), found, names[counts.argmax()])


def _share_past_strays(foreign: int, posts: int) -> float:
    return foreign / posts if foreign and foreign >= min(_LEAST_FOREIGN, posts / 2) else 0.0


def _modelled_language(text: str) -> str:
    return _model().classify(text)[0]


@cache
def _model() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE)


def _bare(text: str) -> str:
    return _LINK_OR_TAG.sub(" ", text[:_READ_CHARACTERS])


def _other_script(text: str) -> str:
    """The script of most of the text, unless that is Latin."""
    letters = Counter(map(_script, _NOT_LATIN.findall(text)))
    if letters.total() < _LEAST_LETTERS:
        return ""
    script, count = letters.most_common(1)[0]
    weight = _DENSE_LETTERS if script in _SCRIPTS.values() else 1
    latin = sum(map(str.isalpha, text)) - letters.total()
    return script if script != "Latin script" and count >= _LEAST_LETTERS and weight * count > latin else ""


@cache
def _script(letter: str) -> str:
    name = re.split("[ -]", unicodedata.name(letter, "another"))[0]
    return _SCRIPTS.get(name, f"{name.capitalize()} script")
